"""The `fit`, `save`, `load` and `describe` fields of a family whose estimator does that work."""

from pkgutil import resolve_name
from typing import Any

from bakeoff import Watch


def fit_with_watch(estimator: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    estimator.fit(X, y, sample_weight=weights, watch=watch)


def describe_itself(estimator: Any, columns: Any, labels: Any) -> str:
    return estimator.describe(class_names=labels)


def to_bytes(estimator: Any) -> bytes:
    return estimator.to_bytes()


def load_trees(engine: str, data: bytes) -> Any:
    """A booster is saved as a `TreeSum` if it can be, and else by the class "MODULE:CLASS"."""
    from bakeoff.model.archive import is_archive
    from bakeoff.plugins.classifiers._tree_sum import TreeSum

    kind = TreeSum if is_archive(data) else resolve_name(f"{__package__}.{engine}")
    return kind.from_bytes(data)
