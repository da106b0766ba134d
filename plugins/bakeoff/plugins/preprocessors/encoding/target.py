"""Target encoding (Micci-Barreca, 2001), in which no training row sees its own label."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from bakeoff import Feature, InputError
from bakeoff.plugins.preprocessors._transformer import Transformer
from bakeoff.plugins.preprocessors.encoding.codes import slots

MOST_CLASSES = 8


def indicators(y: np.ndarray, most: int = MOST_CLASSES) -> np.ndarray:
    """Classes by rows: the second of two classes, or the commonest of many."""
    counts = np.bincount(y)
    chosen = [1] if len(counts) == 2 else np.argsort(-counts, kind="stable")[:most]
    return (y == np.array(chosen)[:, None]).astype(float)


class TargetEncoder(Transformer):
    """Gives each level's departure from the overall class shares, so an unseen level is 0.

    `folds` gives (train, test) positions that respect groups and time.
    """

    def __init__(
        self,
        folds: Callable[[], Any] | None = None,
        columns: Sequence[int] | None = None,
        smoothing: float = 10.0,
    ) -> None:
        self.folds = folds
        self.columns = columns
        self.smoothing = smoothing

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        try:
            folds = self.folds() if self.folds else []
        except InputError:
            folds = []
        self.folds = None
        targets, codes = indicators(y), self._codes(X)
        sizes = codes.max(axis=1) + 1
        self.tables_ = [self._table(c, targets, size) for c, size in zip(codes, sizes, strict=True)]
        encoded = np.zeros((len(X), len(codes), len(targets)))
        for train, test in folds:
            known = targets[:, train]
            for index, (column, size) in enumerate(zip(codes, sizes, strict=True)):
                encoded[test, index] = self._table(column[train], known, size)[column[test]]
        return encoded.reshape(len(X), -1)

    def transform(self, X: np.ndarray) -> np.ndarray:
        pairs = zip(self.tables_, self._codes(X), strict=True)
        return np.hstack([table.take(column, axis=0, mode="clip") for table, column in pairs])

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        used = columns if self.columns is None else [columns[i] for i in self.columns]
        outputs = range(self.tables_[0].shape[1])
        return [Feature(f"{column.name} class share {k}") for column in used for k in outputs]

    def _codes(self, X: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(slots(X if self.columns is None else X[:, self.columns]).T)

    def _table(self, codes: np.ndarray, targets: np.ndarray, size: int) -> np.ndarray:
        """Levels by classes. The last row stands for every later level."""
        counts = np.bincount(codes, minlength=size + 1)
        excess = [np.bincount(codes, each, size + 1) - counts * each.mean() for each in targets]
        return (np.array(excess) / (counts + self.smoothing)).T.astype(np.float32, order="C")
