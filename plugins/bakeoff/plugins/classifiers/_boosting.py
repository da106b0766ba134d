"""The early-stopping loop of LightGBM and XGBoost."""

from typing import Protocol

import numpy as np

from bakeoff import Watch

REPORT_EVERY = 4
TIME_SHARE = 0.94
"""The rest of a fit's time goes to saving, which takes time in step with the rounds."""
LEAST_PROGRESS = 8
"""Rounds times the learning rate."""
FASTEST_RATE = 0.3
MOST_PROGRESS = 150


class Training(Protocol):
    def add_round(self, number: int) -> bool:
        """Returns True if no further split is possible."""

    def validate(self) -> np.ndarray:
        """The engine's current output for the watched rows."""

    def set_rate(self, learning_rate: float) -> None: ...


def boost(training: Training, watch: Watch | None, rounds: int | None, learning_rate: float) -> int:
    """Boost until the rounds, the time or the patience run out. Returns the rounds to keep."""
    if rounds is None:
        rounds = 100 if watch is None or watch.X is None else int(MOST_PROGRESS / learning_rate)
    best, before = 0, watch.used() if watch else 0.0
    for done in range(1, rounds + 1):
        stuck = training.add_round(done - 1)
        used = watch.used() if watch else 0.0
        last = stuck or done == rounds or used >= TIME_SHARE
        due = last or done % REPORT_EVERY == 0
        if (
            watch is None
            or watch.X is None
            or due
            and watch.report(as_probabilities(training.validate()))
        ):
            best = done
        if last or done - best > max(1.5 / learning_rate, 0.2 * best, 3 * REPORT_EVERY):
            break
        if done == REPORT_EVERY - 1 and used > before:
            # With time for only a few rounds, larger steps get further.
            affordable = done * (TIME_SHARE - before) / (used - before)
            if (hurried := min(LEAST_PROGRESS / affordable, FASTEST_RATE)) > learning_rate:
                training.set_rate(learning_rate := hurried)
    return best or done


def as_probabilities(output: np.ndarray) -> np.ndarray:
    """For two classes, a booster gives only the second's probability."""
    return np.column_stack([1 - output, output]) if output.ndim == 1 else output
