"""LightGBM's model text as a `TreeSum`."""

import re

import numpy as np

from bakeoff.plugins.classifiers._dumps import numbers
from bakeoff.plugins.classifiers._tree_sum import TreeSum
from bakeoff.plugins.classifiers._trees import first_nodes

# The bits of a split's decision_type.
BY_LEVEL, DEFAULT_LEFT, ZERO_IS_BLANK, HAS_BLANKS = 1, 2, 4, 8


def flattened(text: str, classes: int) -> TreeSum | None:
    """None for what only LightGBM can predict with: linear leaves, averaging, other losses."""

    def field(name: str, kind: str = "int32") -> np.ndarray:
        return numbers(text, f"\n{name}=([^\n]*)", " ", kind)

    head, decision = text[: text.find("\nTree=")], field("decision_type")
    usual = re.search(r"\nobjective=(binary sigmoid:1|multiclass num_class:\d+)\n", head)
    unusual = "\naverage_output\n" in head or "\nis_linear=1" in text
    if not usual or unusual or not len(decision) or (decision & ZERO_IS_BLANK).any():
        return None

    # The splits of all trees come first, and then their leaves.
    leaves = field("num_leaves")
    tree_of_split = np.repeat(np.arange(len(leaves)), leaves - 1)
    first_split, first_leaf = first_nodes(leaves - 1), len(decision) + first_nodes(leaves)
    own = np.column_stack([field("left_child"), field("right_child")])
    children = np.where(
        own < 0, ~own + first_leaf[tree_of_split, None], own + first_split[tree_of_split, None]
    )
    itself = len(decision) + np.arange(leaves.sum())
    threshold, subset = field("threshold", "float64"), np.full(len(decision), -1, np.int32)
    # LightGBM reads -1e-35 as zero, and that is also its threshold below zero.
    threshold[(threshold < 0) & (threshold > -2e-35)] *= 1 + 1e-15
    # A column that had no blank in training reads one as zero.
    blank_right = np.where(decision & HAS_BLANKS, decision & DEFAULT_LEFT == 0, threshold < 0)
    if (by_level := decision & BY_LEVEL > 0).any():
        # Each tree's boundaries start again from 0, and its sets are in the order of its splits.
        lengths = np.diff(field("cat_boundaries"))
        lengths = lengths[lengths > 0]
        subset[by_level], threshold[by_level] = first_nodes(lengths), 32 * lengths
    outputs = 1 if "binary" in usual[1] else classes
    label = (np.arange(len(leaves)) % outputs + classes - outputs).astype(np.int16)
    return TreeSum(
        np.zeros(classes),
        exact=True,
        roots=np.where(leaves > 1, first_split, first_leaf),
        children=np.vstack([children, np.column_stack([itself, itself])]).astype(np.int32),
        feature=np.pad(field("split_feature"), (0, len(itself))),
        threshold=np.pad(threshold, (0, len(itself))),
        blank_right=np.pad(blank_right, (0, len(itself))),
        subset=np.pad(subset, (0, len(itself)), constant_values=-1),
        bits=field("cat_threshold", "uint32"),
        label=np.append(label[tree_of_split], label.repeat(leaves)),
        value=np.pad(field("leaf_value", "float64").astype(np.float32), (len(decision), 0)),
    )
