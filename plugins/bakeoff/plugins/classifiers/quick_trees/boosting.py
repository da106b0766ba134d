"""Newton boosting in which one tree a round serves all classes."""

from typing import Any

import numpy as np

from bakeoff.plugins.classifiers._softmax import softmax
from bakeoff.plugins.classifiers._trees import Trees
from bakeoff.plugins.classifiers._trees_compiled import Sums
from bakeoff.plugins.classifiers.quick_trees.growing import Grower, Tree

DOUBT = 0.3
"""How much a row's curvature, beside its gradient, adds to its chance of being sampled."""
LEAST_MASS = 1e-3
LONGEST_STEP = 5.0


class Training:
    """Arrays are classes by rows. Of two classes, only the second has a score."""

    def __init__(
        self, settings: Any, X: np.ndarray, y: np.ndarray, weight: np.ndarray, watched: Any
    ) -> None:
        classes = len(settings.classes_)
        self.trees: list[Tree] = []
        self.bias = np.log(np.bincount(y, weight, classes) / len(y) + 1e-6)
        self._random = np.random.default_rng(settings.random_state)
        self._grower = Grower(X, settings.cuts, settings.focus, self._random)
        self._rate, self._share = settings.learning_rate, settings.subsample
        self._limits = int(settings.max_depth), float(settings.reg_lambda), LEAST_MASS
        self._scored = np.arange(classes == 2, classes, dtype=np.uint32)
        self._wanted, self._weight = (y == self._scored[:, None]).astype(np.float32), weight
        self._scores = Sums(X if watched is None else np.vstack([X, watched.astype("f4")]), classes)
        self._scores.by_class += self.bias[:, None]

    def add_round(self, number: int) -> bool:
        found = self._probabilities(slice(len(self._weight)))[self._scored[0] :]
        slope, curve = self._wanted - found, found * (1 - found)
        # Rows that are settled are seldom drawn, and then count for more.
        need = np.sqrt((slope * slope + DOUBT * curve).sum(axis=0)) * self._weight + 1e-12
        chance = np.minimum(need * (self._share * len(need) / need.sum()), 1)
        rows = np.flatnonzero(self._random.random(len(need), np.float32) < chance)
        if not len(rows):
            rows = chance.argmax(keepdims=True)
        values = np.vstack([slope, curve]).take(rows, axis=1)
        values *= self._weight[rows] / chance[rows]
        slope, curve = values[: len(slope)], values[len(slope) :]
        mass = curve.sum(axis=0) / len(curve)
        tree = self._grower.grow(rows, rows, slope, mass, values, self._limits)
        steps = tree.sums[: len(slope)] / (tree.sums[len(slope) :] + self._limits[1] + 1e-12)
        steps = self._rate * np.minimum(np.maximum(steps, -LONGEST_STEP), LONGEST_STEP)
        self.trees.append(tree._replace(sums=steps))
        self._scores.add(self._walkable(self.trees[-1]))
        return False

    def validate(self) -> np.ndarray:
        return self._probabilities(slice(len(self._weight), self._scores.rows)).T

    def set_rate(self, learning_rate: float) -> None:
        self._rate = learning_rate

    def _probabilities(self, rows: slice) -> np.ndarray:
        return softmax(self._scores.by_class[:, rows].astype(np.float32).T).T

    def _walkable(self, tree: Tree) -> Trees:
        is_leaf, itself = tree.left == 0, np.arange(len(tree.left))
        children, votes = np.empty(2 * len(itself), "u4"), np.zeros(len(itself) + 1, "u4")
        children[::2] = left = np.where(is_leaf, itself, tree.left)
        children[1::2] = left + ~is_leaf
        votes[1:] = is_leaf.cumsum() * len(self._scored)
        label = np.empty(tree.sums.shape[::-1], "u4")
        label[:] = self._scored
        nothing = np.zeros(len(itself), bool), np.zeros(0, "i4"), np.zeros(0, "u4")
        cuts = tree.feature.view("u4"), tree.threshold.astype(float)
        value = tree.sums.T.astype(float, order="C").ravel()
        return Trees(np.zeros(1, "u4"), children, *cuts, *nothing, votes, label.ravel(), value)
