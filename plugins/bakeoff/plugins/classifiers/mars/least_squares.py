"""Least squares on a basis that grows a column at a time, and its pruning by GCV."""

from math import inf

import numpy as np
from scipy.linalg import qr_delete
from scipy.linalg.lapack import dtrtri

DEPENDENT = 1e-9
"""A column is taken to lie in the basis if less than this share of its square lies outside."""

ROUNDING = 1e-9
"""Scores this close, relatively, are a tie, so that rounding errors do not choose the model."""


def first_best(scores: np.ndarray) -> int:
    """The first position that ties for the highest score."""
    best = scores.max()
    return int(np.argmax(scores >= best - ROUNDING * abs(best)))


def gcv(rss: float, terms: int, rows: float, penalty: float) -> float:
    """Generalised cross-validation. `terms` includes the intercept; two terms share a knot."""
    parameters = terms + penalty * (terms - 1) / 2
    return rss / rows / (1 - parameters / rows) ** 2 if parameters < rows else inf


class LeastSquares:
    """A QR factorisation of the basis, with the residuals of the responses (one to a row)."""

    def __init__(self, responses: np.ndarray, capacity: int) -> None:
        self.size = 0
        self.residuals = responses.copy()
        self._q = np.empty((capacity, responses.shape[1]))
        self._r = np.zeros((capacity, capacity))
        self._explained = np.zeros((capacity, len(responses)))

    @property
    def orthonormal(self) -> np.ndarray:
        """The basis so far, one vector to a row."""
        return self._q[: self.size]

    @property
    def rss(self) -> float:
        return float(np.vdot(self.residuals, self.residuals))

    def add(self, column: np.ndarray) -> bool:
        """Extend the basis, unless it spans this column already. Say whether it grew."""
        rest, along = column, np.zeros(self.size)
        for _ in range(2):  # One round of Gram-Schmidt loses orthogonality; two do not.
            overlap = self.orthonormal @ rest
            rest, along = rest - overlap @ self.orthonormal, along + overlap
        if not rest @ rest > DEPENDENT * (column @ column):
            return False
        new, length = self.size, np.linalg.norm(rest)
        self._q[new] = rest / length
        self._r[: new + 1, new] = [*along, length]
        self._explained[new] = self.residuals @ self._q[new]
        self.residuals -= np.outer(self._explained[new], self._q[new])
        self.size += 1
        return True

    def eliminate(self) -> list[tuple[list[int], float]]:
        """Friedman's backward pass: drop the least useful column until only the first is left.

        Gives the columns and residual sum of squares of each size of model, from the smallest.
        """
        kept, rss = list(range(self.size)), self.rss
        r, explained = self._r[: self.size, : self.size], self._explained[: self.size]
        r = r / np.linalg.norm(r, axis=0)
        models = [(kept.copy(), rss)]
        while len(kept) > 1:
            inverse, _ = dtrtri(r)
            losses = np.square(inverse @ explained).sum(axis=1) / np.square(inverse).sum(axis=1)
            weakest = 1 + first_best(-losses[1:])
            rotation, r = qr_delete(np.eye(len(kept)), r, weakest, which="col")
            r, explained = r[:-1], (rotation.T @ explained)[:-1]
            del kept[weakest]
            rss += float(losses[weakest])
            models.append((kept.copy(), rss))
        return models[::-1]
