"""1R (Holte, "Very Simple Classification Rules Perform Well on Most Commonly Used Datasets",
1993)."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numba import njit
from numba.extending import register_jitable
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval

from bakeoff.plugins.classifiers._tabular import (
    Levels,
    Names,
    Positions,
    TabularClassifier,
    as_case_counts,
)


class OneRClassifier(TabularClassifier):
    """The rule on one column that gets most training rows right. A blank is a value of its own.

    Parameters
    ----------
    min_bucket : each interval of a number, but for the last, needs this many rows of its class.
    categorical, feature_names, levels : see `TabularClassifier`.

    Attributes
    ----------
    column_ : the position of the rule's column.
    thresholds_ : for a number, the upper end of each interval but the last.
    counts_ : the training rows by bucket and class. The last bucket holds the blanks.
    """

    _parameter_constraints = {"min_bucket": [Interval(Real, 0, None, closed="neither")]}

    def __init__(
        self,
        *,
        min_bucket: float = 6,
        categorical: Positions = None,
        feature_names: Names = None,
        levels: Levels = None,
    ) -> None:
        self.min_bucket = min_bucket
        self.categorical = categorical
        self.feature_names = feature_names
        self.levels = levels

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._validate_params()
        X, labels, weights = self._training_rows(X, y, sample_weight)
        weights, classes, most = as_case_counts(weights), len(self.classes_), 0.0
        for column, levels in enumerate(self._level_counts()):
            values, thresholds = np.array(X[:, column]), np.empty(0)
            if levels:
                buckets = np.fmin(values, levels).astype(np.int64)
            else:
                order = values.argsort()[: len(values) - np.isnan(values).sum()]
                ranked = values[order], labels[order], weights[order]
                thresholds, intervals = _intervals(*ranked, classes, float(self.min_bucket))
                buckets = np.full(len(values), len(thresholds) + 1)
                buckets[order] = intervals
            cells = ((levels or len(thresholds) + 1) + 1) * classes
            counts = np.bincount(buckets * classes + labels, weights, cells).reshape(-1, classes)
            if (right := counts.max(axis=1).sum()) > most * (1 + 1e-9):
                most, self.column_, self.thresholds_, self.counts_ = (
                    right,
                    column,
                    thresholds,
                    counts,
                )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The class shares of each row's bucket, with one more row spread over the classes."""
        values = self._rows(X)[:, self.column_]
        buckets = (
            values if self.column_ in self.categories_ else self.thresholds_.searchsorted(values)
        )
        buckets = np.where(np.isnan(values), -1, buckets).astype(np.int64)
        counts = self.counts_[buckets]
        counts[~counts.any(axis=1)] = self.counts_.sum(axis=0)
        return (counts + 1 / len(self.classes_)) / (counts.sum(axis=1, keepdims=True) + 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def _describe(self, class_names: list[str]) -> str:
        lines = [f"{self._column_name(self.column_)}:"]
        for bucket, counts in enumerate(self.counts_):
            if counts.any():
                tally = f"{counts.max():.10g} of {counts.sum():.10g}"
                verdict = class_names[counts.argmax()]
                lines.append(f"    {self._bucket_name(bucket)} -> {verdict} ({tally})")
        right, total = self.counts_.max(axis=1).sum(), self.counts_.sum()
        return "\n".join([*lines, "", f"{right:.10g} of {total:.10g} training rows right"])

    def _bucket_name(self, bucket: int) -> str:
        if bucket == len(self.counts_) - 1:
            return "(blank)"
        if self.column_ in self.categories_:
            return self._level_name(self.column_, bucket)
        if bucket < len(self.thresholds_):
            return f"<= {self.thresholds_[bucket]:.15g}"
        return f"> {self.thresholds_[-1]:.15g}" if bucket else "any number"


@njit(cache=True)
def _intervals(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray, classes: int, min_bucket: float
) -> tuple[np.ndarray, np.ndarray]:
    """Cut sorted values into intervals. Return the thresholds, and each value's interval.

    An interval takes in values until one class has `min_bucket` rows in it, and then for as long
    as each next value favours that class. Neighbours that favour the same class are joined.
    """
    thresholds, intervals = np.empty(len(values), np.float64), np.empty(len(values), np.int64)
    held, tied = np.zeros(classes, np.float64), np.zeros(classes, np.float64)
    cuts, opened, start, favoured, previous = 0, 0, 0, 0, -1
    while opened < len(values):
        stop, best = start, 0
        while stop < len(values) and values[stop] == values[start]:
            best = _add(tied, labels[stop], weights[stop], best)
            stop += 1
        if start == len(values) or (held[favoured] >= min_bucket - 1e-9 and best != favoured):
            if previous not in (-1, favoured):
                low, high = values[opened - 1], values[opened]
                thresholds[cuts] = low / 2 + high / 2 if low / 2 + high / 2 < high else low
                cuts += 1
            for row in range(opened, start):
                intervals[row], held[labels[row]] = cuts, 0.0
            opened, previous = start, favoured
        for row in range(start, stop):
            favoured = _add(held, labels[row], weights[row], favoured)
            tied[labels[row]] = 0.0
        start = stop
    return thresholds[:cuts], intervals


@register_jitable
def _add(counts: np.ndarray, label: int, weight: float, leader: int) -> int:
    """Count a row, and return the class that now leads; the first, in a tie."""
    counts[label] += weight
    ahead = counts[label] > counts[leader] or (counts[label] == counts[leader] and label < leader)
    return label if ahead else leader
