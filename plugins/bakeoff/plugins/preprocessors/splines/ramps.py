"""Piecewise-linear encoding (Gorishniy and others, 2022): each ramp rises over one quantile.

The squared distance between two rows' ramps is about the Manhattan distance between their ranks,
and a ridge penalty on ramps is a penalty on a curve's slope.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer
from bakeoff.plugins.preprocessors.scaling.scalers import thinned
from bakeoff.plugins.preprocessors.splines.basis import MOST_CELLS

MOST_RAMPS = 400


class Ramps(Transformer):
    def __init__(self, steps: int = 8) -> None:
        self.steps = steps

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        steps = int(np.clip(min(MOST_RAMPS, MOST_CELLS // len(X)) // X.shape[1], 1, self.steps))
        knots = [_knots(column, steps) for column in np.sort(thinned(X).T)]
        self.column_ = np.repeat(np.arange(len(knots)), [len(each) - 1 for each in knots])
        self.start_ = np.concatenate([each[:-1] for each in knots])
        self.length_ = np.concatenate([np.diff(each) for each in knots])
        self.mean_ = self._ramps(X[:: 1 + len(X) // 2000]).mean(axis=0)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        ramps = self._ramps(X)
        ramps -= self.mean_
        return ramps

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        spans = zip(self.column_.tolist(), self.start_, self.start_ + self.length_, strict=True)
        return [Feature(f"{columns[at].name} from {low:g} to {high:g}") for at, low, high in spans]

    def _ramps(self, X: np.ndarray) -> np.ndarray:
        ramps = X.take(self.column_, axis=1)
        ramps -= self.start_
        ramps /= self.length_
        return np.clip(ramps, 0, 1, out=ramps)


def _knots(ordered: np.ndarray, steps: int) -> np.ndarray:
    """At quantiles. A value that fills many rows, as zero often does, counts for only one step."""
    values, counts = np.unique(ordered, return_counts=True)
    if len(values) == 1:
        return np.append(values, np.nextafter(values, np.inf) + 1)
    ends = np.minimum(counts, len(ordered) / steps).cumsum()
    return np.unique(values[np.searchsorted(ends, np.linspace(0, ends[-1], steps + 1))])
