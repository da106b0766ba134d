"""Predicts what a fit will cost, and cuts it to the time and memory that there are."""

import math
import statistics
from dataclasses import dataclass, replace

from bakeoff.contract.space import from_labels
from bakeoff.contract.task import Task
from bakeoff.search.config import Config
from bakeoff.search.lineup import Family
from bakeoff.search.trial import Plan, Trial

LONGEST_SHARE = 0.5
"""No fit may hold a worker for more of the budget than this."""
SHORTEST_LIMIT = 3.0
LIMIT_WITHOUT_BUDGET = 3600.0
OVERHEAD = 0.005
"""What even a trivial fit costs, in seconds."""
SECONDS_A_CELL = 1e-8
"""What a preprocessor costs."""
LAST_CALL = 0.2
"""With fewer seconds left, a trial would likely be cut off."""
USEFUL_SAMPLE = 10_000
SMALLEST_SAMPLE = 300


@dataclass(frozen=True)
class Moment:
    """The state of a budget when a trial is planned."""

    budget: float
    left: float
    """Seconds until the search ends, less what the jobs ahead will take."""
    workers: int


class Pacing:
    def __init__(self, task: Task, folds: int, clocked: bool, fit_limit: float | None) -> None:
        self._task, self._folds, self._clocked, self._fit_limit = task, folds, clocked, fit_limit
        self._corrections: dict[str, float] = {}
        """For each family, the logarithm of its measured over its declared cost."""
        self._rows: dict[str, int] = {}
        """For each family, the most rows that it has been fitted on."""

    def cost(self, family: Family, config: Config, rows: int | None = None) -> float:
        """The expected seconds of one fit. With no budget it is the declared cost, uncorrected."""
        usual = max(statistics.median([0, 0, *self._corrections.values()]), 0)
        correction = self._corrections.get(family.label, usual)
        return self._declared(family, config, rows) * math.exp(correction)

    def observe(self, family: Family, trial: Trial) -> None:
        if not self._clocked or (trial.failed and not trial.killed):
            return
        if not trial.failed:
            rows = trial.max_rows or self._task.rows
            self._rows[family.label] = max(rows, self._rows.get(family.label, 0))
        declared = self._declared(family, trial.config, trial.max_rows)
        measured = math.log(max(trial.fold_seconds, OVERHEAD) / declared)
        known = self._corrections.get(family.label)
        if trial.cut_short or trial.killed:
            self._corrections[family.label] = max(measured, known or 0)
        else:
            self._corrections[family.label] = measured if known is None else (measured + known) / 2

    def plan(
        self, family: Family, config: Config, moment: Moment | None, share: float, must: bool
    ) -> Plan | None:
        """A plan that takes at most `share` of the workers' remaining time, on a sample if need
        be. None if no useful one does, unless it `must` run."""
        rows = self._most_rows(family)
        if moment is None:
            limit = self._fit_limit or LIMIT_WITHOUT_BUDGET
            return self._plan(family, config, rows, None, limit)

        if family.label not in self._rows:
            moment = replace(moment, left=moment.left - family.classifier.startup)
        if moment.left < LAST_CALL and not must:
            return None
        longest = LONGEST_SHARE * moment.budget
        waves = math.ceil(self._folds / moment.workers)
        seconds = share * moment.left * moment.workers / self._folds
        seconds = max(min(seconds, 0.9 * moment.left / waves, 0.75 * longest), 0.05)
        # A fit that follows the clock is worth having at a fraction of its full length, until its
        # family has a better one. Nor is a smaller sample worth having after a larger one.
        had = self._rows.get(family.label, 0)
        first = 0.15 if must or self._folds == 1 else 0.4
        needs = (0.5 if had else first) if family.classifier.fit else 1.2
        smallest = SMALLEST_SAMPLE if must else max(USEFUL_SAMPLE, self._task.rows // 100, had)
        while needs * self.cost(family, config, rows) > seconds and rows * 0.7 >= smallest:
            rows = int(rows * 0.7)
        if needs * self.cost(family, config, rows) > seconds and not must:
            return None
        limit = longest if must else min(longest, 2 * seconds + 1)
        # On a busy machine, a tiny budget must not kill the one quick fit that it depends on.
        floor = SHORTEST_LIMIT * (3 if must and family.classifier.cost else 1)
        limit = self._fit_limit or max(limit, floor) + 3 * family.classifier.startup
        return self._plan(family, config, rows, seconds, limit)

    def _plan(
        self, family: Family, config: Config, rows: int, seconds: float | None, limit: float
    ) -> Plan:
        cost = self.cost(family, config, rows)
        if seconds and family.classifier.fit:
            cost = min(cost, seconds)
        return Plan(family, config, cost, rows if rows < self._task.rows else None, seconds, limit)

    def _most_rows(self, family: Family) -> int:
        most = family.classifier.max_rows
        return min(self._task.rows, most(self._task)) if most else self._task.rows

    def _declared(self, family: Family, config: Config, rows: int | None) -> float:
        task = replace(self._task, rows=rows or self._most_rows(family))
        preparing = OVERHEAD + SECONDS_A_CELL * task.rows * task.features * len(config.steps)
        classifier = family.classifier
        if classifier.cost:
            try:
                params = from_labels(classifier.space, config.own_params())
                return preparing + float(classifier.cost(params, task))
            except Exception:
                # A fixed parameter of the user's can be of a type that the family did not expect.
                pass
        return preparing + 3e-7 * task.rows * task.features
