"""One family on one outer split: tuned on the training rows, refitted on them, and scored."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bakeoff.comparison.ledger import SKIPPED, Key
from bakeoff.comparison.settings import Settings
from bakeoff.contract.task import Task
from bakeoff.data import splits
from bakeoff.errors import InputError
from bakeoff.scoring.decision import TUNED, Decision
from bakeoff.scoring.objective import Objective
from bakeoff.scoring.pooling import calibrate
from bakeoff.search.candidates import Candidate
from bakeoff.search.config import Config
from bakeoff.search.layout import Layout
from bakeoff.search.lineup import Family
from bakeoff.search.pacing import Pacing
from bakeoff.search.sampler import distributions
from bakeoff.search.search import Rules, Search
from bakeoff.search.trial import Trial
from bakeoff.workers.job import Fold, Job, Result, Table, reason_for

LAG = 2
"""Two trials of a search may run at once. Other cells keep the remaining workers busy."""
SHORTEST_LIMIT = 120.0
LIMIT_OVER_COST = 500
"""Unless the user sets a limit, a fit has hung once it takes this many times the declared cost."""


class CellFailed(Exception):
    """The family has no score on this split, for the reason in the message."""

    def __init__(self, reason: str | None, killed: bool = False) -> None:
        super().__init__(reason)
        self.killed = killed


@dataclass(frozen=True)
class Ground:
    """What the families on one outer split share."""

    table: Table
    fold: Fold
    objective: Objective
    settings: Settings

    @cached_property
    def task(self) -> Task:
        return Layout(self.table, (self.fold,), self.settings.seed).task

    @cached_property
    def inner(self) -> Layout:
        """Folds of the training rows. Every choice is made on these, and on nothing else."""
        train, seed = self.fold.train, self.settings.seed
        try:
            folds = splits.folds(self.table.rows.take(train), self.settings.inner_folds, seed)
        except InputError as error:
            raise CellFailed(f"its training rows cannot be split again. {error}") from None
        return Layout(
            self.table, tuple(Fold.of(train[f.train], train[f.test]) for f in folds), seed
        )


@dataclass(frozen=True)
class Outcome:
    probabilities: np.ndarray
    predicted: np.ndarray
    record: dict[str, Any]
    """The scores, times and choices, as the journal holds them."""


class Cell:
    """Ask it for jobs and tell it their results, until it has an `outcome` or raises `CellFailed`.

    A job's key starts with the cell's `key` and a stage: search, fit or calibration.
    """

    def __init__(self, key: Key, ground: Ground, family: Family, earlier: list[Trial]) -> None:
        self.key, self._ground, self._family = key, ground, family
        self.outcome: Outcome | None = None
        self.seconds = 0.0
        """The workers' time that it has taken."""
        self._config: Config | None = None
        self._max_rows: int | None = None
        self._fitted: Result | None = None
        self._best: Candidate | None = None
        self._search: Search | None = None
        self._searched: dict[str, Any] = {"trials": 1}
        try:
            self._limit = self._check()
        except CellFailed:
            raise
        except Exception as error:
            raise CellFailed(reason_for(error)) from None
        if ground.settings.trials > 1 and distributions(family):
            self._search = self._open_search("search", family, ground.settings.trials)
            self._search.restore(earlier, {})

    def ask(self) -> list[Job]:
        if self._search and ((jobs := self._search.ask()) or not self._search.idle):
            return jobs
        if self._fitted is not None:
            raise CellFailed(f"{SKIPPED}it will not run on the inner folds that calibrate it")
        if self._config is not None:
            return []
        self._config = self._choose()
        ground = self._ground
        plan = Pacing(ground.task, 1, False, self._limit).plan(
            self._family, self._config, None, 1, must=True
        )
        assert plan
        self._max_rows = plan.max_rows
        key, seed = ((self.key, "fit"), 0, 0), ground.settings.seed
        return [plan.job(key, ground.table.id, ground.fold, seed, keep_model=False, warm_up=True)]

    def tell(self, result: Result) -> Trial | None:
        """Take a job's result. If that ends a trial of the search, return it."""
        self.seconds += result.seconds
        stage = result.key[0][1]
        if stage == "search":
            return self._tell_search(result)
        if result.error:
            raise CellFailed(result.error, result.killed)
        if stage == "fit":
            self._take_fit(result)
        elif self._search and (ended := self._search.tell(result)):
            self._best = ended.candidate
            self._conclude()
        return None

    def _check(self) -> float:
        """Ask the family whether it will run here, and return the time that a fit may take."""
        family, task = self._family, self._ground.task
        if family.classifier.skip and (reason := family.classifier.skip(task)):
            raise CellFailed(f"{SKIPPED}{reason}")
        cost = Pacing(task, 1, False, None).cost(family, family.defaults())
        return self._ground.settings.fit_limit or max(SHORTEST_LIMIT, LIMIT_OVER_COST * cost)

    def _open_search(self, stage: str, family: Family, trials: int) -> Search:
        rules = Rules(trials, blending=False, lag=LAG, fit_limit=self._limit)
        return Search(
            self._ground.inner, [family], self._ground.objective, rules, (self.key, stage)
        )

    def _tell_search(self, result: Result) -> Trial | None:
        search = self._search
        # The other folds of a trial that has failed may arrive at any later time.
        if search is None or search.name != result.key[0] or not (ended := search.tell(result)):
            return None
        if ended.candidate and search.ranking()[0] is ended.trial:
            self._best = ended.candidate
        return ended.trial

    def _choose(self) -> Config:
        search, self._search = self._search, None
        if search is None:
            return self._family.defaults()
        if not (ranking := search.ranking()):
            if not search.trials:
                raise CellFailed(
                    f"{SKIPPED}{search.schedule.standings[self.key.classifier].passed_over}"
                )
            first = min(search.trials, key=lambda trial: trial.number)
            raise CellFailed(first.reason, first.killed)
        self._searched = {"trials": len(search.trials), "inner_score": ranking[0].score}
        return ranking[0].config

    def _take_fit(self, result: Result) -> None:
        self._fitted = result
        needs_folds = not result.calibrated or self._ground.objective.name in TUNED
        if self._best or not needs_folds:
            self._conclude()
            return
        assert self._config
        chosen: Any = {"params": self._config.params, "preprocessors": [self._config.chain]}
        variant = replace(self._family.variant, tune=False, space={}, **chosen)
        self._search = self._open_search("calibration", replace(self._family, variant=variant), 1)

    def _conclude(self) -> None:
        fitted, ground, config = self._fitted, self._ground, self._config
        assert fitted and config and fitted.probabilities is not None
        probabilities = self._calibrated(fitted.probabilities)
        if ground.objective.name in TUNED:
            assert self._best
            out_of_fold = self._calibrated(self._best.raw.T)
            decision = ground.objective.decide(ground.inner.truth.rows, out_of_fold)
            predicted = decision.apply(probabilities)
        else:
            # Calibration gives a family probabilities, and leaves its own decisions as they are.
            decision, predicted = Decision(), fitted.probabilities.argmax(axis=1)
        tested = ground.table.rows.take(ground.fold.test)
        record = self._searched | {
            "metrics": ground.objective.all_scores(tested, probabilities, predicted),
            "fit_seconds": fitted.fit_seconds,
            "predict_seconds": fitted.predict_seconds,
            "train_rows": len(ground.fold.train),
            "max_rows": self._max_rows,
            "test_rows": len(tested),
            "preprocessors": config.chain,
            "params": config.params,
            "decision": decision.to_json(),
            "calibration": None if fitted.calibrated or not self._best else self._best.calibration,
        }
        self.outcome = Outcome(probabilities, predicted, record)

    def _calibrated(self, raw: np.ndarray) -> np.ndarray:
        """Rows by classes. A family's own probabilities stay as they are."""
        values = raw.astype(float)
        if self._best and self._fitted and not self._fitted.calibrated:
            values = calibrate(values.T, self._best.calibration, self._ground.inner.prior).T
        return values / values.sum(axis=1, keepdims=True)
