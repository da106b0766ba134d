"""A kernel machine whose time grows in step with the rows (Williams and Seeger, 2001)."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone


class ApproximateSVC(ClassifierMixin, BaseEstimator):
    """A linear machine on a kernel's features. Unlike a pipeline's, its `fit` takes weights."""

    def __init__(self, features: Any, linear: Any) -> None:
        self.features = features
        self.linear = linear

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.features_ = clone(self.features)
        self.linear_ = clone(self.linear).fit(self.features_.fit_transform(X), y, sample_weight)
        self.classes_ = self.linear_.classes_
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return self.linear_.decision_function(self.features_.transform(X))

    def predict(self, X: Any) -> np.ndarray:
        return self.linear_.predict(self.features_.transform(X))
