"""Early stopping that leaves the out-of-fold predictions honest."""

import time
from typing import Any

import numpy as np

LEAST_GAIN = 5e-4
"""A round is better only if its loss is lower by this share, so that no fit creeps on."""
LEAST_POWER = 0.5
POWER_PENALTY = 10.0
"""In rows' worth of loss. It keeps a small fold from choosing a temperature of its own."""


class Timer:
    """A `Watch` with no validation rows: it only keeps the time."""

    X: Any = None

    def __init__(self, seconds: float | None) -> None:
        self._started = time.perf_counter()
        self._seconds = seconds
        self.rounds: int | None = None
        """The number of the best report."""

    def report(self, probabilities: Any) -> bool:
        return True

    def used(self) -> float:
        if self._seconds is None:
            return 0.0
        return (time.perf_counter() - self._started) / max(self._seconds, 1e-3)


class Replay(Timer):
    """Ends a fit after as many reports as an earlier one needed, so that no row is held out."""

    def __init__(self, seconds: float | None, X: Any, rounds: int) -> None:
        super().__init__(seconds)
        self.X, self.rounds = X, 0
        self._wanted = rounds

    def report(self, probabilities: Any) -> bool:
        self.rounds = (self.rounds or 0) + 1
        return True

    def used(self) -> float:
        return max(super().used(), (self.rounds or 0) / self._wanted)


class CrossStop(Timer):
    """Picks the round with the lowest validation loss.

    That round's predictions flatter the rows that picked it. So the rows are cut into parts, and
    `honest` holds each part's predictions from the round that the other parts would have picked.

    A model goes on learning after it turns overconfident. If it will be calibrated afterwards,
    it is `tempered`: each round is judged at the temperature that suits it.
    """

    def __init__(
        self,
        seconds: float | None,
        X: Any,
        y: np.ndarray,
        weight: np.ndarray,
        parts: np.ndarray,
        tempered: bool = False,
    ) -> None:
        super().__init__(seconds)
        self.X = X
        self.best: np.ndarray | None = None
        self.honest = np.empty(0)
        self._cells = y, np.arange(len(y))
        self._power, self._least_power = 1.0, LEAST_POWER if tempered else 1.0
        self._weight, self._parts = weight, parts
        self._lowest = np.inf
        self._lowest_elsewhere = np.full(parts.max() + 1, np.inf)
        self._reports = 0

    def report(self, probabilities: Any) -> bool:
        probabilities = np.array(probabilities, dtype=np.float32)
        logs = np.log(np.maximum(probabilities.T, 1e-12, order="C"))
        by_part = self._losses(logs, self._power)
        if (softer := self._power * 0.95) >= self._least_power:
            softened = self._losses(logs, softer)
            if softened.sum() < by_part.sum():
                by_part, self._power = softened, softer
        total = by_part.sum()
        self._reports += 1
        margin = LEAST_GAIN * (total + 0.1 * len(self._parts))
        better = total - by_part + margin < self._lowest_elsewhere
        if better.all():
            self.honest = probabilities.copy()
        elif better.any():
            rows = better[self._parts]
            self.honest[rows] = probabilities[rows]
        self._lowest_elsewhere[better] = total - by_part[better]
        if not total + margin < self._lowest:
            return False
        self._lowest, self.best, self.rounds = total, probabilities, self._reports
        return True

    def _losses(self, logs: np.ndarray, power: float) -> np.ndarray:
        """Each part's loss, with the probabilities raised to this power."""
        losses = np.log(np.exp(power * logs).sum(axis=0)) - power * logs[self._cells]
        by_part = np.bincount(self._parts, losses * self._weight)
        return by_part + POWER_PENALTY * (1 - power) ** 2 / len(by_part)
