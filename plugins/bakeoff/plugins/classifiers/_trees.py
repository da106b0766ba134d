"""Many binary trees as a few flat arrays: what forests and boosters become once they are saved."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

COMPILED_FROM = 2_000_000
"""The trees times rows that NumPy walks in about the time that loading Numba takes. Loading
the compiled walk sets it to 0."""
_walked = 0


class Trees(NamedTuple):
    """The nodes of all trees are numbered together. A leaf is its own child."""

    roots: np.ndarray
    children: np.ndarray
    """Each node's left and then its right one."""
    feature: np.ndarray
    threshold: np.ndarray
    blank_right: np.ndarray
    subset: np.ndarray
    """Where in `bits` a node's set of levels starts, or -1. `threshold` is then its length."""
    bits: np.ndarray
    votes: np.ndarray
    """Where each node's part of `label` and `value` starts, and where the last ends."""
    label: np.ndarray
    value: np.ndarray
    one_label: bool = False
    """Whether every node has one vote, for the label of its root."""


_TYPES = "u4", "u4", "u4", "f8", "?", "i4", "u4", "u4", "u4", "f8"


def first_nodes(sizes: Any) -> np.ndarray:
    return np.cumsum(sizes) - sizes


def nodes_of(trees: Sequence[Any]) -> tuple[list[int], np.ndarray, np.ndarray, np.ndarray]:
    """The sizes, children, features and thresholds of `sklearn.tree._tree.Tree`s, end to end."""
    left, right, feature, threshold = (
        np.concatenate([getattr(tree, field) for tree in trees])
        for field in ("children_left", "children_right", "feature", "threshold")
    )
    return [tree.node_count for tree in trees], np.column_stack([left, right]), feature, threshold


def checked(classes: int, **arrays: Any) -> Trees:
    """The compiled walk checks no index, so a damaged file is caught here."""
    nodes = len(arrays["feature"])
    usual: Any = {"blank_right": np.zeros(nodes, bool), "subset": np.full(nodes, -1), "bits": []}
    given = zip(Trees(**usual | arrays)[:-1], _TYPES, strict=True)
    typed: Any = [np.array(each, kind).ravel() for each, kind in given]
    trees = Trees(*typed)
    left, right, itself = trees.children[::2], trees.children[1::2], np.arange(nodes)
    sets = trees.subset >= 0
    sound = (
        {len(left), len(right), len(trees.threshold), len(trees.blank_right), len(sets)} == {nodes}
        and max(trees.children.max(), trees.roots.max()) < nodes
        and ((left > itself) & (right > itself) | (left == itself) & (right == itself)).all()
        and (trees.threshold[sets] >= 1).all()
        and (trees.subset[sets] + trees.threshold[sets] / 32 <= len(trees.bits)).all()
        and len(trees.votes) == nodes + 1
        and (trees.votes[1:] >= trees.votes[:-1]).all()
        and trees.votes[-1] <= len(trees.value) == len(trees.label)
        and trees.label.max(initial=0) < classes
    )
    if not sound:
        raise ValueError("the trees' nodes are out of range")
    single = trees.votes[-1] == nodes and (trees.votes[:-1] == itself).all()
    same = single and (trees.label[trees.children] == trees.label[:nodes].repeat(2)).all()
    return trees._replace(one_label=bool(same))


def add_up(trees: Trees, X: Any, classes: int) -> np.ndarray:
    """Rows by classes: the sum of the votes of the leaves that each row reaches."""
    global _walked
    X = np.asarray(X, np.float64)
    if X.ndim != 2 or X.shape[1] <= trees.feature.max():
        raise ValueError(f"the trees take more columns than {X.shape[-1]}")
    _walked += len(X) * len(trees.roots)
    if _walked < COMPILED_FROM:
        return add_up_in_arrays(trees, X, classes)
    from bakeoff.plugins.classifiers._trees_compiled import add_up_compiled

    return add_up_compiled(trees, X, classes)


def is_above(x: Any, threshold: Any, blank_right: Any) -> Any:
    """This and `is_outside` say whether to go right. They take numbers or arrays."""
    return (x > threshold) | ((x != x) & blank_right)


def is_outside(x: Any, length: Any, start: Any, bits: np.ndarray) -> Any:
    level = np.int64(np.fmin(np.fmax(x, 0), length - 1))
    return (level != x) | ((bits[start + (level >> 5)] >> (level & 31)) & 1 == 0)


def add_up_in_arrays(trees: Trees, X: np.ndarray, classes: int) -> np.ndarray:
    nodes = np.repeat(trees.roots, len(X))
    rows, moving = np.tile(np.arange(len(X)), len(trees.roots)), np.arange(len(nodes))
    while len(moving):
        at = nodes[moving]
        x, threshold = X[rows[moving], trees.feature[at]], trees.threshold[at]
        right = is_above(x, threshold, trees.blank_right[at])
        if len(trees.bits) and (sets := trees.subset[at] >= 0).any():
            right[sets] = is_outside(x[sets], threshold[sets], trees.subset[at[sets]], trees.bits)
        nodes[moving] = reached = trees.children[2 * at + right]
        moving = moving[trees.children[2 * reached] != reached]
    first = trees.votes[nodes].astype(np.int64)
    counts = trees.votes[nodes + 1] - first
    votes = np.arange(counts.sum()) + np.repeat(first + counts - counts.cumsum(), counts)
    cells = np.repeat(rows, counts) * classes + trees.label[votes]
    return np.bincount(cells, trees.value[votes], len(X) * classes).reshape(len(X), classes)
