"""Kernel ridge classification that stays linear in the rows."""

from typing import Any, Self

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from bakeoff.plugins.classifiers.kernel_ridge.fitted import (
    FittedKernel,
    squared_distances,
    stretched,
)


class KernelRidgeClassifier(FittedKernel, ClassifierMixin, BaseEstimator):
    """`gamma` is relative to the mean distance between training rows.

    Each of `adaptations` refits after stretching space along the fitted function's gradients
    (the average gradient outer product of Radhakrishnan et al., 2024). Beyond `cell_rows` rows,
    space is cut into cells, each solved exactly on the `cell_rows` rows nearest to its centre.
    """

    stored_as = FittedKernel

    def __init__(
        self,
        kernel: str = "rbf",
        gamma: float = 1.0,
        alpha: float = 1.0,
        adaptations: int = 0,
        cell_rows: int = 2000,
        random_state: Any = None,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.alpha = alpha
        self.adaptations = adaptations
        self.cell_rows = cell_rows
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        if self.kernel not in ("rbf", "laplace"):
            raise ValueError(f"kernel is 'rbf' or 'laplace', not {self.kernel!r}")
        self.classes_, codes = np.unique(y, return_inverse=True)
        scored = [1] if len(self.classes_) == 2 else np.arange(len(self.classes_))
        targets = np.where(codes[:, None] == scored, 1, -1).astype(np.float32)
        self.mean_, self.intercept_ = X.mean(axis=0), targets.mean(axis=0)
        X, targets = (X - self.mean_).astype(np.float32), targets - self.intercept_
        random = check_random_state(self.random_state)

        self.stretch_ = self._normalised(np.ones(X.shape[1], np.float32), X)
        sample = random.permutation(len(X))[: self.cell_rows]
        for _ in range(self.adaptations):
            self.stretch_ = self._normalised(self._adapted(X[sample], targets[sample]), X)
        self.rows_ = stretched(X, self.stretch_)
        self.centres_, self.cells_ = _cells(self.rows_, self.cell_rows, random)
        self.dual_ = np.array([self._solve(self.rows_[c], targets[c]) for c in self.cells_])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return super().decision_function(validate_data(self, X, dtype=np.float64, reset=False))

    def _solve(self, X: np.ndarray, targets: np.ndarray) -> np.ndarray:
        ridge = self.alpha
        while True:
            gram = self._kernel(squared_distances(X, X))
            gram.flat[:: len(X) + 1] += ridge
            try:
                factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
                return cho_solve(factor, targets, check_finite=False)
            except LinAlgError:
                if ridge > len(X):
                    raise
                ridge = max(10 * ridge, 1e-4)

    def _adapted(self, X: np.ndarray, targets: np.ndarray) -> np.ndarray:
        known = stretched(X, self.stretch_)
        dual, probes = self._solve(known, targets), known[:400]
        squared = squared_distances(probes, known)
        slopes = self._kernel(squared.copy())
        if self.kernel == "laplace":
            slopes *= (squared > 1e-4) / np.sqrt(squared + 1e-5)
        outer = np.zeros((X.shape[1], X.shape[1]))
        for weights in dual.T:
            pull = slopes @ (known * weights[:, None]) - probes * (slopes @ weights)[:, None]
            gradients = stretched(pull, self.stretch_.T)
            outer += gradients.T @ gradients
        if not outer.any():
            return self.stretch_
        values, axes = np.linalg.eigh(outer / np.trace(outer))
        return (axes * np.maximum(values, 1e-9) ** 0.25).astype(np.float32)

    @staticmethod
    def _normalised(stretch: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Scale a stretch so that the mean squared distance between rows is 1."""
        spread = 2 * stretched(X, stretch).var(axis=0).sum()
        return stretch / np.sqrt(spread) if spread > 0 else stretch


def _cells(X: np.ndarray, size: int, random: Any) -> tuple[np.ndarray, np.ndarray]:
    """Centres by k-means, and each cell's rows: its own first, then the nearest others."""
    if len(X) <= size:
        return X[:1], np.arange(len(X), dtype=np.int32)[None]
    centres = X[random.permutation(len(X))[: -(-2 * len(X) // size)]]
    for _ in range(5):
        owner = squared_distances(X, centres).argmin(axis=1)
        centres = np.array([X[owner == cell].mean(axis=0) for cell in np.unique(owner)])
    squared = squared_distances(centres, X)
    beyond_own = squared - squared.min(axis=0) + 1e-3 * squared
    return centres, np.argpartition(beyond_own, size, axis=1)[:, :size].astype(np.int32)
