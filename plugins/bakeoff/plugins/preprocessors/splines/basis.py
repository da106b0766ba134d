"""B-splines on ranks, so that the knots follow the data and never coincide."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer
from bakeoff.plugins.preprocessors.scaling.scalers import Ranks

MOST_COLUMNS = 1500
MOST_CELLS = 30_000_000


class SplineBasis(Transformer):
    def __init__(self, knots: int = 5) -> None:
        self.knots = knots

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        between = (X.min(axis=0) < X) & (X.max(axis=0) > X)
        # A column with two values is a line already.
        most = min(MOST_COLUMNS, MOST_CELLS // len(X)) // (self.knots + 1)
        self.bent_ = np.flatnonzero(between.any(axis=0))[:most]
        self.ranks_ = Ranks().fit(X[:, self.bent_])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        basis = np.zeros((len(X), len(self.bent_), self.knots + 1))
        if basis.size:
            position = self.ranks_.transform(X[:, self.bent_])[..., None] * (self.knots - 1)
            first, within = np.divmod(position, 1)
            pieces = (1 - within) ** 2 / 2, 0.5 + within * (1 - within), within**2 / 2
            for offset, piece in enumerate(pieces):
                np.put_along_axis(basis, first.astype(int) + offset, piece, axis=2)
        return basis.reshape(len(X), -1)

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        names = (columns[index].name for index in self.bent_)
        return [Feature(f"{name} spline {k}") for name in names for k in range(self.knots + 1)]
