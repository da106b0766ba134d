"""A forest and a booster of the grower's trees."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from bakeoff import Watch
from bakeoff.plugins.classifiers._boosting import boost
from bakeoff.plugins.classifiers._flat_forest import FlatForest, flatten
from bakeoff.plugins.classifiers._forests import TIME_SHARE
from bakeoff.plugins.classifiers.quick_trees.boosting import Training
from bakeoff.plugins.classifiers.quick_trees.growing import Grower, Tree

DEEPEST = 200


class _Quick(ClassifierMixin, BaseEstimator):
    cuts: int
    focus: float
    random_state: int | None

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float32, reset=False)
        return FlatForest(self.flat_).predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def to_bytes(self) -> bytes:
        return self.flat_

    def _begin(self, X: Any, y: Any, weight: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows that have a weight, with their classes' numbers and that weight."""
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        weight = _check_sample_weight(weight, X, dtype=np.float32)
        rows = np.flatnonzero(weight)
        return X.take(rows, axis=0), y[rows], weight[rows] / weight[rows].mean()

    def _keep(self, trees: list[Tree], leaves: Any, bias: np.ndarray | None = None) -> None:
        left, feature, threshold = (np.concatenate([t[at] for t in trees]) for at in range(3))
        sizes, children = [len(tree.left) for tree in trees], np.column_stack([left, left + 1])
        children[left == 0] = -1
        self.flat_ = flatten(self.n_features_in_, sizes, children, feature, threshold, leaves, bias)


class QuickForest(_Quick):
    def __init__(
        self,
        n_estimators: int = 100,
        cuts: int = 16,
        focus: float = 0.0,
        min_samples_leaf: int = 1,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.cuts = cuts
        self.focus = focus
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        X, y, weight = self._begin(X, y, sample_weight)
        grower = Grower(X, self.cuts, self.focus, np.random.default_rng(self.random_state))
        counts = (y == np.arange(len(self.classes_))[:, None]) * weight
        limits = DEEPEST, 0.0, (self.min_samples_leaf - 1) + float(weight.min()) / 2
        rows, votes = np.arange(len(X)), []
        trees: list[Tree] = []
        while len(trees) < self.n_estimators:
            tree = grower.grow(rows, y, counts, weight, counts, limits)
            shares = (tree.sums / tree.sums.sum(axis=0)).T.ravel()
            votes.append((found := np.flatnonzero(shares > 0), shares[found], len(shares)))
            trees.append(tree._replace(sums=np.empty(0)))
            if watch and watch.used() >= TIME_SHARE:
                break
        self._keep(trees, _stacked(votes, len(counts)))
        return self


class QuickBoost(_Quick):
    def __init__(
        self,
        learning_rate: float = 0.1,
        max_depth: int = 6,
        cuts: int = 16,
        focus: float = 0.5,
        subsample: float = 0.5,
        reg_lambda: float = 1.0,
        n_estimators: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.cuts = cuts
        self.focus = focus
        self.subsample = subsample
        self.reg_lambda = reg_lambda
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        X, y, weight = self._begin(X, y, sample_weight)
        training = Training(self, X, y, weight, None if watch is None else watch.X)
        rounds = boost(training, watch, self.n_estimators, self.learning_rate)
        trees = training.trees[:rounds]
        steps = np.hstack([tree.sums for tree in trees]).T
        unscored = np.zeros((len(steps), len(self.classes_) - steps.shape[1]), np.float32)
        self._keep(trees, sparse.csr_array(np.hstack([unscored, steps])), training.bias)
        return self


def _stacked(votes: list[tuple[np.ndarray, np.ndarray, int]], classes: int) -> Any:
    """Leaves by classes, from each tree's filled cells, their values and its count of cells."""
    cells, shares, sizes = zip(*votes, strict=True)
    places = np.concatenate(
        [c + end for c, end in zip(cells, np.cumsum([0, *sizes]), strict=False)]
    )
    shape = sum(sizes) // classes, classes
    return sparse.csr_array((np.concatenate(shares), np.divmod(places, classes)), shape)
