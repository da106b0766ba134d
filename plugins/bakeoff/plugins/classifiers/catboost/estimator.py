"""CatBoost on a matrix of numbers and category codes, stopped by a `Watch`."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, Pool
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from bakeoff import Watch
from bakeoff.model.archive import pack, unpack

REPORT_EVERY = 5
PATIENCE = 60
"""Rounds without a better validation score, after which the fit ends."""


class CatBoost(ClassifierMixin, BaseEstimator):
    """`settings` are `CatBoostClassifier`'s, and `categorical` lists the columns of codes."""

    def __init__(self, settings: Mapping[str, Any], categorical: Sequence[int] = ()) -> None:
        self.settings = settings
        self.categorical = categorical

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        settings = {"logging_level": "Silent", "allow_writing_files": False, **self.settings}
        progress = _Progress(watch)
        validation = None
        if watch is not None and watch.X is not None:
            validation = self._pool(watch.X, np.zeros(len(watch.X), dtype=int))
            settings |= {"eval_metric": _Listener(progress), "use_best_model": False}
        loss = "Logloss" if len(self.classes_) == 2 else "MultiClass"
        self.booster_ = CatBoostClassifier(**{"loss_function": loss} | settings)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Can't optimze method|Failed to optimize method")
            training = self._pool(X, labels, sample_weight)
            self.booster_.fit(training, eval_set=validation, callbacks=[progress])
        if progress.best:
            self.booster_.shrink(progress.best)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.booster_.predict_proba(self._pool(X), thread_count=self._threads)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def to_bytes(self) -> bytes:
        with TemporaryDirectory() as folder:
            file = Path(folder, "model.cbm")
            self.booster_.save_model(str(file))
            booster = np.fromfile(file, dtype=np.uint8)
        return pack({"categorical": self.categorical}, {"classes": self.classes_, "cbm": booster})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        settings, arrays = unpack(data)
        model = cls({}, settings["categorical"])
        model.classes_ = arrays["classes"]
        model.booster_ = CatBoostClassifier().load_model(blob=arrays["cbm"].tobytes())
        return model

    @property
    def _threads(self) -> int:
        return self.settings.get("thread_count", 1)

    def _pool(self, X: Any, labels: Any = None, weights: Any = None) -> Pool:
        table = np.asarray(X, dtype=np.float32)
        if categorical := list(self.categorical):
            # CatBoost takes whole numbers as categories, and no blanks among them.
            codes = np.nan_to_num(np.asarray(X)[:, categorical], nan=-1).astype(np.int64)
            table = pd.DataFrame(
                dict(enumerate(table.T)) | dict(zip(categorical, codes.T, strict=True))
            )
        return Pool(table, labels, categorical, weight=weights, thread_count=self._threads)


class _Progress:
    """A CatBoost callback that ends the fit when time or patience runs out."""

    def __init__(self, watch: Watch | None) -> None:
        self.watch = watch
        self.scores: np.ndarray | None = None
        """The latest raw scores of the validation rows, rows by classes."""
        self.best = 0

    def after_iteration(self, info: Any) -> bool:
        if self.watch is None:
            return True
        if self.scores is None:
            return self.watch.used() < 1
        due = info.iteration % REPORT_EVERY == 0
        if due and self.watch.report(softmax(self.scores, axis=1)):
            self.best = info.iteration
        return self.watch.used() < 1 and info.iteration - self.best < PATIENCE


class _Listener:
    """A CatBoost metric that measures nothing, and passes on the validation rows' scores.

    A metric is the only code that sees scores during a fit. The watch keeps the labels, so the
    validation rows all carry the label 0, which tells them from the training rows.
    """

    def __init__(self, progress: _Progress) -> None:
        self.progress = progress

    def __deepcopy__(self, memo: object) -> Self:
        return self  # CatBoost copies its parameters.

    def evaluate(self, approxes: Any, target: Any, weight: Any) -> tuple[float, float]:
        if not np.any(target):
            against = [np.zeros(len(target))] if len(approxes) == 1 else []
            self.progress.scores = np.column_stack([*against, *approxes])
        return 0.0, 1.0

    def get_final_error(self, error: float, weight: float) -> float:
        return error

    def is_max_optimal(self) -> bool:
        return False
