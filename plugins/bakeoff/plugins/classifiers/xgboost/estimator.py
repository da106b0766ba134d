"""XGBoost on a matrix of numbers and blanks, stopped by a `Watch`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import xgboost
from sklearn.base import BaseEstimator, ClassifierMixin

from bakeoff import Watch
from bakeoff.plugins.classifiers._boosting import as_probabilities, boost
from bakeoff.plugins.classifiers.xgboost.flat import flattened


class XGBoost(ClassifierMixin, BaseEstimator):
    """`settings` are XGBoost's own."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        many = {"objective": "multi:softprob", "num_class": len(self.classes_)}
        objective = {"objective": "binary:logistic"} if len(self.classes_) == 2 else many
        settings: dict[str, Any] = {"verbosity": 0, **objective, **self.settings}
        rows = None if watch is None else watch.X
        rounds = settings.pop("n_estimators", None)
        bins = settings.get("max_bin", 256)
        training = xgboost.QuantileDMatrix(X, labels, weight=sample_weight, max_bin=bins)
        # The booster keeps its predictions for these up to date, round by round.
        cached = [training] + ([] if rows is None else [xgboost.DMatrix(rows)])
        booster = xgboost.Booster(settings, cached)
        rate = settings.get("learning_rate", 0.3)
        best = boost(_Training(booster, training, cached[-1]), watch, rounds, rate)
        self.booster_ = booster[:best]
        self.booster_.set_attr(classes=len(self.classes_))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return as_probabilities(self.booster_.inplace_predict(X).astype(float))

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def to_bytes(self) -> bytes:
        flat = flattened(self.booster_, len(self.classes_))
        return flat.to_bytes() if flat else bytes(self.booster_.save_raw("ubj"))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        model = cls({})
        model.booster_ = xgboost.Booster(model_file=bytearray(data))
        model.classes_ = np.arange(int(model.booster_.attributes()["classes"] or 0))
        return model


@dataclass(frozen=True)
class _Training:
    booster: xgboost.Booster
    rows: xgboost.DMatrix
    watched: xgboost.DMatrix

    def add_round(self, number: int) -> bool:
        self.booster.update(self.rows, number)
        return False

    def validate(self) -> np.ndarray:
        return self.booster.predict(self.watched, validate_features=False)

    def set_rate(self, learning_rate: float) -> None:
        self.booster.set_param({"learning_rate": learning_rate})
