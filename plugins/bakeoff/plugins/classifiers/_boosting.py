"""The early-stopping loop of LightGBM and XGBoost."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bakeoff import Watch

REPORT_EVERY = 4


def boost(
    add_round: Callable[[int], bool | None],
    validate: Callable[[], Any],
    watch: Watch | None,
    rounds: int,
    learning_rate: float,
) -> int:
    """Boost until the rounds, the time or the patience run out. Returns the rounds to keep.

    `add_round` returns True if no further split is possible.
    """
    best = 0
    for done in range(1, rounds + 1):
        # Saving takes time in step with the rounds.
        last = add_round(done - 1) or done == rounds or (watch is not None and watch.used() >= 0.95)
        due = last or done % REPORT_EVERY == 0
        if watch is None or watch.X is None or (due and watch.report(as_probabilities(validate()))):
            best = done
        if last or done - best > max(1.5 / learning_rate, 0.15 * best, 3 * REPORT_EVERY):
            break
    return best or done


def as_probabilities(output: np.ndarray) -> np.ndarray:
    """For two classes, a booster gives only the second's probability."""
    return np.column_stack([1 - output, output]) if output.ndim == 1 else output
