"""What a saved kernel model needs to predict."""

from typing import Any

import numpy as np

from bakeoff.model.plain import Plain

BATCH_ROWS = 64


class FittedKernel(Plain):
    kernel: str
    gamma: float
    classes_: np.ndarray
    mean_: np.ndarray
    stretch_: np.ndarray
    rows_: np.ndarray
    centres_: np.ndarray
    cells_: np.ndarray
    dual_: np.ndarray
    intercept_: np.ndarray

    def decision_function(self, X: Any) -> np.ndarray:
        X = stretched(X - self.mean_, self.stretch_)
        nearest = squared_distances(X, self.centres_.astype(float)).argmin(axis=1)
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


def stretched(X: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    return X * stretch if stretch.ndim == 1 else X @ stretch


def squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """As one matrix product, with the squared lengths as two more columns."""
    squared = _left(A) @ _right(B)
    return np.maximum(squared, 0, out=squared)


def _left(A: np.ndarray) -> np.ndarray:
    return np.column_stack([-2 * A, np.square(A).sum(axis=1), np.ones(len(A), A.dtype)])


def _right(B: np.ndarray) -> np.ndarray:
    return np.vstack([B.T, np.ones(len(B), B.dtype), np.square(B).sum(axis=1)])
