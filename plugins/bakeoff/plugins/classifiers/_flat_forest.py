"""Trees whose leaves vote for several classes, in a form that is small and quick to load."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bakeoff.model.archive import pack, unpack
from bakeoff.plugins.classifiers._softmax import softmax
from bakeoff.plugins.classifiers._trees import add_up, checked, first_nodes


def flatten(
    features: int,
    sizes: Sequence[int],
    children: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    leaves: Any,
    bias: np.ndarray | None = None,
) -> bytes:
    """Trees number their own nodes, and give a leaf the children -1. `leaves` is a sparse matrix
    of votes by class. These are averaged or, with a `bias`, added to it as scores."""
    splits = np.flatnonzero(children[:, 0] >= 0)
    place = splits - np.repeat(first_nodes(sizes), sizes)[splits]
    # Trees compare float32 values, so rounding a threshold down to float32 changes no answer.
    exact = threshold[splits]
    rounded = exact.astype(np.float32)
    arrays = {
        "sizes": np.array(sizes),
        "splits": children[:, 0] >= 0,
        "to_left": _narrowed(children[splits, 0] - place),
        "to_right": _narrowed(children[splits, 1] - place),
        "feature": _narrowed(feature[splits]),
        "threshold": np.where(rounded > exact, np.nextafter(rounded, -np.inf), rounded),
        "leaf_sizes": _narrowed(np.diff(leaves.indptr)),
        "leaf_classes": _narrowed(leaves.indices),
        "leaf_shares": leaves.data,
    }
    return pack({"features": features, "classes": leaves.shape[1], "bias": bias}, arrays)


def _narrowed(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


class FlatForest:
    def __init__(self, data: bytes) -> None:
        settings, arrays = unpack(data)
        self.n_features_in_, self.classes_ = settings["features"], np.arange(settings["classes"])
        self._bias, sizes, splits = settings.get("bias"), arrays["sizes"], arrays["splits"]

        def by_node(name: str, nodes: np.ndarray = splits) -> np.ndarray:
            values = np.zeros(len(nodes), arrays[name].dtype)
            values[np.flatnonzero(nodes)] = arrays[name]
            return values

        itself = np.arange(len(splits), dtype=np.int32)
        self._trees = checked(
            len(self.classes_),
            roots=first_nodes(sizes),
            children=np.column_stack([itself + by_node("to_left"), itself + by_node("to_right")]),
            feature=by_node("feature"),
            threshold=by_node("threshold"),
            votes=np.append(0, by_node("leaf_sizes", ~splits)).cumsum(),
            label=arrays["leaf_classes"],
            value=arrays["leaf_shares"],
        )

    def predict_proba(self, X: Any) -> np.ndarray:
        X = np.asarray(X, dtype=np.float32)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"the forest takes {self.n_features_in_} columns, not {X.shape[1]}")
        sums = add_up(self._trees, X, len(self.classes_))
        return sums / len(self._trees.roots) if self._bias is None else softmax(sums + self._bias)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)
