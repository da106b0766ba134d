"""Decides what to try next: starting configurations, then Optuna where it pays, then repeats."""

import math
from dataclasses import replace

from bakeoff.contract.task import Task
from bakeoff.search.candidates import Candidate
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import Moment, Pacing
from bakeoff.search.sampler import Sampler
from bakeoff.search.standing import TRIAL_OVERHEAD, Standing, any_loading, behind
from bakeoff.search.starts import Starts
from bakeoff.search.trial import Plan, Trial

REPEATS_FROM = 0.4
"""Members of the blend are repeated once only this share of the budget is left."""
MOST_REPEATS = 3
HALF_RETURNS = 8
OUTSIDERS = 16
"""A `Start.order`."""


class Schedule:
    def __init__(
        self, families: list[Family], task: Task, folds: int, pacing: Pacing, blending: bool
    ) -> None:
        self._folds, self._pacing = folds, pacing
        self.standings = {family.label: Standing(family) for family in families}
        self.members: list[tuple[Candidate, float]] = []
        """The latest blend's members, with their weights."""
        self._starts = Starts(self.standings, task, folds, pacing, tuned=blending)
        self._samplers = {f.label: Sampler(f, task.seed, near_best=blending) for f in families}
        self._banned_chains: set[str] = set()
        self._repeated: dict[int, int] = {}

    @property
    def loading(self) -> bool:
        return any_loading(self.standings)

    def next(self, moment: Moment | None, trials: int | None, stalled: bool) -> Plan | None:
        """None where nothing is worth starting now."""
        late = moment is not None and moment.left < REPEATS_FROM * moment.budget
        # On one holdout, a leader's second long fit is worth more than an outsider's first.
        plan = self._starts.next(
            moment, trials, OUTSIDERS if late and self._folds == 1 else math.inf
        )
        if plan is None and moment and late:
            plan = self._next_repeat(moment) or self._starts.next(moment, trials)
        if plan is None and not stalled:
            plan = self._next_suggestion(moment)
        if plan is None and moment:
            plan = self._next_repeat(moment)
        if plan:
            standing = self.standings[plan.family.label]
            standing.note_start(plan.config, plan.cost * self._folds)
            standing.loading = moment is not None and standing.must_load
        return plan

    def observe(self, trial: Trial, loss: float, candidate: Candidate | None) -> None:
        """Take in a trial's end. `loss` is on the study's metric."""
        standing = self.standings[trial.family]
        standing.loading = False
        self._pacing.observe(standing.family, trial)
        if trial.repeat_of is not None:
            return
        self._samplers[trial.family].observe(trial.config, loss)
        standing.note_end(trial, candidate.loss() if candidate else math.inf)
        blamed = trial.killed or "(in the preprocessor" in (trial.reason or "")
        if blamed and trial.preprocessors in standing.family.extra_chains:
            self._banned_chains.add(trial.preprocessors)

    def note_loaded(self, family: Family) -> None:
        """A worker has finished a fit. The families of one plugin share their engine."""
        self.standings[family.label].loading = False
        if self.standings[family.label].loaded:
            return
        for standing in self.standings.values():
            standing.loaded |= standing.family.plugin == family.plugin

    def restore(self, trial: Trial) -> None:
        """Count a trial of an earlier run as started."""
        self.standings[trial.family].note_start(trial.config, trial.seconds)

    def _promise(self, standing: Standing) -> float:
        """The share of the tuning time that a family deserves, before scaling."""
        label, lag = standing.family.label, behind(standing, self.standings)
        weight = sum(w for member, w in self.members if member.trial.family == label)
        close = 0.0 if lag is None else 0.2 * math.exp(-lag / 0.05)
        # Each further trial finds less, and more of what it finds is the folds' own noise.
        returns = 1 / (1 + standing.started / HALF_RETURNS)
        return ((0.002 if standing.spare else 0.03) + weight + close) * returns

    def _next_suggestion(self, moment: Moment | None) -> Plan | None:
        """From the family whose promise is greatest for the time that it has had."""
        busy = self.loading
        searchable = [
            s for s in self.standings.values() if s.searchable and not (busy and s.must_load)
        ]
        for standing in sorted(searchable, key=lambda s: -self._promise(s) / (s.spent + 1)):
            family, sampler = standing.family, self._samplers[standing.family.label]
            share = 0.4 if self._folds > 1 or not moment else 1 / moment.workers
            if not self._pacing.plan(family, sampler.best or family.defaults(), moment, 1, False):
                continue
            config = sampler.suggest(standing.seen, self._banned_chains)
            if config is None:
                standing.exhausted = True
            elif plan := self._pacing.plan(family, config, moment, share, must=False):
                return plan
            else:
                sampler.observe(config, math.inf)
                standing.spent += TRIAL_OVERHEAD
        return None

    def _next_repeat(self, moment: Moment) -> Plan | None:
        """Run a member of the blend again on other folds, which averages its noise away."""

        def repeats(member: Candidate) -> int:
            return self._repeated.get(member.trial.number, member.repeats)

        def gain(entry: tuple[Candidate, float]) -> float:
            member, weight = entry
            return weight / (repeats(member) * (repeats(member) + 1))

        for member, weight in sorted(self.members, key=gain, reverse=True):
            trial, done = member.trial, repeats(member)
            family = self.standings[trial.family].family
            # Only an iterative fit varies with its seed enough to be worth averaging.
            varies = family.classifier.fit and not family.classifier.steady
            if done >= MOST_REPEATS or weight < 0.08 or not varies:
                continue
            plan = self._pacing.plan(family, trial.config, moment, 1, must=True)
            if plan and plan.seconds and plan.seconds > 0.9 * trial.fold_seconds:
                self._repeated[trial.number] = done + 1
                again = replace(plan, cost=trial.fold_seconds, max_rows=trial.max_rows)
                return replace(again, repeat_of=trial.number, repeat=done)
        return None
