"""A Gaussian for each class."""

from typing import Any, Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bakeoff.plugins.classifiers.qda.fitted import FittedDiscriminant


class RegularizedDiscriminant(FittedDiscriminant, ClassifierMixin, BaseEstimator):
    """Each class's covariance is drawn towards the pooled one by `pooling`, and then towards a
    sphere by `shrinkage`. Unlike scikit-learn's QDA, it takes a class of one row."""

    stored_as = FittedDiscriminant

    def __init__(self, pooling: float = 0.0, shrinkage: float = 1e-4) -> None:
        self.pooling = pooling
        self.shrinkage = shrinkage

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, y, counts = np.unique(y, return_inverse=True, return_counts=True)
        by_class = [X[y == code] for code in range(len(counts))]
        self.means_ = np.array([rows.mean(axis=0) for rows in by_class])
        centred = [rows - mean for rows, mean in zip(by_class, self.means_, strict=True)]
        scatters = [rows.T @ rows for rows in centred]
        pooled, identity = sum(scatters) / max(len(X) - len(counts), 1), np.eye(X.shape[1])
        sphere = identity * max(np.trace(pooled) / len(identity), 1e-9)
        whiteners = []
        for scatter, count in zip(scatters, counts, strict=True):
            own = scatter / (count - 1) if count > 1 else pooled
            covariance = (1 - self.pooling) * own + self.pooling * pooled
            shrinkage = max(self.shrinkage, 1e-9)
            factor = cholesky((1 - shrinkage) * covariance + shrinkage * sphere, lower=True)
            whiteners.append(solve_triangular(factor, identity, lower=True).T)
        self.whiteners_ = np.array(whiteners, dtype=np.float32)
        log_determinants = np.log(self.whiteners_.diagonal(axis1=1, axis2=2)).sum(axis=1)
        self.offsets_ = np.log(counts / len(X)) + log_determinants
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return super().predict_proba(validate_data(self, X, dtype=np.float64, reset=False))
