"""A table's columns as plain numbers that keep their names, for learners that only compare them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

NUMBER, BLANK = -1, -2

MOST_LEVELS = 100
"""Only this many levels of a category, the commonest, get a flag: a greedy choice among thousands
of rare ones finds chance patterns."""


@dataclass(frozen=True)
class Inputs:
    """Each input is a column's number, or a flag for one of its levels or for its being blank."""

    column: np.ndarray
    level: np.ndarray
    """The index of a level, NUMBER or BLANK."""
    fill: np.ndarray
    """What stands in for a blank number: the median."""

    def __len__(self) -> int:
        return len(self.column)

    def take(self, positions: np.ndarray) -> "Inputs":
        return Inputs(self.column[positions], self.level[positions], self.fill[positions])

    def values(self, X: Any) -> Iterator[np.ndarray]:
        """Each input in turn, for all rows of a dense or sparse matrix."""
        columns = zip(self.level, self.fill, _columns(X, self.column), strict=True)
        for level, fill, values in columns:
            if level == NUMBER:
                yield np.where(np.isnan(values), fill, values)
            else:
                yield (np.isnan(values) if level == BLANK else values == level).astype(np.float64)

    def name(
        self,
        at: int,
        column_name: Callable[[int], str],
        level_name: Callable[[int, int], str],
        holds: bool = True,
    ) -> str:
        """A number's name, or what it means that a flag holds, or does not."""
        column, level = int(self.column[at]), int(self.level[at])
        if level == NUMBER:
            return column_name(column)
        if level == BLANK:
            return f"{column_name(column)} {'is' if holds else 'is not'} blank"
        return f"{column_name(column)} {'=' if holds else '!='} {level_name(column, level)}"


def find_inputs(X: Any, weights: np.ndarray, is_category: np.ndarray, among: np.ndarray) -> Inputs:
    """The inputs that vary in the training rows, from the columns at the positions `among`."""
    found: list[tuple[int, int, float]] = []
    for column, values in zip(among, _columns(X, among), strict=True):
        known = ~np.isnan(values)
        if not known.any():
            continue
        values, counts = values[known], weights[known]
        if is_category[column]:
            found += [(column, level, 0.0) for level in _flagged_levels(values, counts)]
        elif values.min() < values.max():
            found.append((column, NUMBER, _median(values, counts)))
        if not known.all():
            found.append((column, BLANK, 0.0))
    columns, levels, fills = np.array(found, dtype=np.float64).reshape(-1, 3).T
    return Inputs(columns.astype(np.int64), levels.astype(np.int64), fills.copy())


def as_counts(weights: np.ndarray) -> np.ndarray:
    """Weights as numbers of rows. Those that average under 1 are shares, and are scaled up."""
    return weights / min(1.0, weights.mean())


def _columns(X: Any, positions: np.ndarray) -> Iterator[np.ndarray]:
    """Dense columns, one at a time. A run of the same position is read once."""
    source = X if isinstance(X, np.ndarray) else X.tocsc()
    previous = None
    for position in positions:
        if position != previous:
            if isinstance(source, np.ndarray):
                values = np.ascontiguousarray(source[:, position])
            else:
                held = slice(source.indptr[position], source.indptr[position + 1])
                values = np.bincount(source.indices[held], source.data[held], source.shape[0])
        previous = position
        yield values


def _flagged_levels(codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    totals = np.bincount(codes.astype(np.int64), weights)
    levels = np.flatnonzero(totals)
    if len(levels) <= 2:
        return levels[1:]  # The first follows from the others.
    return np.sort(levels[np.argsort(-totals[levels], kind="stable")[:MOST_LEVELS]])


def _median(values: np.ndarray, weights: np.ndarray) -> float:
    even = weights.min() == weights.max()  # NumPy then needs no full sort.
    return float(np.quantile(values, 0.5, weights=None if even else weights, method="inverted_cdf"))
