"""The `fit`, `save` and `describe` fields of a family whose estimator does that work itself."""

from typing import Any

from bakeoff import Watch


def fit_with_watch(estimator: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    estimator.fit(X, y, sample_weight=weights, watch=watch)


def describe_itself(estimator: Any, columns: Any, labels: Any) -> str:
    return estimator.describe(class_names=labels)


def to_bytes(estimator: Any) -> bytes:
    return estimator.to_bytes()
