"""Log-linear pools, fitted by Newton's method. Calibration and blending are both such pools.

Arrays here are classes by rows, which makes NumPy's reductions over the classes fast.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bakeoff.data.rows import Rows

FLOOR = 1e-8
UNCALIBRATED = np.array([1.0, 0.0, 0.0])


@dataclass(frozen=True)
class Truth:
    """The labels that a pool is fitted to."""

    rows: Rows

    @cached_property
    def share(self) -> np.ndarray:
        weight = np.ones(len(self.rows)) if self.rows.weight is None else self.rows.weight
        return (weight / weight.sum()).astype(np.float32)

    @cached_property
    def _cells(self) -> np.ndarray:
        return self.rows.y.astype(np.intp) * len(self.rows) + np.arange(len(self.rows))

    def pick(self, values: np.ndarray) -> np.ndarray:
        """From (..., classes, rows), each row's value for its true class."""
        return values.reshape(*values.shape[:-2], -1).take(self._cells, axis=-1)

    def row_losses(self, probabilities: np.ndarray) -> np.ndarray:
        return -np.log(np.maximum(self.pick(probabilities), 1e-15))

    def loss(self, probabilities: np.ndarray) -> float:
        return float(self.row_losses(probabilities) @ self.share)


def pool(logits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The softmax of a weighted sum of (terms, classes, rows)."""
    mixed = weights.astype(logits.dtype) @ logits.reshape(len(logits), -1)
    mixed = mixed.reshape(logits.shape[1:])
    mixed -= mixed.max(axis=0)
    # The bound keeps float32 clear of denormal numbers, which are slow.
    np.exp(np.maximum(mixed, -30, out=mixed), out=mixed)
    return mixed / mixed.sum(axis=0)


def fit_pool(
    logits: np.ndarray,
    truth: Truth,
    centre: np.ndarray,
    penalty: np.ndarray | float,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """The weights with the least log loss, under a ridge penalty about `centre`.

    The last term is the log prior. Its weight is free, and no other is negative.
    """
    ridge = np.broadcast_to(penalty, centre.shape) / len(truth.rows)
    lowest = np.append(np.zeros(len(centre) - 1), -np.inf)
    observed = truth.pick(logits) @ truth.share

    def evaluate(weights: np.ndarray) -> tuple[float, np.ndarray]:
        probabilities = pool(logits, weights)
        return truth.loss(probabilities) + ridge @ (weights - centre) ** 2 / 2, probabilities

    weights = centre if start is None else start
    loss, probabilities = evaluate(weights)
    for _ in range(30):
        weighted = logits * probabilities
        means = weighted.sum(axis=1)
        weighted *= truth.share
        second = weighted.reshape(len(logits), -1) @ logits.reshape(len(logits), -1).T
        hessian = second - (means * truth.share) @ means.T + np.diag(ridge + 1e-5)
        gradient = means @ truth.share - observed + ridge * (weights - centre)
        step = _bounded_step(hessian, gradient, lowest - weights)
        if -gradient @ step < 1e-4 * loss:
            break
        for scale in (1, 0.4, 0.1, 0.02, 0.002):
            tried = evaluate(weights + scale * step)
            if tried[0] < loss:
                weights, (loss, probabilities) = weights + scale * step, tried
                break
        else:
            break
    return weights


def _bounded_step(hessian: np.ndarray, gradient: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """Newton's step, with each weight that would pass its bound held there (active set)."""
    held = (lowest >= 0) & (gradient > 0)
    for _ in range(10):
        step, free = np.where(held, lowest, 0.0), ~held
        pull = gradient + hessian @ step
        step[free] = -np.linalg.solve(hessian[np.ix_(free, free)], pull[free])
        wanted = np.where(held, gradient + hessian @ step > 0, step < lowest)
        if (wanted == held).all():
            break
        held = wanted
    return np.maximum(step, lowest)


def calibration_terms(probabilities: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """What a calibration pools. The logarithm's weight is an inverse temperature; the plain
    probability serves vote counts, whose zeros a logarithm takes too seriously."""
    terms = np.empty((3, *probabilities.shape), probabilities.dtype)
    np.log(probabilities + FLOOR, out=terms[0])
    terms[1] = probabilities
    terms[2] = np.log(prior)[:, None]
    return terms


def fit_calibration(terms: np.ndarray, truth: Truth, start: np.ndarray | None = None) -> np.ndarray:
    return fit_pool(terms, truth, UNCALIBRATED, np.array([0.02, 0.3, 0.3]), start)


def calibrate(probabilities: np.ndarray, calibration: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return pool(calibration_terms(probabilities, prior), calibration)
