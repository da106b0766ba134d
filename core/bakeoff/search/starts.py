"""The queue of starting configurations."""

from dataclasses import dataclass, replace
from math import inf

from bakeoff.contract.records import SPARE_TIME, Start
from bakeoff.contract.task import Task
from bakeoff.search.config import Config
from bakeoff.search.pacing import Moment, Pacing
from bakeoff.search.standing import RAN_OUT, Standing, any_loading, behind
from bakeoff.search.trial import Plan
from bakeoff.workers.job import reason_for

SPARE_SHARE = 0.08
"""The share of the time that spare-time starts get between them. On one holdout it is a third."""
ROUND_SHARE = 0.35
COSTLY = 0.06
"""A start that takes this share of the time waits, if its family has fallen behind."""
DELAY = 200
"""The places that it then moves back, for each unit of `behind`."""
DEAR = 50
"""The places that a start on folds moves back, for each whole budget that it would take."""
SKOPS_SECONDS = 0.3
"""What a worker spends on importing it. Only a short budget feels that."""
PENDING_LAG = 0.02
"""Stands in for `behind` while a family's first trial is under way."""


@dataclass(frozen=True, eq=False)
class Entry:
    order: float
    standing: Standing
    config: Config
    deferred: bool = False


class Starts:
    def __init__(
        self, standings: dict[str, Standing], task: Task, folds: int, pacing: Pacing, tuned: bool
    ) -> None:
        """Unless `tuned`, each family starts from its plain defaults alone."""
        self._standings, self._folds, self._pacing = standings, folds, pacing
        self._queue = [entry for each in standings.values() for entry in _of(each, task, tuned)]
        self._queue += _for_optional_steps(self._queue)
        self._spare_spent = 0.0

    def next(self, moment: Moment | None, trials: int | None, until: float = inf) -> Plan | None:
        """The first that fits in the time, among those whose place is before `until`."""
        while self._queue:
            places = self._places(moment)
            place = min(places)
            if place >= until or (place >= SPARE_TIME and trials and self._had_spare_turn()):
                return None
            entry = self._queue.pop(places.index(place))
            standing = entry.standing
            if standing.dropped or entry.config.key in standing.seen:
                continue
            must = self._has_no_prospect() or (standing.family.named and not standing.started)
            share = self._share(entry, moment) if moment else 1.0
            plan = self._pacing.plan(standing.family, entry.config, moment, share, must)
            if plan and (place < SPARE_TIME or must or self._can_spare(plan, moment, trials)):
                return replace(plan, is_start=True)
            if plan is None and not entry.deferred:
                # The jobs ahead may end sooner than they were expected to.
                self._queue.append(replace(entry, order=entry.order + 10, deferred=True))
        return None

    def _places(self, moment: Moment | None) -> list[float]:
        """Uncached, an engine takes seconds to compile. That must not delay the first model, or
        hold every worker."""
        wait = 0.0
        if any_loading(self._standings):
            wait = inf
        elif moment and self._has_no_prospect():
            wait = SPARE_TIME
        return [
            self._place(entry, moment) + (wait if entry.standing.must_load else 0)
            for entry in self._queue
        ]

    def _place(self, entry: Entry, moment: Moment | None) -> float:
        lag = behind(entry.standing, self._standings, entry.config.chain)
        if lag is None and entry.standing.started:
            lag = PENDING_LAG
        if moment is None:
            return entry.order
        cost = self._pacing.cost(entry.standing.family, entry.config) * self._folds
        share = cost / (moment.budget * moment.workers)
        dear = DEAR * min(share, 0.25) if self._folds > 1 else 0
        return entry.order + dear + DELAY * (lag or 0) * min(share / COSTLY, 1)

    def _has_no_prospect(self) -> bool:
        """Whether no real model has finished or is under way."""
        real = [s for s in self._standings.values() if not s.family.classifier.baseline]
        return all(standing.started == standing.failed for standing in real)

    def _share(self, entry: Entry, moment: Moment) -> float:
        """The part of the remaining time that a starting configuration may take."""
        family = entry.standing.family
        if family.named and not entry.standing.started:
            return 0.8 / sum(not each.started for each in self._standings.values())
        if self._folds > 1:
            return 0.3 if family.classifier.fit else 0.35
        if not family.classifier.fit:
            return 0.03 if self._has_no_prospect() else 0.12
        # On one holdout, the long fits fill whole rounds of the workers. Nobody knows beforehand
        # how long a fit will go on gaining, and one that ends early gives its time back.
        rounds = max(round(moment.left / (ROUND_SHARE * moment.budget)), 1)
        return 1 / (rounds * moment.workers)

    def _had_spare_turn(self) -> bool:
        """Of a fixed number of trials, spare-time families get at most every fourth."""
        standings = self._standings.values()
        spare = sum(each.started for each in standings if each.spare)
        enough = 4 * spare >= sum(each.started for each in standings)
        return enough and any(each.searchable for each in standings)

    def _can_spare(self, plan: Plan, moment: Moment | None, trials: int | None) -> bool:
        if moment:
            total = moment.budget * moment.workers
        else:
            standings = self._standings.values()
            mean = sum(s.spent for s in standings) / sum(s.started for s in standings)
            total = mean * (trials or 0)
        spare = total * SPARE_SHARE / (3 if self._folds == 1 else 1)
        classifier = plan.family.classifier
        cost = plan.cost * self._folds + 2 * classifier.startup
        if moment and not classifier.save and spare < 10 * SKOPS_SECONDS:
            cost += 2 * SKOPS_SECONDS
        if cost > 0.4 * spare or self._spare_spent + cost > spare:
            return False
        self._spare_spent += cost
        return True


def _of(standing: Standing, task: Task, tuned: bool) -> list[Entry]:
    """A family's entries. If its own code raises here, that costs only this family."""
    family, classifier = standing.family, standing.family.classifier
    try:
        if reason := classifier.skip and classifier.skip(task):
            standing.passed_over = reason
            return []
        if classifier.max_rows:
            classifier.max_rows(task)
        starts = family.starts(task) if tuned else [(0.0, family.defaults())]
    except Exception as error:
        standing.passed_over = reason_for(error)
        return []
    standing.passed_over = RAN_OUT
    standing.spare = not family.named and all(order >= SPARE_TIME for order, _ in starts)
    if family.named:
        # Every family that was asked for gets one trial before any gets a second, and those that
        # are slow to start go last.
        starts[0] = starts[0][0] + 10 * min(classifier.startup, 50) - 1000, starts[0][1]
    return [Entry(order, standing, config) for order, config in starts]


def _for_optional_steps(queue: list[Entry]) -> list[Entry]:
    """An early trial for each optional preprocessor, with the first family that may use it."""
    hosts = [entry for entry in queue if entry.standing.family.extra_chains]
    if not hosts:
        return []
    standing = min(hosts, key=lambda entry: entry.order).standing
    family = standing.family
    return [Entry(Start().order, standing, family.config(c, {})) for c in family.extra_chains]
