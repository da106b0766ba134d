"""Kernel ridge classification that stays linear in the rows."""

from typing import Any, Self

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

BATCH_ROWS = 64


class KernelRidgeClassifier(ClassifierMixin, BaseEstimator):
    """`gamma` is relative to the mean distance between training rows.

    Each of `adaptations` refits after stretching space along the fitted function's gradients
    (the average gradient outer product of Radhakrishnan et al., 2024). Beyond `cell_rows` rows,
    space is cut into cells, each solved exactly on the `cell_rows` rows nearest to its centre.
    """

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
        self.rows_ = _stretched(X, self.stretch_)
        self.centres_, self.cells_ = _cells(self.rows_, self.cell_rows, random)
        self.dual_ = np.array([self._solve(self.rows_[c], targets[c]) for c in self.cells_])
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        X = _stretched(X - self.mean_, self.stretch_)
        nearest = _squared_distances(X, self.centres_.astype(float)).argmin(axis=1)
        left, scores = _left(X), np.empty((len(X), len(self.intercept_)))
        for cell in np.unique(nearest):
            inside, known = np.flatnonzero(nearest == cell), self.rows_[self.cells_[cell]]
            right, dual = _right(known.astype(float)), self.dual_[cell].astype(float)
            for rows in np.array_split(inside, 1 + len(inside) // BATCH_ROWS):
                # Sums in float32 would depend a little on the batch. The rest is far quicker in it.
                squared = (left[rows] @ right).astype(np.float32)
                scores[rows] = self._kernel(np.abs(squared, out=squared)) @ dual
        scores += self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]

    def _kernel(self, squared: np.ndarray) -> np.ndarray:
        """Works in place."""
        if self.kernel == "laplace":
            # Near zero, a bare root would magnify the distances' rounding errors.
            np.sqrt(np.add(squared, 1e-5, out=squared), out=squared)
        squared *= -self.gamma
        # Far smaller values would be denormal numbers in the factorisation, which are slow.
        return np.exp(np.maximum(squared, -20, out=squared), out=squared)

    def _solve(self, X: np.ndarray, targets: np.ndarray) -> np.ndarray:
        ridge = self.alpha
        while True:
            gram = self._kernel(_squared_distances(X, X))
            gram.flat[:: len(X) + 1] += ridge
            try:
                factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
                return cho_solve(factor, targets, check_finite=False)
            except LinAlgError:
                if ridge > len(X):
                    raise
                ridge = max(10 * ridge, 1e-4)

    def _adapted(self, X: np.ndarray, targets: np.ndarray) -> np.ndarray:
        known = _stretched(X, self.stretch_)
        dual, probes = self._solve(known, targets), known[:400]
        squared = _squared_distances(probes, known)
        slopes = self._kernel(squared.copy())
        if self.kernel == "laplace":
            slopes *= (squared > 1e-4) / np.sqrt(squared + 1e-5)
        outer = np.zeros((X.shape[1], X.shape[1]))
        for weights in dual.T:
            pull = slopes @ (known * weights[:, None]) - probes * (slopes @ weights)[:, None]
            gradients = _stretched(pull, self.stretch_.T)
            outer += gradients.T @ gradients
        if not outer.any():
            return self.stretch_
        values, axes = np.linalg.eigh(outer / np.trace(outer))
        return (axes * np.maximum(values, 1e-9) ** 0.25).astype(np.float32)

    @staticmethod
    def _normalised(stretch: np.ndarray, X: np.ndarray) -> np.ndarray:
        """Scale a stretch so that the mean squared distance between rows is 1."""
        spread = 2 * _stretched(X, stretch).var(axis=0).sum()
        return stretch / np.sqrt(spread) if spread > 0 else stretch


def _stretched(X: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    return X * stretch if stretch.ndim == 1 else X @ stretch


def _squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """As one matrix product, with the squared lengths as two more columns."""
    squared = _left(A) @ _right(B)
    return np.maximum(squared, 0, out=squared)


def _left(A: np.ndarray) -> np.ndarray:
    return np.column_stack([-2 * A, np.square(A).sum(axis=1), np.ones(len(A), A.dtype)])


def _right(B: np.ndarray) -> np.ndarray:
    return np.vstack([B.T, np.ones(len(B), B.dtype), np.square(B).sum(axis=1)])


def _cells(X: np.ndarray, size: int, random: Any) -> tuple[np.ndarray, np.ndarray]:
    """Centres by k-means, and each cell's rows: its own first, then the nearest others."""
    if len(X) <= size:
        return X[:1], np.arange(len(X), dtype=np.int32)[None]
    centres = X[random.permutation(len(X))[: -(-2 * len(X) // size)]]
    for _ in range(5):
        owner = _squared_distances(X, centres).argmin(axis=1)
        centres = np.array([X[owner == cell].mean(axis=0) for cell in np.unique(owner)])
    squared = _squared_distances(centres, X)
    beyond_own = squared - squared.min(axis=0) + 1e-3 * squared
    return centres, np.argpartition(beyond_own, size, axis=1)[:, :size].astype(np.int32)
