"""Grows trees on one matrix, and learns as it goes which columns are worth cutting."""

from typing import NamedTuple

import numpy as np

from bakeoff.plugins.classifiers.quick_trees import kernels
from bakeoff.plugins.classifiers.quick_trees.kernels import STOCK, TARGETS

EVEN_GAIN = 5.0
"""What each column is credited with at first."""


class Tree(NamedTuple):
    left: np.ndarray
    """Each node's left child, which the right one follows, or 0 for a leaf."""
    feature: np.ndarray
    threshold: np.ndarray
    sums: np.ndarray
    """Of the values that `grow` was given, by leaf."""


class Grower:
    """A tree gets `cuts` columns, some perhaps twice, and tries a random cut of each at a node.

    A column's chance is its gain so far to the power of `focus`.
    """

    def __init__(self, X: np.ndarray, cuts: int, focus: float, random: np.random.Generator) -> None:
        self._X, self._focus, self._random = X, focus, random
        self._gains = EVEN_GAIN * (X.max(axis=0) > X.min(axis=0)) + 1e-30
        self._comb = np.arange(cuts) / cuts
        self._chance = random.random(STOCK + cuts, np.float32)
        self._cells = np.empty((len(X), cuts), np.float32)
        self._work = np.empty((TARGETS + 2, cuts), np.float32)
        self._nodes = np.empty((2 * len(X), 5), np.int64)
        self._splits = np.empty((2 * len(X), 2), np.float32)

    def grow(
        self,
        rows: np.ndarray,
        labels: np.ndarray,
        pull: np.ndarray,
        mass: np.ndarray,
        values: np.ndarray,
        limits: tuple[int, float, float],
    ) -> Tree:
        """Cuts separate the rows by `pull` over `mass`. Arrays have a column for each of `rows`."""
        chances = (self._gains**self._focus * (self._gains > 1e-20) + 1e-30).cumsum()
        places = (self._comb + self._random.random() / len(self._comb)) * chances[-1]
        columns = chances[:-1].searchsorted(places)
        cells, order = self._cells[: len(rows)], np.empty((2, len(rows)), np.uint32)
        kernels.gather(self._X, rows, columns, cells)
        targets = pull.T @ self._sketch(len(pull))
        targets[:, TARGETS], order[0] = mass, np.arange(len(rows))
        chance = self._chance, int(self._random.random() * STOCK)
        room = self._work, self._nodes, self._splits
        count = kernels.grow(cells, targets, labels, order, *chance, limits, *room)

        nodes, (threshold, gains) = self._nodes[:count], self._splits[:count].T
        left, feature = nodes[:, 3].astype(np.int32), columns[nodes[:, 4]]
        self._gains += np.bincount(feature, gains, len(self._gains))
        leaves = nodes[left == 0]
        sums = np.empty((len(values), len(leaves)), np.float32)
        kernels.add_by_leaf(values, order[0], leaves, sums)
        return Tree(left, feature.astype(np.int32), threshold.copy(), sums)

    def _sketch(self, outputs: int) -> np.ndarray:
        """Many classes are projected at random for each tree."""
        if outputs <= TARGETS:
            return np.eye(outputs, TARGETS + 1, dtype=np.float32)
        return self._random.standard_normal((outputs, TARGETS + 1), np.float32) / TARGETS**0.5
