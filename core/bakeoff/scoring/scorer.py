"""A scikit-learn scorer, applied to predictions that have already been made."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer

from bakeoff.data.rows import Rows
from bakeoff.errors import InputError


class Replay(ClassifierMixin, BaseEstimator):
    """Stands in for a fitted classifier. Its X is one column of row positions."""

    def __init__(self, labels: np.ndarray, probabilities: np.ndarray, predicted: np.ndarray):
        self.labels = labels
        self.probabilities = probabilities
        self.predicted = predicted

    @property
    def classes_(self) -> np.ndarray:
        return np.sort(self.labels)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predicted[X[:, 0]]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.probabilities[X[:, 0]][:, np.argsort(self.labels)]


@dataclass(frozen=True)
class Scorer:
    name: str
    function: Callable[..., float]
    labels: np.ndarray
    """What the function is shown for each class."""

    @classmethod
    def create(cls, metric: Any, rows: Rows, labels: np.ndarray, positive: int | None) -> "Scorer":
        """Try the scorer on a few rows, so that one that cannot work fails before the search."""
        # scikit-learn's scorers take the label 1 as positive unless they are told otherwise.
        codes = np.arange(rows.classes)
        numbered = codes if positive is None else (codes == positive).astype(int)
        # An object array of integers is no classification target to scikit-learn.
        own = np.array(labels.tolist())
        y = np.tile(codes, 3)
        sample = Rows(y, rows.classes, None if rows.weight is None else np.ones(len(y)))
        probabilities = (np.eye(rows.classes)[y] + 1 / rows.classes) / 2
        name, errors = _name(metric), []
        for shown in [numbered] if isinstance(metric, str) else [own, numbered]:
            scorer = cls(name, get_scorer(metric), shown)
            try:
                scorer._call(sample, probabilities, y, codes)
            except Exception as error:
                errors.append(error)
            else:
                return scorer
        raise InputError(
            f"The scorer {name} cannot score this table: {errors[0]}\n"
            "A scorer is called as scorer(estimator, X, y), with sample_weight if rows have "
            "weights.\nTo make one from a metric function, use sklearn.metrics.make_scorer."
        ) from errors[0]

    def score(self, rows: Rows, probabilities: np.ndarray, predicted: np.ndarray) -> float:
        """The score, or NaN if the scorer refuses these rows."""
        try:
            return self._call(rows, probabilities, predicted, np.arange(rows.classes))
        except ValueError:
            present = np.unique(rows.y)
        # Scorers of probabilities refuse a column for a class that has no row.
        kept = probabilities[:, present].astype(np.float64) + 1e-15
        try:
            return self._call(rows, kept / kept.sum(axis=1, keepdims=True), predicted, present)
        except ValueError:
            return nan

    def _call(
        self, rows: Rows, probabilities: np.ndarray, predicted: np.ndarray, classes: np.ndarray
    ) -> float:
        model = Replay(self.labels[classes], probabilities, self.labels[predicted])
        extra = {} if rows.weight is None else {"sample_weight": rows.weight}
        positions = np.arange(len(rows))[:, None]
        with warnings.catch_warnings(action="ignore"):
            return float(self.function(model, positions, self.labels[rows.y], **extra))


def _name(metric: Any) -> str:
    if isinstance(metric, str):
        return metric
    function = getattr(metric, "_score_func", metric)
    name = getattr(function, "__name__", "scorer").strip("<>")
    return f"neg_{name}" if getattr(metric, "_sign", 1) < 0 else name
