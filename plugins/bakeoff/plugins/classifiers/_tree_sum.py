"""Boosted scikit-learn trees as a few flat arrays, which save and load in milliseconds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from bakeoff.plugins.classifiers._archive import pack, unpack

CELLS = 200_000
"""Rows are sent down all trees together, in batches of about this many rows times trees."""


@dataclass(frozen=True)
class TreeSum:
    """A softmax of scores: `bias`, plus from each tree a leaf's `value` for the leaf's `label`.

    The nodes of all trees are numbered together. A leaf is its own child.
    """

    bias: np.ndarray
    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    label: np.ndarray
    value: np.ndarray

    @classmethod
    def of(
        cls, bias: Any, trees: Sequence[Any], labels: Sequence[Any], values: Sequence[Any]
    ) -> Self:
        """Join `sklearn.tree._tree.Tree`s, given for each the label and value of every node."""
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.concatenate([np.c_[t.children_left, t.children_right] for t in trees])
        itself = np.arange(len(children))[:, None]
        children = np.where(children < 0, itself, children + np.repeat(roots, sizes)[:, None])
        return cls(
            bias=bias,
            roots=roots,
            feature=np.concatenate([tree.feature for tree in trees]).clip(min=0).astype(np.int32),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            children=children.astype(np.int32),
            label=np.concatenate(labels).astype(np.int32),
            value=np.concatenate(values),
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        model = cls(**unpack(data)[1])
        if (model.children < np.arange(len(model.children))[:, None]).any():
            raise ValueError("a tree has a loop")
        return model

    def to_bytes(self) -> bytes:
        return pack({}, {name: getattr(self, name) for name in self.__dataclass_fields__})

    @cached_property
    def classes_(self) -> np.ndarray:
        return np.arange(len(self.bias))

    def predict_proba(self, X: Any) -> np.ndarray:
        # scikit-learn's trees round their input in the same way.
        X = np.asarray(X, dtype=np.float32)
        batches = np.array_split(X, 1 + len(X) * len(self.roots) // CELLS)
        scores = self.bias + np.concatenate([self._scores(batch) for batch in batches])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        rows, classes = np.arange(len(X))[:, None], len(self.bias)
        cells, starts, children = X.ravel(), rows * X.shape[1], self.children.ravel()
        nodes, previous = np.tile(self.roots, (len(X), 1)), None
        while previous is None or not np.array_equal(nodes, previous):
            right = cells[starts + self.feature[nodes]] > self.threshold[nodes]
            nodes, previous = children[2 * nodes + right], nodes
        targets = (rows * classes + self.label[nodes]).ravel()
        sums = np.bincount(targets, self.value[nodes].ravel(), minlength=len(X) * classes)
        return sums.reshape(len(X), classes)
