"""A beam search for crosses whose leave-one-out means explain an additive model's residuals."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer
from bakeoff.plugins.preprocessors.encoding.target import TargetEncoder, indicators

MOST_COLUMNS = 12
MOST_VALUES = 400
"""A column with more distinct values than this is cut into `BINS` quantiles."""
BINS = 24
SAMPLE = 100_000
BEAM = 4
SMOOTHING = 10.0
LEAST_GAIN = 0.002
"""The share of the residual variance that a cross must explain."""

Cross = tuple[int, ...]


class Crosses(Transformer):
    def __init__(self, folds: Callable[[], Any] | None, seed: int = 0, most: int = 6) -> None:
        self.folds = folds
        self.seed = seed
        self.most = most

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        sample = np.random.default_rng(self.seed).permutation(len(X))[:SAMPLE]
        self.edges_ = [_edges(column) for column in X[sample].T]
        bins = [self._bins(X[sample], column) for column in range(X.shape[1])]
        self.crosses_ = [
            list(cross) for cross in _search(bins, indicators(y[sample], 1)[0], self.most)
        ]
        keys = [self._keys(X, cross) for cross in self.crosses_]
        self.cells_ = [np.unique(each) for each in keys]
        self.encoder_, self.folds = TargetEncoder(self.folds, smoothing=SMOOTHING), None
        if not keys:
            self.encoder_.folds = None
            return X[:, :0]
        return self.encoder_.fit_transform(self._codes(keys), y)

    def transform(self, X: np.ndarray) -> np.ndarray:
        keys = [self._keys(X, cross) for cross in self.crosses_]
        return self.encoder_.transform(self._codes(keys)) if keys else X[:, :0]

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        names = [" x ".join(columns[index].name for index in cross) for cross in self.crosses_]
        return self.encoder_.describe([Feature(name) for name in names]) if names else []

    def _bins(self, X: np.ndarray, column: int) -> np.ndarray:
        # A blank sorts last, into a bin of its own.
        return np.searchsorted(self.edges_[column], X[:, column])

    def _keys(self, X: np.ndarray, cross: Sequence[int]) -> np.ndarray:
        keys = np.zeros(len(X), np.int64)
        for column in cross:
            keys = keys * (len(self.edges_[column]) + 1) + self._bins(X, column)
        return keys

    def _codes(self, keys: list[np.ndarray]) -> np.ndarray:
        """Each row's cell in each cross, and a blank where training had no such cell."""
        found = [pd.Index(cells).get_indexer(k) for cells, k in zip(self.cells_, keys, strict=True)]
        codes = np.column_stack(found)
        return np.where(codes < 0, np.nan, codes)


def _edges(column: np.ndarray) -> np.ndarray:
    known = column[~np.isnan(column)]
    values = np.unique(known)
    if len(values) > MOST_VALUES:
        values = np.unique(np.quantile(known, np.arange(1, BINS) / BINS))
    return np.append(values, np.inf)


def _search(bins: list[np.ndarray], target: np.ndarray, most: int) -> list[Cross]:
    residuals = target - target.mean()
    explained = [_gain(column, residuals) for column in bins]
    columns = sorted(np.argsort(explained)[::-1][:MOST_COLUMNS].tolist())
    for column in 2 * columns:
        counts = np.bincount(bins[column])
        residuals -= (np.bincount(bins[column], residuals) / (counts + SMOOTHING))[bins[column]]

    cells: dict[Cross, np.ndarray] = {(column,): bins[column] for column in columns}
    grown: list[Cross] = list(combinations(columns, 2))
    for _ in range(3):
        level = {cross: _joined(cross, cells, bins) for cross in grown}
        best = sorted(level, key=lambda cross: -_gain(level[cross], residuals))[: 2 * BEAM]
        cells |= {cross: level[cross] for cross in best}
        wider = (
            (*cross, other) for cross in best[:BEAM] for other in columns if other not in cross
        )
        grown = list({frozenset(cross): cross for cross in wider}.values())
    return _pick({c: cell for c, cell in cells.items() if len(c) > 1}, residuals, most)


def _pick(cells: dict[Cross, np.ndarray], residuals: np.ndarray, most: int) -> list[Cross]:
    chosen: list[Cross] = []
    while cells and len(chosen) < most:
        gains = {cross: _gain(cell, residuals) for cross, cell in cells.items()}
        best = max(gains, key=gains.__getitem__)
        if gains[best] < LEAST_GAIN * (residuals @ residuals):
            break
        means = _others_mean(cells.pop(best), residuals)
        residuals = residuals - means * (means @ residuals) / (means @ means)
        chosen.append(best)
    return chosen


def _joined(cross: Cross, cells: dict[Cross, np.ndarray], bins: list[np.ndarray]) -> np.ndarray:
    last = bins[cross[-1]]
    keys = cells[cross[:-1]] * (last.max() + 1) + last
    return keys if keys.max() < len(keys) else pd.factorize(keys)[0]


def _others_mean(cell: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    sums, counts = np.bincount(cell, residuals), np.bincount(cell)
    return (sums[cell] - residuals) / (counts[cell] - 1 + SMOOTHING)


def _gain(cell: np.ndarray, residuals: np.ndarray) -> float:
    """The sum of squares that `_others_mean` explains, worked out from each cell's totals."""
    counts, sums = np.bincount(cell), np.bincount(cell, residuals)
    squares, shrink = np.bincount(cell, residuals**2), counts - 1 + SMOOTHING
    covariance = ((sums**2 - squares) / shrink).sum()
    variance = (((counts - 2) * sums**2 + squares) / shrink**2).sum()
    return max(covariance, 0) ** 2 / max(variance, 1e-12)
