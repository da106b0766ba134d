"""Encodings of category codes that do not look at the labels."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer

MOST_LEVELS = 100
MOST_FLAGS = 1500


def slots(X: np.ndarray) -> np.ndarray:
    """Codes as whole numbers from 1, with 0 for a blank."""
    return np.where(np.isnan(X), 0, X + 1).astype(np.int64)


class Ordinal(Transformer):
    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return slots(X) - 1.0

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        return [Feature(column.name) for column in columns]


class OneHot(Transformer):
    """A level that is rare, or that training did not see, raises no flag."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        most = min(max(MOST_FLAGS // X.shape[1], 4), MOST_LEVELS)
        flagged = []
        for column in slots(X).T:
            counts = np.bincount(column)
            seen = np.flatnonzero(counts)
            if len(seen) > most:
                seen = np.sort(np.argsort(-counts, kind="stable")[:most])
            flagged.append(seen[1:] if len(seen) == 2 else seen)
        self.column_ = np.repeat(np.arange(X.shape[1]), [len(seen) for seen in flagged])
        self.slot_ = np.concatenate(flagged)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return (slots(X).astype(np.int32).take(self.column_, axis=1) == self.slot_).astype(float)

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        return [
            Feature(
                f"{column.name} {f'= {column.levels[slot - 1]}' if slot else 'is blank'}", "flag"
            )
            for column, slot in zip(
                (columns[i] for i in self.column_.tolist()), self.slot_, strict=True
            )
        ]
