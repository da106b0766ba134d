"""`bakeoff.tune` as a scikit-learn estimator."""

import time as clock
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from bakeoff.study.api import run_tune
from bakeoff.study.settings import Settings


class AutoClassifier(ClassifierMixin, BaseEstimator):
    """Tunes and blends every family when it is fitted.

    The parameters are those of `bakeoff.tune`; `options` is a dict of any others, such as
    {"group": "patient"}. After `fit`, `model_` is the blend and `study_` the study.
    A sparse matrix is made dense, so give text as it is rather than as counts of words.
    """

    def __init__(
        self,
        budget: float | str | None = None,
        metric: Any = "log_loss",
        *,
        trials: int | None = None,
        classifiers: Any = None,
        seed: int = 0,
        jobs: int | None = None,
        record: bool = True,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.budget = budget
        self.metric = metric
        self.trials = trials
        self.classifiers = classifiers
        self.seed = seed
        self.jobs = jobs
        self.record = record
        self.options = options

    def fit(self, X: Any, y: Any) -> Self:
        started = clock.perf_counter()
        table = _as_table(X, least_rows=2)
        validate_data(self, table, y, skip_check_array=True)
        labels = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        if not isinstance(y, pd.Series):
            check_classification_targets(labels)
        check_consistent_length(table, labels)
        given = self.get_params(deep=False)
        options = given.pop("options") or {}
        settings = Settings.of(**given | options)
        self.study_ = run_tune(table, settings, started, None, labels)
        if self.study_.recorded_state == "interrupted":
            # A loop that fits many of these, such as cross-validation, must stop too.
            raise KeyboardInterrupt
        self.model_ = self.study_.model
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = _as_table(X, least_rows=0)
        if not isinstance(table, pd.DataFrame):
            # A DataFrame's columns are matched by name, in any order.
            validate_data(self, table, reset=False, skip_check_array=True)
        return self.model_.predict_proba(table)

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        return self.classes_[self.model_.decide(probabilities)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        tags.non_deterministic = self.budget is not None or self.trials is None
        return tags


def _as_table(X: Any, least_rows: int) -> Any:
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    return check_array(
        X, accept_sparse="csr", dtype=None, ensure_all_finite=False, ensure_min_samples=least_rows
    )
