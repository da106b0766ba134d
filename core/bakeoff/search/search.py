"""The search: ask it for jobs, and tell it their results."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bakeoff.scoring.objective import Objective
from bakeoff.search.candidates import Candidate, Candidates, assess
from bakeoff.search.layout import LARGE_ROWS, Layout
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import Moment, Pacing
from bakeoff.search.schedule import Schedule
from bakeoff.search.standing import RAN_OUT
from bakeoff.search.trial import Plan, Running, Trial
from bakeoff.workers.job import Job, Result

PATIENCE = 250
"""With only a budget, the search stops after this many trials, or as many as it took to get
there, in which the blend's loss fell by less than `PROGRESS`."""
PROGRESS = 0.002


@dataclass(frozen=True)
class Rules:
    trials: int | None = None
    clocked: bool = False
    """Whether there is a budget. If not, no clock informs a choice."""
    blending: bool = True
    """If False, no model is kept, and each family starts from its plain defaults."""
    lag: int = 8
    """With no budget, trial n is chosen from the trials up to n - `lag`, and no later ones."""
    fit_limit: float | None = None


@dataclass(frozen=True)
class Ended:
    """A trial's end, with what the caller may want to store."""

    trial: Trial
    candidate: Candidate | None = None
    blobs: dict[str, bytes] = field(default_factory=dict)


