"""A scikit-learn forest as a few flat arrays: a tenth of the size, and quick to save and load."""

from typing import Any

import numpy as np

from bakeoff.model.archive import pack, unpack
from bakeoff.plugins.classifiers._trees import add_up, checked


def flatten(forest: Any) -> bytes:
    from scipy import sparse

    trees = [estimator.tree_ for estimator in forest.estimators_]
    left = np.concatenate([tree.children_left for tree in trees])
    splits = left >= 0
    shares = [tree.value[tree.children_left < 0, 0].astype(np.float32) for tree in trees]
    leaves = sparse.csr_array(np.concatenate(shares))
    place = np.concatenate([np.arange(tree.node_count) for tree in trees])[splits]

    def of_splits(field: str) -> np.ndarray:
        return np.concatenate([getattr(tree, field) for tree in trees])[splits]

    # Trees compare float32 values, so rounding a threshold down to float32 changes no answer.
    exact = of_splits("threshold")
    threshold = exact.astype(np.float32)
    threshold = np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold)
    arrays = {
        "sizes": np.array([tree.node_count for tree in trees]),
        "splits": splits,
        "to_left": (left[splits] - place).astype(np.int32),
        "to_right": (of_splits("children_right") - place).astype(np.int32),
        "feature": of_splits("feature").astype(np.min_scalar_type(forest.n_features_in_)),
        "threshold": threshold,
        "leaf_sizes": np.diff(leaves.indptr).astype(np.uint16),
        "leaf_classes": leaves.indices.astype(np.uint16),
        "leaf_shares": leaves.data,
    }
    return pack({"features": forest.n_features_in_, "classes": forest.n_classes_}, arrays)


class FlatForest:
    def __init__(self, data: bytes) -> None:
        settings, arrays = unpack(data)
        self.n_features_in_, self.classes_ = settings["features"], np.arange(settings["classes"])
        sizes, splits = arrays["sizes"], arrays["splits"]

        def by_node(name: str, nodes: np.ndarray = splits) -> np.ndarray:
            values = np.zeros(len(nodes), arrays[name].dtype)
            values[np.flatnonzero(nodes)] = arrays[name]
            return values

        itself = np.arange(len(splits), dtype=np.int32)
        self._trees = checked(
            len(self.classes_),
            roots=np.cumsum(sizes) - sizes,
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
        return add_up(self._trees, X, len(self.classes_)) / len(self._trees.roots)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)
