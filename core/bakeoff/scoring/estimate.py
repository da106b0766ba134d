"""The headline score, with its 95% interval and the baseline that it has to beat."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from math import isfinite, isnan, log, nan, sqrt
from typing import Any

import numpy as np

from bakeoff.data.rows import Rows
from bakeoff.data.splits import parts as split_into_parts
from bakeoff.scoring.interval import Sampling, Z, loss_interval, share_interval, student_factor
from bakeoff.scoring.metrics import measure
from bakeoff.scoring.objective import Objective

WIDENING = 1.15
"""Folds share training rows, so their errors are correlated and a plain interval is too narrow
(Bates, Hastie and Tibshirani, 2023)."""

JACKKNIFE_PARTS = 10, 50
"""The fewest and the most. An interval's width wavers by a quarter with 10, and a tenth with 50."""
JACKKNIFE_ROWS = 5_000
JACKKNIFE_WORK = 300_000
"""Parts times rows times classes, past which there are fewer parts."""

Guesses = tuple[np.ndarray, np.ndarray]
"""Probabilities and predicted classes."""


@dataclass(frozen=True)
class Estimate:
    metric: str
    value: float
    low: float
    high: float
    baseline: float
    """The score of ZeroR, which gives every row the same answer."""
    beats_baseline: bool
    """Whether the model is better than that by more than chance explains."""

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        if isnan(self.value):
            return f"{self.metric} is undefined on the scored rows"
        digits = 4 if self.high - self.low < 0.02 else 3
        value, low, high, baseline = (
            f"{number:.{digits}f}" for number in (self.value, self.low, self.high, self.baseline)
        )
        text = f"{self.metric} {value} (95% interval {low} to {high}; baseline {baseline})"
        return text if self.beats_baseline else f"{text}, not clearly better than the baseline"

    def to_json(self) -> dict[str, Any]:
        """JSON has no NaN, so an undefined number is None."""
        return {
            key: None if isinstance(value, float) and not isfinite(value) else value
            for key, value in asdict(self).items()
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Estimate":
        names = [field.name for field in fields(cls)]
        values: list[Any] = [nan if saved[name] is None else saved[name] for name in names]
        return cls(*values)


def cross_decide(
    objective: Objective, rows: Rows, probabilities: np.ndarray, parts: np.ndarray
) -> np.ndarray:
    """Each row's predicted class, by a rule that was tuned without the rows of its part."""
    predicted = np.empty(len(rows), np.intp)
    for part in np.unique(parts):
        inside = parts == part
        others = np.flatnonzero(~inside)
        decision = objective.decide(rows.take(others), probabilities[others])
        predicted[inside] = decision.apply(probabilities[inside])
    return predicted


def estimate(
    objective: Objective,
    rows: Rows,
    probabilities: np.ndarray,
    predicted: np.ndarray,
    prior: np.ndarray,
    seed: int,
) -> Estimate:
    """Score predictions for rows that informed none of them. `prior` is ZeroR's probabilities."""
    if not len(rows) or not np.isfinite(probabilities).all():
        return Estimate(objective.name, nan, nan, nan, nan, False)
    # F1 is 0 if no row is called positive, which noise would beat; so there ZeroR calls them all.
    calls_all = objective.name == "f1" and objective.positive is not None
    answer = np.full(len(rows), objective.positive if calls_all else np.argmax(prior))
    model, zeror = (probabilities, predicted), (np.broadcast_to(prior, probabilities.shape), answer)
    sampling = Sampling.of(rows, seed)
    if objective.scorer:
        return _by_jackknife(objective, sampling, model, zeror, seed)
    return _by_slopes(objective.name, objective.positive, sampling, model, zeror)


def _by_slopes(
    metric: str, positive: int | None, sampling: Sampling, model: Guesses, zeror: Guesses
) -> Estimate:
    rows = sampling.rows
    ours = measure(metric, rows, *model, positive)
    if isnan(ours.value):
        return Estimate(metric, nan, nan, nan, nan, False)
    slopes = ours.slopes()
    baseline, baseline_slopes = _baseline(metric, positive, rows, zeror)
    per_row = metric in ("log_loss", "accuracy")
    variance = sampling.variance(slopes) * WIDENING**2
    count = sampling.independent_rows(by_class=not per_row) / WIDENING**2
    if metric == "log_loss":
        low, high = loss_interval(ours.value, variance, 2 * log(rows.classes) / count)
    elif metric == "mcc":
        ends = share_interval((ours.value + 1) / 2, variance / 4, 2 * count)
        low, high = min(2 * ends[0] - 1, ours.value), max(2 * ends[1] - 1, ours.value)
    else:
        # A misplaced row costs the AUC about half of what a wrong one costs balanced accuracy.
        low, high = share_interval(ours.value, variance, count * (2 if metric == "roc_auc" else 1))
    gain = baseline - ours.value if metric == "log_loss" else ours.value - baseline
    margin = Z * WIDENING * sqrt(sampling.variance(slopes - baseline_slopes))
    beats = gain > margin + 1e-9 and (per_row or low > baseline)
    if beats and metric == "f1" and positive is None:
        # Random guesses have a higher macro F1 than any one answer, so that alone proves nothing.
        beats = _by_slopes("mcc", positive, sampling, model, zeror).beats_baseline
    return Estimate(metric, ours.value, low, high, baseline, bool(beats))


def _baseline(
    metric: str, positive: int | None, rows: Rows, zeror: Guesses
) -> tuple[float, np.ndarray | float]:
    """ZeroR's score and its slopes. Those that are the same on any rows are not computed."""
    if metric == "roc_auc":
        return 0.5, 0.0
    if metric == "average_precision" and positive is None:
        return 1 / np.count_nonzero(np.bincount(rows.y)), 0.0
    measured = measure(metric, rows, *zeror, positive)
    return measured.value, measured.slopes()


def _by_jackknife(
    objective: Objective, sampling: Sampling, model: Guesses, zeror: Guesses, seed: int
) -> Estimate:
    """For a scorer, which has no known derivative: leave out each part of the rows in turn."""
    rows = sampling.rows

    def score(guesses: Guesses, among: np.ndarray) -> float:
        return objective.score(rows.take(among), guesses[0][among], guesses[1][among])

    value, baseline = objective.score(rows, *model), objective.score(rows, *zeror)
    if not isfinite(value):
        return Estimate(objective.name, value, nan, nan, baseline, False)
    part = _jackknife_parts(sampling, seed)
    sample = np.flatnonzero(part >= 0)
    rests = [sample[part[sample] != index] for index in np.unique(part[sample])]
    ours, theirs = (np.array([score(side, rest) for rest in rests]) for side in (model, zeror))
    scale = WIDENING**2 * len(sample) / len(rows)
    variance = _jackknife_variance(ours) * scale
    perfect = objective.score(rows, np.eye(rows.classes)[rows.y], rows.y)
    if perfect >= value and perfect > baseline:
        error = 2 * (perfect - baseline) / sampling.independent_rows(by_class=True)
        least, most = loss_interval(perfect - value, variance, error)
        low, high = perfect - most, max(perfect - least, value)
    else:
        low, high = value - Z * sqrt(variance), value + Z * sqrt(variance)
    beats = value - baseline > Z * sqrt(_jackknife_variance(ours - theirs) * scale) + 1e-9
    return Estimate(objective.name, value, low, high, baseline, bool(beats))


def _jackknife_parts(sampling: Sampling, seed: int) -> np.ndarray:
    """Each row's part, or -1 if a large table leaves it out. Clusters stay whole."""
    rows = sampling.rows
    clusters = min(sampling.clusterings, key=np.max, default=None)
    units = len(rows) if clusters is None else clusters.max() + 1
    counts, (fewest, most) = np.bincount(rows.y), JACKKNIFE_PARTS
    # The sample keeps some rows of the rarest class, and enough clusters.
    wanted = max(JACKKNIFE_ROWS / len(rows), 100 / counts[counts > 0].min(), fewest / units)
    share = min(wanted, 1)
    kept = int(np.clip(JACKKNIFE_WORK / (share * len(rows) * rows.classes), fewest, most))
    unlabelled = Rows(np.zeros(len(rows), np.int8), 1, groups=clusters)
    count = int(min(units, kept / share))
    part = split_into_parts(unlabelled, count, seed)
    return np.where(part < round(count * share), part, -1)


def _jackknife_variance(scores: np.ndarray) -> float:
    scores = scores[np.isfinite(scores)]
    if len(scores) < 2:
        return nan
    return float(scores.var() * (len(scores) - 1) * student_factor(len(scores)) ** 2)
