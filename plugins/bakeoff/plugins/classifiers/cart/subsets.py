"""Flags that let a tree on numbers split a category into any two groups, as CART does."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from bakeoff import Feature


class Subsets(TransformerMixin, BaseEstimator):
    """A flag for each split of these columns' levels that leaves two or more on each side.

    `levels` gives the number of levels by the position of the column.
    """

    def __init__(self, levels: dict[int, int]) -> None:
        self.levels = levels

    def fit(self, X: Any, y: Any = None) -> Self:
        splits = [(at, group) for at, count in self.levels.items() for group in _groups(count)]
        self.columns_ = np.array([at for at, _ in splits])
        # The last place is a blank's, which is in no group.
        places = np.arange(max(self.levels.values()) + 1)
        self.members_ = np.array([np.isin(places, group) for _, group in splits])
        return self

    def transform(self, X: Any) -> np.ndarray:
        codes = np.nan_to_num(X, nan=-1).astype(np.intp)[:, self.columns_]
        return self.members_[np.arange(len(self.columns_)), codes].astype(np.float64)

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        return [
            Feature(f"{columns[at].name} in {{{_listed(columns[at].levels, members)}}}", "flag")
            for at, members in zip(self.columns_, self.members_, strict=True)
        ]


def _groups(levels: int) -> list[tuple[int, ...]]:
    """One side of each split. Leaving out the last level lists no split twice."""
    return [g for size in range(2, levels - 1) for g in combinations(range(levels - 1), size)]


def _listed(levels: Sequence[str], members: np.ndarray) -> str:
    return ", ".join(levels[index] for index in np.flatnonzero(members).tolist())
