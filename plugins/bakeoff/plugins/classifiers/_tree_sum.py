"""Boosted trees in a form that is small, loads in milliseconds and needs no engine."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from bakeoff.model.archive import pack, unpack
from bakeoff.plugins.classifiers._softmax import softmax
from bakeoff.plugins.classifiers._trees import Trees, add_up, checked, first_nodes, nodes_of


class TreeSum:
    """A softmax of scores: `bias`, plus from each tree a leaf's `value` for the leaf's `label`.

    The other arrays are as in `Trees`. Unless `exact`, the input is first rounded to float32.
    """

    def __init__(self, bias: np.ndarray, exact: bool = False, **arrays: np.ndarray) -> None:
        self.bias, self.classes_ = bias, np.arange(len(bias))
        self._exact, self._arrays = exact, arrays

    @classmethod
    def of(
        cls, bias: Any, trees: Sequence[Any], labels: Sequence[Any], values: Sequence[Any]
    ) -> Self:
        """Join `sklearn.tree._tree.Tree`s, given for each the label and value of every node."""
        sizes, children, feature, threshold = nodes_of(trees)
        return cls(
            bias,
            **numbered_together(sizes, children),
            feature=feature.clip(min=0).astype(np.int32),
            threshold=threshold,
            label=np.concatenate(labels).astype(np.int32),
            value=np.concatenate(values),
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        settings, arrays = unpack(data)
        model = cls(arrays.pop("bias"), settings.get("exact", False), **arrays)
        _ = model.trees  # A damaged file is refused as it loads.
        return model

    def to_bytes(self) -> bytes:
        return pack({"exact": self._exact}, {"bias": self.bias, **self._arrays})

    @cached_property
    def trees(self) -> Trees:
        votes = np.arange(len(self._arrays["value"]) + 1)
        return checked(len(self.bias), votes=votes, **self._arrays)

    def scores(self, X: Any) -> np.ndarray:
        X = np.asarray(X, dtype=np.float64 if self._exact else np.float32)
        return self.bias + add_up(self.trees, X, len(self.bias))

    def predict_proba(self, X: Any) -> np.ndarray:
        return softmax(self.scores(X))

    def predict(self, X: Any) -> np.ndarray:
        return self.scores(X).argmax(axis=1)


def numbered_together(sizes: Any, children: np.ndarray) -> dict[str, Any]:
    """`roots` and `children`, from trees that number their own nodes and give a leaf -1 twice."""
    roots, itself = first_nodes(sizes), np.arange(len(children))[:, None]
    children = np.where(children < 0, itself, children + np.repeat(roots, sizes)[:, None])
    return {"roots": roots, "children": children.astype(np.int32)}
