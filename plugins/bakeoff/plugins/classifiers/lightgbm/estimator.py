"""LightGBM on a matrix of numbers and category codes, stopped by a `Watch`."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import lightgbm
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from bakeoff import Watch
from bakeoff.plugins.classifiers._boosting import as_probabilities, boost
from bakeoff.plugins.classifiers.lightgbm.flat import flattened

DRAWS = 8
FIXED = {
    "verbosity": -1,
    "metric": "None",
    "deterministic": True,
    "force_col_wise": True,
    "subsample_freq": 1,
    "bin_construct_sample_cnt": 50_000,
}


class LightGBM(ClassifierMixin, BaseEstimator):
    """`settings` are LightGBM's own, and `categorical` lists the columns of codes."""

    def __init__(self, settings: Mapping[str, Any], categorical: Sequence[int] = ()) -> None:
        self.settings = settings
        self.categorical = categorical

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        many = {"objective": "multiclass", "num_class": len(self.classes_)}
        objective = {"objective": "binary"} if len(self.classes_) == 2 else many
        settings: dict[str, Any] = {**FIXED, **objective, **self.settings}
        rows = None if watch is None else watch.X
        rounds = settings.pop("n_estimators", None)
        # A Booster does not pass its settings on, and the bins and threads are the data set's.
        described: Any = {"weight": sample_weight, "categorical_feature": list(self.categorical)}
        training = lightgbm.Dataset(X, labels, params=settings, **described)
        booster = lightgbm.Booster(settings, training)
        if rows is not None:
            watched = training.create_valid(rows, np.zeros(len(rows)), params=settings)
            booster.add_valid(watched, "watched")

        rate = settings.get("learning_rate", 0.1)
        booster.best_iteration = boost(_Training(booster), watch, rounds, rate)
        self.booster_ = booster.free_dataset()
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        threads = self.settings.get("num_threads", 0)
        return as_probabilities(np.asarray(self.booster_.predict(X, num_threads=threads)))

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def to_bytes(self) -> bytes:
        text = self.booster_.model_to_string()
        flat = flattened(text, len(self.classes_))
        return flat.to_bytes() if flat else text.encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        model = cls({})
        model.booster_ = lightgbm.Booster(model_str=data.decode())
        model.classes_ = np.arange(max(model.booster_.num_model_per_iteration(), 2))
        return model


class _Training:
    def __init__(self, booster: lightgbm.Booster) -> None:
        self._booster, self._output = booster, np.empty(0)

    def add_round(self, number: int) -> bool:
        # A round adds nothing if the columns that it drew allow no split, so it draws again.
        return all(self._booster.update() for _ in range(DRAWS))

    def validate(self) -> np.ndarray:
        self._booster.eval_valid(self._listen)
        return self._output

    def set_rate(self, learning_rate: float) -> None:
        self._booster.reset_parameter({"learning_rate": learning_rate})

    def _listen(self, output: np.ndarray, _: object) -> tuple[str, float, bool]:
        """A metric is the only code that is shown the running predictions."""
        self._output = output
        return "", 0.0, False
