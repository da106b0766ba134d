"""For a table with a date and no `--time`: how a model trained on the past does on the future."""

from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.data import splits
from bakeoff.data.dataset import Dataset
from bakeoff.errors import InputError
from bakeoff.scoring.pooling import calibrate
from bakeoff.search.candidates import Candidate
from bakeoff.search.pacing import Moment
from bakeoff.search.search import Search
from bakeoff.workers.job import Fold, Job, Result

KEY = ("latest", 0, 0)


class LatestRows:
    """One extra fit of the best configuration so far. It informs no choice."""

    def __init__(self, dataset: Dataset, search: Search) -> None:
        self._search = search
        self._column = dataset.latest[0] if dataset.latest else None
        self._times = dataset.latest[1] if dataset.latest else None
        self._asked: tuple[Candidate, Fold] | None = None
        self.pending = False
        self.outcome: dict[str, Any] | None = None

    def ask(self, moment: Moment | None) -> list[Job]:
        search, held = self._search, self._search.held().values()
        if self._times is None or not held:
            return []
        best = min(held, key=lambda each: (each.loss(), each.trial.number))
        family = search.schedule.standings[best.trial.family].family
        plan = search.pacing.plan(family, best.trial.config, moment, 0.3, must=True)
        fold, self._times = self._fold(self._times), None
        if plan is None or fold is None:
            return []
        self._asked, self.pending = (best, fold), True
        table, seed = search.layout.table.id, search.layout.seed
        return [plan.job(KEY, table, fold, seed, stop_on_test=True, keep_model=False)]

    def tell(self, result: Result) -> bool:
        """Whether the result was this check's."""
        if result.key != KEY or self._asked is None:
            return False
        self.pending = False
        if result.probabilities is not None:
            (best, fold), layout, objective = (
                self._asked,
                self._search.layout,
                self._search.objective,
            )
            past = calibrate(best.raw, best.calibration, layout.prior).T.astype(float)
            future = calibrate(
                result.probabilities.T.astype(float), best.calibration, layout.prior
            ).T
            predicted = objective.decide(layout.truth.rows, past).apply(future)
            self.outcome = {
                "column": self._column,
                "classifier": best.trial.family,
                "rows": len(future),
                "score": objective.score(layout.table.rows.take(fold.test), future, predicted),
                "out_of_fold": best.trial.score,
            }
        return True

    def notes(self) -> list[str]:
        if self._column is None:
            return []
        advice = f"If the model is to predict the future, use --time {self._column}."
        if not (found := self.outcome):
            return [f"The latest rows by {self._column} could not be scored apart. {advice}"]
        return [
            f"On the latest {found['rows']:,} rows by {self._column}, {found['classifier']} "
            f"trained on the earlier ones has {self._search.objective.name} {found['score']:.4f}, "
            f"against {found['out_of_fold']:.4f} on random splits. {advice}"
        ]

    def _fold(self, times: np.ndarray) -> Fold | None:
        rows = self._search.layout.table.rows
        dated = np.flatnonzero(np.isfinite(times))
        try:
            ordered = replace(rows, times=times).take(dated)
            split = splits.holdout(ordered, min(len(dated) // 5, 20_000), self._search.layout.seed)
        except InputError:
            return None
        return Fold.of(dated[split.train], dated[split.test])
