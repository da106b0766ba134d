"""ROC, precision-recall and calibration curves of the rows behind a study's estimate."""

from collections.abc import Sequence

import numpy as np

from bakeoff.data.rows import Rows
from bakeoff.report.axes import Plot, unit_axis
from bakeoff.report.charts import with_legend
from bakeoff.report.drawing import BLUE, MUTED, Drawing, colour_of
from bakeoff.report.page import Picture
from bakeoff.scoring.metrics import rates, weights

SIDE = 300
MOST_CURVES, MOST_POINTS = 5, 300
BINS, LEAST_IN_A_BIN = 10, 20
DIAGONAL = ([0, 1], [0, 1])


def sweep(actual: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """False positive rate, recall and precision at each distinct threshold, the highest first."""
    order = np.argsort(-scores)
    last_of_tie = np.append(np.diff(scores[order]) != 0, True)
    found = np.cumsum((weight * actual)[order])[last_of_tie]
    false = np.cumsum((weight * ~actual)[order])[last_of_tie]
    return np.array([false / false[-1], found / found[-1], found / (found + false)])


def reliability(actual: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The mean probability and the share that came true, in bins of about equally many rows."""
    bins = min(max(len(scores) // LEAST_IN_A_BIN, 2), BINS)
    edges = np.sort(scores)[len(scores) * np.arange(1, bins) // bins]
    place = np.searchsorted(edges, scores)
    total, said, happened = (np.bincount(place, weight * each) for each in (1, scores, actual))
    return np.array([said, happened])[:, total > 0] / total[total > 0]


def curves(
    rows: Rows,
    probabilities: np.ndarray,
    predicted: np.ndarray,
    classes: Sequence[str],
    positive: int | None,
) -> list[Picture]:
    """For the positive class of two, or for the largest of many, each against the rest."""
    counts, weight = np.bincount(rows.y, minlength=rows.classes), weights(rows)
    if np.count_nonzero(counts) < 2:
        return []
    largest = np.argsort(-counts, kind="stable")[: min(MOST_CURVES, np.count_nonzero(counts))]
    labels = largest.tolist() if positive is None else [positive]
    roc = _square("false positive rate", "recall", DIAGONAL)
    gains = _square("recall", "precision")
    for index, label in enumerate(labels):
        alarms, recall, precision = sweep(rows.y == label, probabilities[:, label], weight)
        roc.line(_thinned(roc.at(np.r_[0, alarms], np.r_[0, recall])), colour_of(index), 1.8)
        steps = gains.at(np.r_[0, recall].repeat(2)[1:-1], precision.repeat(2))
        gains.line(_thinned(steps), colour_of(index), 1.8)
    if positive is None:
        names = [classes[label] for label in labels]
        drawings: list[Drawing] = [with_legend(roc, names), with_legend(gains, names)]
        which = (
            "Each class"
            if len(labels) == len(classes)
            else f"The {len(labels)} largest classes, each"
        )
        caption, event = f"{which} against the rest.", "the likeliest class"
        likeliest = probabilities.argmax(axis=1)
        actual, scores = likeliest == rows.y, probabilities[np.arange(len(rows)), likeliest]
    else:
        actual, scores = rows.y == positive, probabilities[:, positive]
        used = rates(rows, predicted, positive)
        roc.dots(roc.at(1 - used["specificity"], used["recall"]), colour_of(3), 4.5)
        if (predicted == positive).any():
            gains.dots(gains.at(used["recall"], used["precision"]), colour_of(3), 4.5)
        gains.line(gains.at([0, 1], np.average(actual, weights=weight)), MUTED, dashed=True)
        drawings, event = [roc, gains], f"“{classes[positive]}”"
        caption = f"For {event}. The dot is the model's own decision; the dashed line, guessing."
    return [
        Picture("ROC curve", caption, drawings[0]),
        Picture("Precision and recall", caption, drawings[1]),
        _calibration(reliability(actual, scores, weight), event),
    ]


def _calibration(bins: np.ndarray, event: str) -> Picture:
    plot = _square("predicted probability", "share that came true", DIAGONAL)
    plot.line(plot.at(*bins), BLUE, 1.8)
    plot.dots(plot.at(*bins), BLUE)
    caption = (
        f"For {event}, in bins of equally many rows. Honest probabilities follow the diagonal."
    )
    return Picture("Calibration", caption, plot)


def _square(x: str, y: str, guide: tuple[list[int], list[int]] | None = None) -> Plot:
    plot = Plot(SIDE, SIDE - 18, unit_axis(x), unit_axis(y))
    if guide:
        plot.line(plot.at(*guide), MUTED, dashed=True)
    return plot


def _thinned(points: np.ndarray) -> np.ndarray:
    """Points at even distances along the curve, with both ends of every long stretch."""
    travelled = np.r_[0, np.abs(np.diff(points[:, 0])) + np.abs(np.diff(points[:, 1]))].cumsum()
    after = np.searchsorted(travelled, np.linspace(0, travelled[-1], MOST_POINTS))
    return points[np.unique(np.r_[after, np.maximum(after - 1, 0)])]
