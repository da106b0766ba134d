"""Decides what to try next: starting configurations, then Optuna where it pays, then repeats."""

import math
from dataclasses import dataclass, field, replace

from bakeoff.contract.records import SPARE_TIME, Start
from bakeoff.contract.task import Task
from bakeoff.search.candidates import Candidate
from bakeoff.search.config import Config
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import Moment, Pacing
from bakeoff.search.sampler import Sampler
from bakeoff.search.trial import Plan, Trial
from bakeoff.workers.job import reason_for

STRIKES = 3
"""Failures in a row that drop a family. One that costs a worker counts double."""
TRIAL_OVERHEAD = 0.05
"""The seconds that choosing, scoring and recording any trial take."""
SPARE_SHARE = 0.1
"""The share of the time that families with only spare-time starts get between them, unproven."""
MOST_REPEATS = 3


@dataclass
class Standing:
    """How one family has fared."""

    family: Family
    sampler: Sampler | None = None
    seen: set[str] = field(default_factory=set)
    history: list[tuple[Config, float]] = field(default_factory=list)
    """What the sampler has yet to hear of."""
    spent: float = 0.0
    started: int = 0
    succeeded: int = 0
    failed: int = 0
    strikes: int = 0
    best_loss: float = math.inf
    spare: bool = False
    exhausted: bool = False
    passed_over: str | None = None
    """Why it has not been tried."""

    @property
    def dropped(self) -> bool:
        return self.strikes >= STRIKES


