"""Scalers for finite numbers. Their output is bounded, whatever new rows hold."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer

BOUND = 30.0
SAMPLE = 50_000


def thinned(X: np.ndarray) -> np.ndarray:
    """Enough rows for a quantile or a covariance."""
    return X[:: 1 + len(X) // SAMPLE]


class Standardizer(Transformer):
    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.mean_, spread = X.mean(axis=0), X.std(axis=0)
        self.scale_ = np.where(spread > 1e-12 * np.abs(self.mean_), spread, 1.0)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        scaled = X - self.mean_
        scaled /= self.scale_
        return np.clip(scaled, -BOUND, BOUND, out=scaled)

    def describe(self, columns: Sequence[Feature]) -> Sequence[Feature]:
        return columns


class Squasher(Standardizer):
    """Linear about the median and logarithmic far from it, which suits counts and amounts."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.median_ = np.median(thinned(X), axis=0)
        distances = np.sort(np.abs(thinned(X) - self.median_), axis=0)
        # The median of the distances that are not zero, since a column may be mostly one value.
        middle = ((distances == 0).sum(axis=0) + len(distances) - 1) // 2
        typical = np.take_along_axis(distances, middle[None], axis=0)[0]
        self.width_ = np.where(typical > 0, typical, 1.0)
        return super().fit(self._squash(X))

    def transform(self, X: np.ndarray) -> np.ndarray:
        return super().transform(self._squash(X))

    def _squash(self, X: np.ndarray) -> np.ndarray:
        return np.arcsinh((X - self.median_) / self.width_)


class Ranks(Transformer):
    """Each value's place in its training column, from 0 to 1. Ties share their middle."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        ordered = np.sort(thinned(X), axis=0)
        marks = np.linspace(0, len(ordered) - 1, min(len(ordered), 100)).round().astype(int)
        self.quantiles_ = np.ascontiguousarray(ordered[marks].T)
        places = [q.searchsorted(q, "left") + q.searchsorted(q, "right") for q in self.quantiles_]
        self.places_ = (np.array(places) / (2 * len(marks))).astype(np.float32)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        by_column = zip(X.T, self.quantiles_, self.places_, strict=True)
        return np.column_stack([np.interp(*arguments) for arguments in by_column])

    def describe(self, columns: Sequence[Feature]) -> Sequence[Feature]:
        return columns


class NormalScores(Ranks):
    def transform(self, X: np.ndarray) -> np.ndarray:
        from scipy.special import ndtri

        return ndtri(super().transform(X))


class Whitener(Transformer):
    """Brings out directions of small variance, in which gradient descent is slow to learn."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.mean_ = X.mean(axis=0)
        centred = thinned(X) - self.mean_
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        self.axes_ = (axes / np.sqrt(np.abs(variances) + 1e-4))[:, ::-1][:, :64].copy()
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.clip((X - self.mean_) @ self.axes_, -5, 5)
