"""scikit-learn's AdaBoost, able to stop at a deadline."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier

from bakeoff.plugins.classifiers._tree_sum import TreeSum


class AdaBoost(AdaBoostClassifier):
    _time_is_up: Callable[[], bool] | None = None

    def fit_until(self, time_is_up: Callable[[], bool], X: Any, y: Any, weights: Any) -> None:
        """Like `fit`, but start no round after the first once `time_is_up()`."""
        self._time_is_up = time_is_up
        try:
            self.fit(X, y, sample_weight=weights)
        finally:
            del self._time_is_up

    def to_bytes(self) -> bytes:
        """The votes of the trees, scaled so that their softmax is `predict_proba`."""
        classes = self.n_classes_
        votes = (
            self.estimator_weights_ / self.estimator_weights_.sum() * classes / (classes - 1) ** 2
        )
        trees = [estimator.tree_ for estimator in self.estimators_]
        labels = [tree.value[:, 0].argmax(axis=1) for tree in trees]
        values = [np.full(tree.node_count, votes[index]) for index, tree in enumerate(trees)]
        return TreeSum.of(np.zeros(classes), trees, labels, values).to_bytes()

    def _boost(self, iboost: int, *arguments: Any) -> Any:
        if iboost and self._time_is_up and self._time_is_up():
            return None, None, None  # How a round tells `fit` to end without it.
        return super()._boost(iboost, *arguments)
