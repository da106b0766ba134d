"""The tree engine of ID3, C4.5 and C5.0.

Python walks the tree, a node at a time; compiled kernels do all that is done for each row. In
Quinlan's terms a case is a training row, or a fraction of one, and counts for its weight.
"""

from math import log2

from bakeoff import Task


def tree_seconds(task: Task) -> float:
    """Roughly what a tree takes: a step for each node, and a pass over the cells at each depth."""
    return 0.005 + task.rows * (2e-6 + 1e-8 * task.features * log2(task.rows + 1))


def max_rows(task: Task) -> int:
    """About 2 GB, for a few sorted copies of the columns and the class weights of the nodes."""
    return 2_000_000_000 // (60 * task.features + 24 * task.classes + 200)
