"""Divide and conquer: the part of growing a tree that ID3, C4.5 and C5.0 share."""

from collections.abc import Callable
from math import inf

import numpy as np

from bakeoff.plugins.classifiers.quinlan.cases import Cases, Division, Table, divide, divide_sorted
from bakeoff.plugins.classifiers.quinlan.gain import SLACK
from bakeoff.plugins.classifiers.quinlan.tree import LEAF, Draft, Tree

Test = tuple[int, float, np.ndarray]
"""A column, a threshold and links. Without links a category has a branch for each level."""

FindTest = Callable[[Cases, np.ndarray], Test | None]
"""Given a node's cases and the weight of each class, chooses its test, or None for a leaf."""


def seedling(table: Table, cases: Cases) -> Draft:
    """A tree of one leaf."""
    return Draft(np.bincount(table.labels[cases.rows], cases.weights, minlength=table.classes))


def is_open(counts: list[float], min_cases: float) -> bool:
    """Whether a node with these class weights is mixed, and large enough for two branches."""
    size = sum(counts)
    return size >= 2 * min_cases - SLACK and size - max(counts) > SLACK


def grow(
    tree: Draft,
    leaf: int,
    table: Table,
    cases: Cases,
    find_test: FindTest,
    min_cases: float,
    max_depth: float = inf,
) -> None:
    """Grow a subtree in place of a leaf, until its nodes are pure, too small or have no test."""
    width = len(table.columns)
    waiting = [(leaf, cases, 1)] if is_open(tree.counts[leaf].tolist(), min_cases) else []
    while waiting:
        node, cases, depth = waiting.pop()
        if (test := find_test(cases, tree.counts[node])) is None:
            continue
        parts = Division(*divide(table, *test, cases.rows, cases.weights))
        first = tree.split(node, test[0], test[1], parts.links, parts.counts)
        branches = [at for at, each in enumerate(parts.counts.tolist()) if is_open(each, min_cases)]
        if not branches or depth >= max_depth:
            continue
        values, order = divide_sorted(
            cases.values, cases.order, parts.offsets, parts.branch, parts.position
        )
        offsets = parts.offsets.tolist()
        # Siblings share their arrays. With the largest grown last, few arrays live at once.
        for branch in sorted(branches, key=lambda at: offsets[at] - offsets[at + 1]):
            own = slice(offsets[branch], offsets[branch + 1])
            cells = slice(width * own.start, width * own.stop)
            columns = values[cells].reshape(width, -1), order[cells].reshape(width, -1)
            child = Cases(parts.rows[own], parts.weights[own], *columns)
            waiting.append((first + branch, child, depth + 1))


def collapse(tree: Draft, top: int = 0, since: int = 1) -> None:
    """Turn into leaves the subtrees that make no fewer training errors than a leaf would.

    It looks at `top`, whose descendants must be the nodes from `since` on.
    """
    grown = np.append(top, np.arange(since, tree.used_nodes))
    nodes, counts = tree.nodes[grown], tree.counts[grown]
    errors = (counts.sum(axis=1) - counts.max(axis=1)).tolist()
    firsts, branches = (nodes["first_child"] - since + 1).tolist(), nodes["branches"]
    for at in np.flatnonzero(branches)[::-1].tolist():
        below = sum(errors[firsts[at] : firsts[at] + branches[at]])
        if below >= errors[at] - 1e-3:
            tree.nodes[grown[at]] = LEAF
        else:
            errors[at] = below


def lower_thresholds(tree: Tree, cases: Cases) -> None:
    """Move each threshold down to the nearest value in the training rows, as C4.5 does."""
    numeric = (tree.nodes["branches"] > 0) & (tree.nodes["links"] == 0)
    thresholds = tree.nodes["threshold"]
    for column in np.unique(tree.nodes["column"][numeric]):
        tests, values = numeric & (tree.nodes["column"] == column), cases.values[column]
        thresholds[tests] = values[np.searchsorted(values, thresholds[tests], side="right") - 1]


def crowded(levels: np.ndarray, cases: float) -> np.ndarray:
    """Which columns have so many levels that their gain misleads; none if all of them do."""
    many = levels >= 0.3 * cases
    return many & ~many.all()
