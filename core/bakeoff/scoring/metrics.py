"""The seven metrics, with row weights, for two classes and for many.

`positive` is the positive class of two, and None for many, where `f1`, `average_precision` and
`roc_auc` are means over the classes, each against the rest. A class with no scored row is left out
of a mean, except that `f1` counts it if it is predicted. Values agree with scikit-learn's.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import nan

import numpy as np

from bakeoff.data.rows import Rows

METRICS = ("log_loss", "accuracy", "balanced_accuracy", "roc_auc", "average_precision", "f1", "mcc")

FROM_PROBABILITIES = ("log_loss", "roc_auc", "average_precision")
"""The metrics that no decision threshold affects."""

SMALLEST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Measurement:
    value: float
    """NaN where the rows do not define it, as for the AUC of a single class."""
    slopes: Callable[[], np.ndarray]
    """Gives the derivative of the value by each row's weight, from which its variance follows."""


def measure(
    metric: str,
    rows: Rows,
    probabilities: np.ndarray,
    predicted: np.ndarray | None,
    positive: int | None,
) -> Measurement:
    """One of `METRICS`. If `predicted` is None, each row's likeliest class is predicted."""
    if metric == "log_loss":
        given = probabilities[np.arange(len(rows)), rows.y].astype(np.float64)
        return _mean(-np.log(np.clip(given, SMALLEST_PROBABILITY, 1)), rows)
    if metric in FROM_PROBABILITIES:
        area = _roc_auc if metric == "roc_auc" else _average_precision
        return _one_against_rest(area, rows, probabilities, positive)
    if predicted is None:
        predicted = probabilities.argmax(axis=1)
    if metric == "accuracy":
        return _mean(predicted == rows.y, rows)
    return _from_predictions(metric, rows, predicted, positive)


def confusion_matrix(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    """The weight of the rows of each true class (down) and predicted class (across)."""
    cells = rows.y.astype(np.intp) * rows.classes + predicted
    return np.bincount(cells, rows.weight, rows.classes**2).reshape(rows.classes, rows.classes)


def rates(rows: Rows, predicted: np.ndarray, positive: int) -> dict[str, float]:
    """Precision, recall and specificity for one class. A rate among no rows is 0."""
    actual, called = rows.y == positive, predicted == positive
    cells = np.bincount(2 * actual + called, rows.weight, 4)
    rejected, false_alarms, missed, found = cells
    return {
        "precision": float(_ratio(found, found + false_alarms)),
        "recall": float(_ratio(found, found + missed)),
        "specificity": float(_ratio(rejected, rejected + false_alarms)),
    }


def tally(rows: Rows, predicted: np.ndarray) -> np.ndarray:
    """For each class, the weight predicted rightly, the weight it has and the weight called it."""
    right = predicted == rows.y
    hits = right if rows.weight is None else right * rows.weight
    pairs = ((rows.y, hits), (rows.y, rows.weight), (predicted, rows.weight))
    return np.array([np.bincount(codes, weight, rows.classes) for codes, weight in pairs], float)


def from_tally(metric: str, tallies: np.ndarray, positive: int | None) -> np.ndarray:
    """`balanced_accuracy`, `f1` or `mcc`, of one `tally` or of an array of them at once."""
    hits, actual, called = np.moveaxis(tallies, -2, 0)
    if metric == "balanced_accuracy":
        return _ratio(_ratio(hits, actual).sum(-1), (actual > 0).sum(-1))
    if metric == "f1":
        each = _ratio(2 * hits, actual + called)
        if positive is not None:
            return each[..., positive]
        return _ratio(each.sum(-1), (actual + called > 0).sum(-1))
    covariance = hits.sum(-1) * actual.sum(-1) - (actual * called).sum(-1)
    spreads = [side.sum(-1) ** 2 - (side**2).sum(-1) for side in (actual, called)]
    return _ratio(covariance, np.sqrt(np.maximum(spreads[0] * spreads[1], 0)))


def weights(rows: Rows) -> np.ndarray:
    return np.ones(len(rows)) if rows.weight is None else rows.weight


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom > 0)


def _mean(values: np.ndarray, rows: Rows) -> Measurement:
    mean = float(np.average(values, weights=rows.weight))
    return Measurement(mean, lambda: (values - mean) / weights(rows).sum())


def _from_predictions(
    metric: str, rows: Rows, predicted: np.ndarray, positive: int | None
) -> Measurement:
    counts = tally(rows, predicted)
    value = float(from_tally(metric, counts, positive))

    def slopes() -> np.ndarray:
        steps = 1e-6 * np.maximum(counts, counts[counts > 0].min()).ravel()
        nudged = counts + np.diag(steps).reshape(-1, *counts.shape)
        gradient = (from_tally(metric, nudged, positive) - value) / steps
        by_hits, by_actual, by_called = gradient.reshape(counts.shape)
        return by_hits[rows.y] * (predicted == rows.y) + by_actual[rows.y] + by_called[predicted]

    return Measurement(value, slopes)


Area = tuple[float, np.ndarray, np.ndarray]
"""A curve's area, and its slope by the weight of a negative and of a positive at each score."""


def _one_against_rest(
    area: Callable[[np.ndarray, np.ndarray], Area],
    rows: Rows,
    probabilities: np.ndarray,
    positive: int | None,
) -> Measurement:
    present = np.flatnonzero(np.bincount(rows.y))
    if len(present) < 2:
        return Measurement(nan, lambda: np.zeros(len(rows)))
    labels = present if positive is None else [positive]
    total, slopes = 0.0, np.zeros(len(rows))
    for label in labels:
        actual = rows.y == label
        cells = 2 * _ranks(np.ascontiguousarray(probabilities[:, label]), actual) + actual
        counts = np.bincount(cells, rows.weight, (cells.max() | 1) + 1)
        value, by_negative, by_positive = area(counts[0::2], counts[1::2])
        total += value
        slopes += np.column_stack([by_negative, by_positive]).ravel()[cells]
    return Measurement(total / len(labels), lambda: slopes / len(labels))


def _ranks(scores: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Ranks that ties share. Rows below every positive need no sorting, and all get 0."""
    contested = np.flatnonzero(scores >= scores[actual].min())
    ranks = np.zeros(len(scores), np.intp)
    ranks[contested] = np.unique(scores[contested], return_inverse=True)[1] + 1
    return ranks


def _roc_auc(negatives: np.ndarray, positives: np.ndarray) -> Area:
    """The slopes are the placement values of DeLong et al. (1988)."""
    all_negatives, all_positives = negatives.sum(), positives.sum()
    beaten = (np.cumsum(negatives) - negatives / 2) / all_negatives
    beaten_by = 1 - (np.cumsum(positives) - positives / 2) / all_positives
    value = min(float((positives * beaten).sum() / all_positives), 1.0)
    return value, (beaten_by - value) / all_negatives, (beaten - value) / all_positives


def _average_precision(negatives: np.ndarray, positives: np.ndarray) -> Area:
    found = np.cumsum(positives[::-1])[::-1]
    called = found + np.cumsum(negatives[::-1])[::-1]
    precision = found / called
    value = min(float((positives * precision).sum() / found[0]), 1.0)
    # A row is also counted in the precision at every score below its own.
    diluted = np.cumsum(positives * precision / called)
    enriched = np.cumsum(positives / called) - diluted
    return value, -diluted / found[0], (precision + enriched - value) / found[0]