class Search:
    """A job's key is (`name`, trial, fold), so that many searches can share one executor."""

    def __init__(
        self,
        layout: Layout,
        families: list[Family],
        objective: Objective,
        rules: Rules,
        name: Any = None,
    ) -> None:
        self.layout, self.objective, self.rules, self.name = layout, objective, rules, name
        self.trials: list[Trial] = []
        self.blend_seconds = 0.0
        """How long the latest blend took to fit."""
        folds = len(layout.folds)
        self.pacing = Pacing(layout.task, folds, rules.clocked, rules.fit_limit)
        self.schedule = Schedule(families, layout.task, folds, self.pacing, rules.blending)
        standings = self.schedule.standings
        # A model that holds its rows takes the longer to predict, the more of them there are.
        large = folds == 1 and len(layout.table.rows) >= LARGE_ROWS
        slow = [
            f.label
            for f in families
            if standings[f.label].spare or (large and f.classifier.holds_rows and not f.named)
        ]
        self.candidates = Candidates(layout, slow)
        self._running: dict[int, Running] = {}
        self._unseen: dict[int, Ended] = {}
        """Trials that have ended, but that choices must not know of yet."""
        self._released: list[Job] = []
        self._next_number = 0
        self._blend_loss, self._improved_at, self._first_new = math.inf, 0, 0
        self._blended_at, self._blend_is_stale = -math.inf, False

    def ask(self, moment: Moment | None = None) -> list[Job]:
        """The next jobs. With none, either wait for a result or, if `idle`, the search is over."""
        if self._released:
            jobs, self._released = self._released, []
            return jobs
        if self.rules.trials and len(self.trials) + len(self._running) >= self.rules.trials:
            return []
        horizon = self._next_number - self.rules.lag
        while self.rules.clocked or all(number > horizon for number in self._running):
            self._catch_up(horizon)
            if plan := self.schedule.next(moment, self.rules.trials, self._stalled()):
                return self._begin(plan)
            if self.rules.clocked or horizon >= self._next_number:
                break
            horizon = self._next_number
        return []

    def tell(self, result: Result) -> Ended | None:
        """Take a job's result. If that ends a trial, return it."""
        _, number, fold = result.key
        if (running := self._running.get(number)) is None:
            return None
        running.results[fold] = result
        if result.error:
            return self._end(Ended(running.trial(reason=result.error)))
        self.schedule.note_loaded(running.plan.family)
        self._released += running.held_back
        running.held_back = []
        return (
            self._end(self._score(running)) if len(running.results) == len(running.folds) else None
        )

    @property
    def idle(self) -> bool:
        return not self._running

    def backlog(self) -> float:
        """The workers' seconds that the trials under way should still take."""
        return sum(running.seconds_left() for running in self._running.values())

    def give_up(self, seconds: float) -> set[int]:
        """Drop the trials that prove to need more of the workers' `seconds` than there are, and
        return their numbers. A family's first is left to `stop`."""
        hopeless = {
            number
            for number, running in self._running.items()
            if running.results
            and running.seconds_left() > seconds
            and self.schedule.standings[running.plan.family.label].succeeded
        }
        for number in hopeless:
            del self._running[number]
        return hopeless

    def settle(self) -> None:
        """Bring the blend's members up to date, however lately that was done."""
        if self._blend_is_stale and self.rules.clocked:
            self._blend()

    def held(self) -> dict[int, Candidate]:
        """The candidates whose models are still needed."""
        waiting = {n: ended.candidate for n, ended in self._unseen.items() if ended.candidate}
        return self.candidates.held | waiting

    def ranking(self) -> list[Trial]:
        """The trials that finished every shared fold, the best first."""
        whole = (trial for trial in self.trials if not trial.failed and trial.repeat_of is None)
        return sorted(whole, key=self.rank)

    def rank(self, trial: Trial) -> tuple[float, int]:
        return self._loss(trial), trial.number

    def stop(self, reason: str) -> list[Trial]:
        """Abandon the trials under way. One fails for `reason` if its family has no other, and
        declared no cost or was asked for by name."""
        abandoned = []
        for running in list(self._running.values()):
            standing = self.schedule.standings[running.plan.family.label]
            if any(trial.family == standing.family.label for trial in self.trials):
                continue
            if standing.spare or (standing.family.classifier.cost and not standing.family.named):
                standing.passed_over = RAN_OUT
            else:
                abandoned.append(self._end(Ended(running.trial(reason=reason))).trial)
        self._running.clear()
        self._catch_up(self._next_number)
        return abandoned

    def restore(self, trials: Iterable[Trial], candidates: dict[int, Candidate]) -> None:
        """Take in what an earlier run of this search recorded."""
        for trial in sorted(trials, key=lambda trial: trial.number):
            self.trials.append(trial)
            self._next_number = trial.number + 1
            if trial.family in self.schedule.standings and not trial.abandoned:
                self.schedule.restore(trial)
                self._absorb(Ended(trial, candidates.get(trial.number)))
        self._improved_at = self._first_new = len(self.trials)

    def _begin(self, plan: Plan) -> list[Job]:
        number, layout = self._next_number, self.layout
        self._next_number += 1
        running = self._running[number] = Running(number, plan, layout.repeat(plan.repeat))
        blending = self.rules.blending
        options = {"stop_on_test": True, "keep_model": blending, "tempered": blending}
        jobs = [
            plan.job((self.name, number, index), layout.table.id, fold, layout.seed, **options)
            for index, fold in enumerate(running.folds)
        ]
        # A family might hang if its cost is unknown, or compile if it is slow to start. So one
        # fold goes ahead of the others.
        standing = self.schedule.standings[plan.family.label]
        doubtful = not standing.succeeded and not plan.family.classifier.cost
        if standing.loading or (self.rules.clocked and doubtful):
            jobs, running.held_back = jobs[:1], jobs[1:]
        return jobs

    def _score(self, running: Running) -> Ended:
        layout, objective, rows = self.layout, self.objective, self.layout.truth.rows
        results = [running.results[index] for index in range(len(running.folds))]
        slots = [layout.slots(fold) for fold in running.folds]
        raw = np.empty((rows.classes, len(rows)), np.float32)
        for slot, result in zip(slots, results, strict=True):
            raw[:, slot] = np.asarray(result.probabilities).T
        calibration, calibrated, part_losses = assess(raw, layout)
        # A blend will calibrate its members. A model that stands alone is taken as it is.
        as_it_is = not self.rules.blending and results[0].calibrated
        probabilities = (raw if as_it_is else calibrated).T.astype(float)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        predicted = objective.decide(rows, probabilities).apply(probabilities)
        trial = running.trial(
            score=objective.score(rows, probabilities, predicted),
            metrics=objective.all_scores(rows, probabilities, predicted),
            fold_scores=[
                objective.score(rows.take(s), probabilities[s], predicted[s]) for s in slots
            ],
        )
        pipelines = tuple(result.pipeline for result in results if result.pipeline)
        blobs = {name: blob for result in results for name, blob in result.blobs.items()}
        return Ended(trial, Candidate(trial, raw, calibration, part_losses, pipelines), blobs)

    def _end(self, ended: Ended) -> Ended:
        del self._running[ended.trial.number]
        self.trials.append(ended.trial)
        if self.rules.clocked:
            self._absorb(ended)
        else:
            self._unseen[ended.trial.number] = Ended(ended.trial, ended.candidate)
        return ended

    def _catch_up(self, horizon: int) -> None:
        for number in sorted(number for number in self._unseen if number <= horizon):
            self._absorb(self._unseen.pop(number))
        if self.rules.clocked:
            due = time.perf_counter() - self._blended_at > 20 * self.blend_seconds
        else:
            due = self._next_number >= self._blended_at + 4
        if due and self._blend_is_stale:
            self._blend()

    def _absorb(self, ended: Ended) -> None:
        trial, candidate = ended.trial, ended.candidate
        self.schedule.observe(trial, self._loss(trial), candidate)
        if candidate is None or not self.rules.blending:
            return
        if trial.repeat_of is None:
            self.candidates.offer(candidate)
            self._blend_is_stale |= trial.number in self.candidates.held
        elif first := self.candidates.held.get(trial.repeat_of):
            self.candidates.offer(first.joined(candidate, self.layout))
            self._blend_is_stale = True

    def _blend(self) -> None:
        started = time.perf_counter()
        members, blend = self.candidates.blend()
        loss = self.layout.truth.loss(blend.apply([member.raw for member in members]))
        self.schedule.members = list(zip(members, blend.weights.tolist(), strict=True))
        if loss < self._blend_loss - max(PROGRESS * loss, 1e-4):
            self._blend_loss, self._improved_at = loss, len(self.trials)
        self._blend_is_stale, self.blend_seconds = False, time.perf_counter() - started
        self._blended_at = time.perf_counter() if self.rules.clocked else self._next_number

    def _stalled(self) -> bool:
        patience = max(PATIENCE, self._improved_at - self._first_new)
        return not self.rules.trials and len(self.trials) - self._improved_at > patience

    def _loss(self, trial: Trial) -> float:
        return math.inf if trial.score is None else self.objective.loss(trial.score)
