"""Imputation that keeps every column, and says which cells it filled."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer

SAMPLE = 20_000


class Filler(Transformer):
    def __init__(self, strategy: str = "median", flags: bool = True) -> None:
        self.strategy = strategy
        self.flags = flags

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        statistics: dict[str, Any] = {"median": np.median, "mean": np.mean}
        if self.strategy not in statistics:
            raise ValueError(f"impute.strategy is 'median' or 'mean', not {self.strategy!r}")
        statistic, blank = statistics[self.strategy], np.isnan(X)
        gapped = blank.any(axis=0)
        self.fill_ = statistic(X[:: 1 + len(X) // SAMPLE], axis=0)
        for column in np.flatnonzero(gapped):
            known = X[~blank[:, column], column]
            self.fill_[column] = statistic(known) if len(known) else 0.0
        self.flagged_ = np.flatnonzero(gapped & self.flags)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        blank = np.isnan(X)
        filled = np.where(blank, self.fill_, X) if blank.any() else X
        return np.hstack([filled, blank[:, self.flagged_]]) if len(self.flagged_) else filled

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        flagged = (columns[index] for index in self.flagged_.tolist())
        return [*columns, *(Feature(f"{column.name} is blank", "flag") for column in flagged)]