class Schedule:
    def __init__(
        self, families: list[Family], task: Task, folds: int, pacing: Pacing, tuned_starts: bool
    ) -> None:
        self._task, self._folds, self._pacing = task, folds, pacing
        self.standings = {family.label: Standing(family) for family in families}
        self.members: list[tuple[Candidate, float]] = []
        """The latest blend's members, with their weights."""
        self._banned_chains: set[str] = set()
        self._repeated: dict[int, int] = {}
        self._spare_spent = 0.0
        queue = [entry for f in families for entry in self._starts_of(f, tuned_starts)]
        self._starts = sorted(queue + self._optional_starts(queue), key=lambda entry: entry[0])

    def next(self, moment: Moment | None, trials: int | None, stalled: bool) -> Plan | None:
        """None where nothing is worth starting now."""
        plan = self._next_start(moment, trials)
        if plan is None and moment and (stalled or moment.left < 0.4 * moment.budget):
            plan = self._next_repeat(moment)
        if plan is None and not stalled:
            plan = self._next_suggestion(moment)
        if plan:
            self._note_start(self.standings[plan.family.label], plan.config, plan.cost)
        return plan

    def observe(self, trial: Trial, loss: float, candidate: Candidate | None) -> None:
        """Take in a trial's end. `loss` is on the study's metric."""
        standing = self.standings[trial.family]
        self._pacing.observe(standing.family, trial)
        if trial.repeat_of is not None:
            return
        standing.history.append((trial.config, loss))
        standing.failed += trial.failed
        if candidate:
            standing.best_loss = min(standing.best_loss, candidate.loss())
        if not trial.failed:
            standing.strikes, standing.succeeded = 0, standing.succeeded + 1
        elif trial.preprocessors not in standing.family.extra_chains:
            standing.strikes += 2 if trial.killed else 1
        elif trial.killed or "(in the preprocessor" in (trial.reason or ""):
            self._banned_chains.add(trial.preprocessors)

    def restore(self, trial: Trial) -> None:
        """Count a trial of an earlier run as started."""
        self._note_start(self.standings[trial.family], trial.config, trial.fold_seconds)

    def _note_start(self, standing: Standing, config: Config, cost: float) -> None:
        standing.seen.add(config.key)
        standing.spent += cost * self._folds + TRIAL_OVERHEAD
        standing.started += 1
        standing.passed_over = None

    def _starts_of(self, family: Family, tuned: bool) -> list[tuple[float, Family, Config]]:
        standing, skip = self.standings[family.label], family.classifier.skip
        try:
            standing.passed_over = skip(self._task) if skip else None
            if family.classifier.max_rows and not standing.passed_over:
                # If it is to raise, let that be here, where it costs only this family.
                family.classifier.max_rows(self._task)
            starts = family.starts(self._task) if tuned else [(0.0, family.defaults())]
        except Exception as error:
            standing.passed_over = reason_for(error)
        if standing.passed_over:
            return []
        standing.passed_over = "there was no time for it"
        standing.spare = not family.named and all(order >= SPARE_TIME for order, _ in starts)
        if family.named:
            # Every family that was asked for gets one trial before any gets a second.
            starts[0] = starts[0][0] - 1000, starts[0][1]
        return [(order, family, config) for order, config in starts]

    def _optional_starts(
        self, queue: list[tuple[float, Family, Config]]
    ) -> list[tuple[float, Family, Config]]:
        """An early trial for each optional preprocessor, with the first family that may use it."""
        hosts = [entry for entry in queue if entry[1].extra_chains]
        if not hosts:
            return []
        family = min(hosts, key=lambda entry: entry[0])[1]
        return [(Start().order, family, family.config(c, {})) for c in family.extra_chains]

    def _next_start(self, moment: Moment | None, trials: int | None) -> Plan | None:
        while self._starts:
            order, family, config = self._starts[0]
            standing = self.standings[family.label]
            if order >= SPARE_TIME and trials and self._had_spare_turn():
                return None
            self._starts.pop(0)
            if standing.dropped or config.key in standing.seen:
                continue
            must = self._has_no_prospect() or (family.named and not standing.started)
            share = self._share(family, config, moment)
            plan = self._pacing.plan(family, config, moment, share, must)
            if plan and (order < SPARE_TIME or self._can_spare(plan, moment, trials)):
                return replace(plan, is_start=True)
        return None

    def _has_no_prospect(self) -> bool:
        """Whether no real model has finished or is under way."""
        real = [s for s in self.standings.values() if not s.family.classifier.baseline]
        return all(standing.started == standing.failed for standing in real)

    def _share(self, family: Family, config: Config, moment: Moment | None) -> float:
        """The part of the remaining time that a starting configuration may take."""
        if moment is None:
            return 1.0
        if family.named and not self.standings[family.label].started:
            return 0.8 / sum(not each.started for each in self.standings.values())
        if not family.classifier.fit:
            return 0.06 if self._folds == 1 else 0.2
        if self._folds > 1:
            return 0.3
        # On one holdout, the long fits fill whole rounds of the workers.
        wanted = self._pacing.cost(family, config)
        rounds = min(max(round(moment.left / max(min(wanted, 0.3 * moment.budget), 0.01)), 1), 3)
        return 1 / (rounds * moment.workers)

    def _had_spare_turn(self) -> bool:
        """Of a fixed number of trials, spare-time families get at most every fourth."""
        started = [(each.spare, each.started) for each in self.standings.values()]
        searchable = any(self._promise(each) for each in self.standings.values())
        spare = sum(count for is_spare, count in started if is_spare)
        return searchable and 4 * spare >= sum(count for _, count in started)

    def _can_spare(self, plan: Plan, moment: Moment | None, trials: int | None) -> bool:
        if moment:
            total = moment.budget * moment.workers
        else:
            standings = self.standings.values()
            mean = sum(s.spent for s in standings) / sum(s.started for s in standings)
            total = mean * (trials or 0)
        cost = plan.cost * self._folds + 2 * plan.family.classifier.startup
        if cost > 0.3 * SPARE_SHARE * total or self._spare_spent + cost > SPARE_SHARE * total:
            return False
        self._spare_spent += cost
        return True

    def _promise(self, standing: Standing) -> float:
        """The share of the tuning time that a family deserves, before scaling."""
        if not standing.started or standing.dropped or standing.exhausted:
            return 0.0
        label = standing.family.label
        weight = sum(w for member, w in self.members if member.trial.family == label)
        best = min(each.best_loss for each in self.standings.values())
        behind = standing.best_loss / max(best, 1e-9) - 1 if standing.best_loss < math.inf else 1
        return (0.002 if standing.spare else 0.02) + weight + 0.2 * math.exp(-behind / 0.05)

    def _next_suggestion(self, moment: Moment | None) -> Plan | None:
        """From the family whose promise is greatest for the time that it has had."""
        ranked = sorted(self.standings.values(), key=lambda s: -self._promise(s) / (s.spent + 0.1))
        for standing in filter(self._promise, ranked):
            family = standing.family
            if moment and not self._pacing.plan(family, family.defaults(), moment, 0.5, False):
                continue
            if config := self._suggest(standing):
                if plan := self._pacing.plan(family, config, moment, 0.3, must=False):
                    return plan
                standing.history.append((config, math.inf))
                standing.spent += TRIAL_OVERHEAD
        return None

    def _suggest(self, standing: Standing) -> Config | None:
        if standing.sampler is None:
            standing.sampler = Sampler(standing.family, self._task.seed + len(standing.history))
        for config, loss in standing.history:
            standing.sampler.observe(config, loss)
        standing.history.clear()
        suggestion = standing.sampler.suggest(standing.seen, self._banned_chains)
        standing.exhausted = suggestion is None
        return suggestion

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
            same_again = self._folds == 1 and not family.classifier.fit
            if done >= MOST_REPEATS or weight < 0.08 or family.classifier.baseline or same_again:
                continue
            plan = self._pacing.plan(family, trial.config, moment, 0.9, must=False)
            if plan and plan.seconds and plan.seconds > 0.9 * trial.fold_seconds:
                self._repeated[trial.number] = done + 1
                return replace(plan, cost=trial.fold_seconds, repeat_of=trial.number, repeat=done)
        return None
