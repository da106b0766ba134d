"""The calendar fields of date columns, and the days between them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer

DAY = 86_400
PAIRED_COLUMNS = 5
"""Differences are taken among this many date columns: those with the fewest blanks."""

# A saved model refers to these by position, so new ones go at the end.
PARTS = (
    "days since 1970",
    "year",
    "month",
    "day of month",
    "weekday",
    "hour",
    "sine of season",
    "cosine of season",
    "sine of weekday",
    "cosine of weekday",
    "sine of hour",
    "cosine of hour",
)


class DateParts(Transformer):
    """Takes seconds since 1970. A blank date gives blanks; what is constant in training goes."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: np.ndarray, y: Any = None) -> np.ndarray:
        fullest = np.sort(np.argsort(np.isnan(X).sum(axis=0), kind="stable")[:PAIRED_COLUMNS])
        self.pairs_ = np.array(list(combinations(fullest, 2)), int).reshape(-1, 2)
        kept = {
            index: values
            for index, values in enumerate(self._candidates(X))
            if np.fmin.reduce(values) < np.fmax.reduce(values) or self._marks_blanks(X, index)
        }
        # A table may have no other column, and an estimator needs one.
        self.kept_ = np.array(list(kept) or [0])
        return np.column_stack(list(kept.values())) if kept else self.transform(X)

    def transform(self, X: np.ndarray) -> np.ndarray:
        kept = set(self.kept_.tolist())
        return np.column_stack([v for index, v in enumerate(self._candidates(X)) if index in kept])

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        names = [f"{column.name} ({part})" for column in columns for part in PARTS]
        names += [f"days from {columns[a].name} to {columns[b].name}" for a, b in self.pairs_]
        return [Feature(names[index]) for index in self.kept_]

    def _candidates(self, X: np.ndarray) -> Iterator[np.ndarray]:
        for seconds in X.T:
            yield from _parts(seconds)
        for first, second in self.pairs_:
            yield (X[:, second] - X[:, first]) / DAY

    @staticmethod
    def _marks_blanks(X: np.ndarray, index: int) -> bool:
        """Whether this is the trend of a column that is only sometimes blank, which may matter."""
        column, part = divmod(index, len(PARTS))
        return part == 0 and column < X.shape[1] and 0 < np.isnan(X[:, column]).mean() < 1


def _parts(seconds: np.ndarray) -> Iterator[np.ndarray]:
    known = np.abs(seconds) < 1e15
    days, clock = np.divmod(np.where(known, seconds, 0), DAY)
    date = days.astype(np.int64).astype("datetime64[D]")
    month, year = date.astype("datetime64[M]"), date.astype("datetime64[Y]")
    weekday = (days + 3) % 7  # 1 January 1970 was a Thursday, and Monday is 0.
    fields = [
        days + clock / DAY,
        year.astype(np.int64) + 1970,
        month.astype(np.int64) % 12 + 1,
        (date - month).astype(np.int64) + 1,
        weekday,
        clock / 3600,
    ]
    for turns in ((date - year).astype(np.int64) / 365.25, weekday / 7, clock / DAY):
        # Rounding keeps float noise from passing for variation, as in the sine of 0:00 and 12:00.
        fields += [wave(2 * np.pi * turns).round(6) for wave in (np.sin, np.cos)]
    return (np.where(known, field, np.nan) for field in fields)
