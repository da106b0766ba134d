"""The sampling error of a score, from each row's influence on it, and intervals built on that."""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from bakeoff.data.dealing import renumber
from bakeoff.data.rows import Rows
from bakeoff.data.splits import parts
from bakeoff.scoring.metrics import weights

Z = 1.959964
"""The normal quantile of a 95% interval."""

TIME_BLOCKS = 20

UNSEEN_ERRORS = 1.0
"""Errors imagined beside those seen, so that a few lucky rows do not give a narrow interval."""


@dataclass(frozen=True)
class Sampling:
    """How the scored rows were drawn: singly, and perhaps in groups and in blocks of time."""

    rows: Rows
    clusterings: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, rows: Rows, seed: int) -> "Sampling":
        found = [] if rows.groups is None else [renumber(rows.groups)]
        if rows.times is not None:
            blocks = parts(Rows(rows.y, rows.classes, times=rows.times), TIME_BLOCKS, seed)
            # Two or three distinct times say too little about a variance, so they are subdivided.
            pieces = TIME_BLOCKS // (blocks.max() + 1) if blocks.max() < 4 else 1
            piece = np.random.default_rng(seed).integers(pieces, size=len(rows))
            found.append(renumber(blocks * pieces + piece))
        return cls(rows, tuple(codes for codes in found if codes.max() > 0))

    def variance(self, slopes: np.ndarray) -> float:
        """The variance of a score with these derivatives by the rows' weights.

        This is the infinitesimal jackknife, which resampling whole clusters approximates. Each
        clustering adds what it shows beyond independent rows (Cameron, Gelbach and Miller, 2011).
        """
        weight = weights(self.rows)
        influence = slopes * weight
        alone = _variance(influence, weight)
        clustered = (
            _variance(np.bincount(codes, influence), np.bincount(codes, weight))
            for codes in self.clusterings
        )
        return alone + sum(max(variance - alone, 0) for variance in clustered)

    def independent_rows(self, by_class: bool) -> float:
        """How many independent rows these are worth, going by how their labels cluster.

        A score that counts each class alike, `by_class`, rests mostly on the rarest.
        """
        y, weight = self.rows.y, weights(self.rows)
        totals, squares = np.bincount(y, weight), np.bincount(y, weight**2)
        count = totals.sum() ** 2 / squares.sum()
        if by_class:
            inverses = squares[totals > 0] / totals[totals > 0] ** 2
            count = len(inverses) ** 2 / inverses.sum() / 2
        excess = weight * ((y == totals.argmax()) - totals.max() / totals.sum())
        alone = (excess**2).sum()
        together = [(np.bincount(codes, excess) ** 2).sum() for codes in self.clusterings]
        return float(count * alone / max(alone, *together) if together and alone else count)


def student_factor(units: float) -> float:
    """Student's 97.5% quantile over the normal one (Abramowitz and Stegun, 26.7.5)."""
    freedom = max(units - 1, 1)
    return float(np.polyval([1.5895, 2.5558, 2.8225, 2.3723, Z], 1 / freedom)) / Z


def share_interval(value: float, variance: float, count: float) -> tuple[float, float]:
    """Wilson's interval for a score from 0 to 1, at the sample size that its variance implies.

    Near 0 and 1 the variance says little, and that size tends to `count`.
    """
    spread = max(value * (1 - value), 0)
    size = (spread + UNSEEN_ERRORS / count) / (variance + UNSEEN_ERRORS / count**2)
    pull = Z**2 / size
    reach = sqrt(pull * spread + pull**2 / 4)
    low, high = ((value + pull / 2 + side * reach) / (1 + pull) for side in (-1, 1))
    return max(min(low, value), 0.0), min(max(high, value), 1.0)


def loss_interval(value: float, variance: float, error: float) -> tuple[float, float]:
    """The score interval for a loss from 0 up whose variance grows in step with its mean.

    `error` is what one more badly predicted row would add to it.
    """
    pull = Z**2 * (variance + UNSEEN_ERRORS * error**2) / (value + UNSEEN_ERRORS * error)
    reach = sqrt(pull * value + pull**2 / 4)
    return max(min(value + pull / 2 - reach, value), 0.0), value + pull / 2 + reach


def _variance(influence: np.ndarray, weight: np.ndarray) -> float:
    """Of a sum over independent units, enlarged where they are few or a few outweigh the rest."""
    units = max(weight.sum() ** 2 / (weight**2).sum(), 2)
    return float((influence**2).sum() * units / (units - 1) * student_factor(units) ** 2)
