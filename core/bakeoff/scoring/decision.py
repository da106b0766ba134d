"""How probabilities become a predicted class, and the tuning of that rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from bakeoff.data.dealing import renumber, sample_each_class
from bakeoff.data.rows import Rows
from bakeoff.errors import InputError
from bakeoff.scoring.metrics import from_tally, tally, weights

TUNED = ("f1", "mcc", "balanced_accuracy")
"""The metrics for which the likeliest class is not the best prediction."""

CANDIDATES_PER_CLASS = 96
RESAMPLES = 40
RECALL_MARGIN = 1.28
"""Standard errors to the safe side: a minimum recall then holds about 9 times in 10."""

POWERS = np.linspace(0, 1.25, 6)
"""With many classes, each probability is divided by its class's share to one of these powers."""
REWEIGHTING_CELLS = 1_000_000

Merit = Callable[[np.ndarray], np.ndarray]
"""Rates an array of tallies whose classes are negative and positive. Higher is better."""


@dataclass(frozen=True)
class Decision:
    """By default, the likeliest class."""

    positive: int | None = None
    threshold: float | None = None
    """With two classes, `positive` is predicted from this probability up."""
    scales: tuple[float, ...] | None = None
    """With many classes, what each probability is multiplied by before the largest is taken."""

    def apply(self, probabilities: np.ndarray, threshold: float | None = None) -> np.ndarray:
        """The class code of each row. A `threshold` replaces the rule's own."""
        if threshold is None:
            threshold = self.threshold
        elif self.positive is None:
            raise InputError(f"A threshold needs two classes; there are {probabilities.shape[1]}.")
        elif not 0 <= threshold <= 1:
            raise InputError(f"A threshold is a probability from 0 to 1, not {threshold}.")
        if self.scales is not None:
            return (probabilities * self.scales).argmax(axis=1)
        # At one half, a tie goes to the first class, as it does in scikit-learn.
        if self.positive is None or threshold is None or threshold == 0.5:
            return probabilities.argmax(axis=1)
        called = probabilities[:, self.positive] >= np.float64(threshold)
        return np.where(called, self.positive, 1 - self.positive)

    def to_json(self) -> dict[str, Any]:
        scales = None if self.scales is None else list(self.scales)
        return {"positive": self.positive, "threshold": self.threshold, "scales": scales}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Decision":
        scales = saved.get("scales")
        return cls(saved["positive"], saved["threshold"], tuple(scales) if scales else None)


def tune_decision(
    metric: str | None,
    rows: Rows,
    probabilities: np.ndarray,
    positive: int | None,
    cost: tuple[float, float] | None = None,
    min_recall: float | None = None,
) -> Decision:
    """The best rule for these out-of-fold probabilities.

    `cost`, of a false negative and of a false positive, takes the place of the metric.
    `min_recall` then lowers the threshold, if that is needed to reach it.
    """
    varied = len(rows) > 0 and np.ptp(rows.y) > 0
    tuned = metric if varied and metric in TUNED else None
    if positive is None:
        return Decision(scales=_class_scales(tuned, rows, probabilities) if tuned else None)
    scores, actual = probabilities[:, positive].astype(np.float64), rows.y == positive
    threshold = 0.5
    if cost is not None:
        threshold = cost[1] / sum(cost)
        if varied:
            merit = partial(_savings, cost)
            threshold = _best_threshold(merit, scores, actual, weights(rows), threshold)
    elif tuned:
        merit = partial(from_tally, tuned, positive=1)
        threshold = _best_threshold(merit, scores, actual, weights(rows))
    if min_recall is not None and actual.any():
        positives = rows.take(np.flatnonzero(actual))
        threshold = min(threshold, _recall_threshold(min_recall, positives, scores[actual]))
    return Decision(positive, float(threshold))


def _savings(cost: tuple[float, float], tallies: np.ndarray) -> np.ndarray:
    return cost[0] * tallies[..., 0, 1] + cost[1] * tallies[..., 0, 0]


