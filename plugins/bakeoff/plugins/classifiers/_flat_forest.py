"""A scikit-learn forest as a few flat arrays: a tenth of the size, and quick to save and load."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree._tree import NODE_DTYPE, Tree

from bakeoff.plugins.classifiers._archive import pack, unpack


def flatten(forest: Any) -> bytes:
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
    """Predicts with scikit-learn's own tree walk."""

    def __init__(self, data: bytes) -> None:
        settings, arrays = unpack(data)
        self.n_features_in_, self.classes_ = settings["features"], np.arange(settings["classes"])
        sizes, splits = arrays["sizes"], arrays["splits"]
        self._roots = np.cumsum([0, *sizes])
        nodes = _nodes(arrays, self._roots, self.n_features_in_)
        self._trees = [self._tree(nodes[start:end]) for start, end in pairwise(self._roots)]
        ends = np.zeros(len(nodes) + 1, np.int64)
        ends[1:][~splits] = arrays["leaf_sizes"]
        shares = arrays["leaf_shares"].astype(float), arrays["leaf_classes"], ends.cumsum()
        self._leaves = sparse.csr_array(shares, shape=(len(nodes), len(self.classes_)))
        self._leaves.check_format()

    def predict_proba(self, X: Any) -> np.ndarray:
        X = np.ascontiguousarray(X, dtype=np.float32)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"the forest takes {self.n_features_in_} columns, not {X.shape[1]}")
        reached = np.array([tree.apply(X) for tree in self._trees]) + self._roots[:-1, None]
        count = len(self._trees)
        votes = np.full(reached.size, 1 / count), reached.T.ravel(), np.arange(len(X) + 1) * count
        return (sparse.csr_array(votes, (len(X), self._roots[-1])) @ self._leaves).toarray()

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _tree(self, nodes: np.ndarray) -> Tree:
        tree, values = (
            Tree(self.n_features_in_, np.ones(1, np.intp), 1),
            np.zeros((len(nodes), 1, 1)),
        )
        tree.__setstate__(
            {"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": values}
        )
        return tree


def _nodes(arrays: dict[str, np.ndarray], roots: np.ndarray, features: int) -> np.ndarray:
    """The tree walk checks no index, so a damaged file is caught here."""
    sizes, splits = arrays["sizes"], np.flatnonzero(arrays["splits"])
    place = splits - np.repeat(roots[:-1], sizes)[splits]
    room = np.repeat(sizes, sizes)[splits] - place
    sound = sizes.min() > 0 and all(0 <= f < features for f in np.unique(arrays["feature"]))
    nodes = np.zeros(roots[-1], NODE_DTYPE)
    for side in ("left", "right"):
        step = arrays[f"to_{side}"]
        if not (sound and ((step > 0) & (step < room)).all()):
            raise ValueError("the forest's nodes are out of range")
        nodes[f"{side}_child"] = -1
        nodes[f"{side}_child"][splits] = place + step
    nodes["feature"][splits], nodes["threshold"][splits] = arrays["feature"], arrays["threshold"]
    return nodes