def _best_threshold(
    merit: Merit,
    scores: np.ndarray,
    actual: np.ndarray,
    weight: np.ndarray,
    ideal: float | None = None,
) -> float:
    """The threshold that is ideal if the probabilities are right, as far as the labels allow.

    The labels' own best threshold is noisy. So it is found in each of many resamples, and the
    ideal one gives way to their trimmed mean only if it lies outside the range of most of them.
    """
    below, above = _gaps(scores, actual)
    candidates = (below + above) / 2
    bins = np.searchsorted(above, scores, side="right") - 1

    def by_bin(positive_share: np.ndarray) -> np.ndarray:
        shares = (1 - positive_share, positive_share)
        return np.column_stack([np.bincount(bins, weight * share) for share in shares])

    if ideal is None:
        ideal = candidates[merit(_tallies(by_bin(scores))).argmax()]
    # Rubin's Bayesian bootstrap: the weight of n resampled rows has a gamma distribution.
    sizes = np.bincount(2 * bins + actual, minlength=2 * len(above)).reshape(-1, 2)
    draws = np.random.default_rng(0).standard_gamma(sizes, (RESAMPLES, *sizes.shape))
    resampled = draws * by_bin(actual.astype(np.float64)) / np.maximum(sizes, 1)
    best = np.sort(merit(_tallies(resampled)).argmax(axis=-1))
    lowest, highest = best[RESAMPLES // 8], best[-1 - RESAMPLES // 8]
    # Predicting no positives is not a candidate, so the top candidate sets no upper limit.
    if ideal > below[lowest] and (ideal <= above[highest] or highest == len(above) - 1):
        return ideal
    return candidates[best[RESAMPLES // 4 : -RESAMPLES // 4]].mean()


def _gaps(scores: np.ndarray, actual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores spread over both classes, from the lowest up, each with the next score below it."""
    picks = []
    for side in (np.sort(scores[actual]), np.sort(scores[~actual])):
        picks.append(side[np.linspace(0, len(side) - 1, CANDIDATES_PER_CLASS).astype(int)])
    above = np.unique(np.concatenate(picks))
    ordered = np.concatenate([[0], np.sort(scores)])
    return ordered[np.searchsorted(ordered[1:], above)], above


def _tallies(counts: np.ndarray) -> np.ndarray:
    """From the negative and positive weight in each bin, the tally of a threshold below each."""
    over = np.flip(np.cumsum(np.flip(counts, -2), -2), -2)
    actual = np.broadcast_to(over[..., :1, :], over.shape)
    under = actual - over
    hits = np.stack([under[..., 0], over[..., 1]], -1)
    called = np.stack([under[..., 0] + under[..., 1], over[..., 0] + over[..., 1]], -1)
    return np.stack([hits, actual, called], -2)


def _recall_threshold(recall: float, positives: Rows, scores: np.ndarray) -> float:
    """A threshold that misses fewer of these positives than is allowed, by a sampling error."""
    order = np.argsort(scores)
    share = weights(positives)[order] / weights(positives).sum()
    missed = np.cumsum(share)
    variance = recall * (1 - recall) * (share**2).sum()
    if positives.groups is not None:
        excess = share * ((missed <= 1 - recall) - (1 - recall))
        by_group = np.bincount(renumber(positives.groups)[order], excess)
        variance = max(variance, (by_group**2).sum())
    allowed = 1 - recall - RECALL_MARGIN * np.sqrt(variance)
    count = np.searchsorted(missed - share / 2, allowed, side="right")
    # With too few positives to spare one, even the lowest of them is too high a threshold.
    return float(scores[order[count - 1]] if count else scores[order[0]] / 2)


def _class_scales(metric: str, rows: Rows, probabilities: np.ndarray) -> tuple[float, ...]:
    """Favour rare classes by one tuned power; a scale tuned for each class would fit noise."""
    prior = rows.prior()
    if probabilities.size > REWEIGHTING_CELLS:
        chosen, rows = _thin(rows, max(REWEIGHTING_CELLS // rows.classes**2, 20))
        probabilities = probabilities[chosen]
    # A class that these rows happen to lack is not as rare as they suggest.
    shares = np.maximum(prior, np.average(probabilities, axis=0, weights=rows.weight))
    options = (shares.max() / shares) ** POWERS[:, None]
    tallies = np.array([tally(rows, (probabilities * scales).argmax(1)) for scales in options])
    merits = from_tally(metric, tallies, None)
    smoothed = np.convolve(np.pad(merits, 1, mode="edge"), [0.2, 0.6, 0.2], mode="valid")
    return tuple(options[smoothed.argmax()].tolist())


def _thin(rows: Rows, per_class: int) -> tuple[np.ndarray, Rows]:
    """At most `per_class` rows of each class, weighted to stand for all of it."""
    counts = np.bincount(rows.y)
    chosen = sample_each_class(rows.y, per_class, np.random.default_rng(0))
    y = rows.y[chosen]
    return chosen, Rows(
        y, rows.classes, weights(rows)[chosen] * np.maximum(counts / per_class, 1)[y]
    )
