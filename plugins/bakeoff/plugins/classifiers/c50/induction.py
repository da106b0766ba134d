"""One C5.0 tree."""

from dataclasses import dataclass
from math import inf, log2

import numpy as np
from numba import njit

from bakeoff.plugins.classifiers.c50.grouping import score_groupings
from bakeoff.plugins.classifiers.quinlan.cases import Cases, Table, sorted_cases
from bakeoff.plugins.classifiers.quinlan.gain import (
    BRANCHES,
    GAIN,
    PER_CUT_OR_GAP,
    SPLIT_INFO,
    THRESHOLD,
    score_columns,
)
from bakeoff.plugins.classifiers.quinlan.growing import (
    FindTest,
    Test,
    collapse,
    grow,
    is_open,
    lower_thresholds,
    seedling,
)
from bakeoff.plugins.classifiers.quinlan.pruning import Pruning, prune
from bakeoff.plugins.classifiers.quinlan.tree import LEAF, NO_LINKS, Draft, Tree, compact

LEAST_GAIN = 1e-4


@dataclass(frozen=True)
class Recipe:
    """How a tree is to be made."""

    usable: np.ndarray
    """Whether each column may be tested."""
    min_cases: float
    confidence: float
    subset: bool
    global_pruning: bool
    gain_floor: bool = True
    """Whether a test needs a least gain, besides the best gain ratio."""
    leaf_ratio: float | None = None
    """The leaves allowed for each case. It is set for the later trees of a boosted model."""


def induce(table: Table, cases: Cases, recipe: Recipe) -> tuple[Tree, np.ndarray]:
    """Grow and prune a tree. Return it, and the columns that it tested before pruning."""
    find_test = _test_finder(table, recipe, cases.weights.sum())

    def sprout(tree: Draft, leaf: int, own: Cases) -> None:
        since = tree.used_nodes
        grow(tree, leaf, table, own, find_test, recipe.min_cases)
        collapse(tree, leaf, since)

    def regrow(tree: Draft, leaf: int, rows: np.ndarray, weights: np.ndarray) -> None:
        if is_open(tree.counts[leaf].tolist(), recipe.min_cases):
            sprout(tree, leaf, sorted_cases(table, rows, weights))

    draft = seedling(table, cases)
    sprout(draft, 0, cases)
    tested = compact(draft).columns()
    later = recipe.leaf_ratio is not None
    how = Pruning(recipe.confidence, _largest_subtree, recipe.min_cases, None if later else regrow)
    prune(draft, table, cases.rows, cases.weights, how)
    tree = _pruned_globally(compact(draft)) if recipe.global_pruning else compact(draft)
    tree = _with_leaves_joined(tree) if recipe.subset else tree
    lower_thresholds(tree, cases)
    return tree, tested


def _test_finder(table: Table, recipe: Recipe, size: float) -> FindTest:
    grouped = recipe.usable & (table.levels > 2) & recipe.subset
    grouped_levels = np.where(grouped, table.levels, -1)
    other_levels = np.where(recipe.usable & ~grouped, table.levels, -1)
    places = {column: at for at, column in enumerate(np.flatnonzero(grouped).tolist())}
    # As the cases of a class go from 500 to 1,000, the least gain moves from the average gain to
    # most of the bits that name the column.
    large = min(max(size / table.classes / 500 - 1, 0.0), 1.0)
    floor = (1 - large, 0.9 * large) if recipe.gain_floor else (0.0, 0.0)
    labels, min_cases, leaf_ratio = table.labels, recipe.min_cases, recipe.leaf_ratio or inf

    def find_test(cases: Cases, counts: np.ndarray) -> Test | None:
        weights = counts.tolist()
        total = sum(weights)
        if max(weights) >= 0.999 * total or leaf_ratio * total < 1.5:
            return None
        scores = score_columns(cases, labels, counts, other_levels, min_cases, PER_CUT_OR_GAP)
        if places:
            groupings = score_groupings(cases, labels, counts, grouped_levels, min_cases, scores)
        column = _best_ratio(scores, total, *floor, leaf_ratio * total + 1.5)
        if column < 0:
            return None
        links = groupings[places[column]] if column in places else NO_LINKS
        return column, scores[column, THRESHOLD], links

    return find_test


@njit(cache=True)
def _best_ratio(
    scores: np.ndarray, cases: float, of_average: float, of_naming: float, most_branches: float
) -> int:
    """The column of highest gain ratio among those of enough gain, or -1.

    In a near tie, fewer branches win, and then more gain.
    """
    total, tests = 0.0, 0
    for column in range(len(scores)):
        if scores[column, GAIN] >= LEAST_GAIN and scores[column, BRANCHES] <= most_branches:
            total, tests = total + scores[column, GAIN], tests + 1
    if not tests:
        return -1
    floor = 0.999 * (of_average * total / tests + of_naming * log2(float(tests)) / cases)
    best, highest, fewest, most_gain = -1, 0.0, inf, 0.0
    for column in range(len(scores)):
        gain, branches = scores[column, GAIN], scores[column, BRANCHES]
        split_info = scores[column, SPLIT_INFO]
        if gain < max(floor, LEAST_GAIN) or branches > most_branches or split_info <= 0:
            continue
        simpler = branches < fewest or (branches == fewest and gain > most_gain + 1e-9)
        if gain / split_info > (0.999 * highest if simpler else highest + 1e-9):
            best, highest, fewest, most_gain = column, gain / split_info, branches, gain
    return best


def _largest_subtree(tree: Draft, node: int, subtrees: list[int]) -> int | None:
    """The largest that has a tenth of the cases and does not cut the same number again."""
    column, _, links = tree.test(node)
    others = [child for child in subtrees if len(links) or tree.test(child)[0] != column]
    largest = max(others, key=tree.size, default=None)
    return largest if largest and tree.size(largest) >= 0.1 * tree.size(node) else None


def _pruned_globally(tree: Tree) -> Tree:
    """Cut the subtrees that save fewest errors for their leaves, as cost-complexity pruning does,
    for as long as the training errors rise by no more than one standard error."""
    parents, as_leaf = tree.parents().tolist(), tree.errors()
    is_test = tree.nodes["branches"] > 0
    errors, leaves = np.where(is_test, 0, as_leaf), np.where(is_test, 0, 1)
    for node in range(len(parents) - 1, 0, -1):
        errors[parents[node]] += errors[node]
        leaves[parents[node]] += leaves[node]
    allowance = np.sqrt(errors[0] * (1 - errors[0] / tree.counts[0].sum()))
    while allowance > 0 and (affordable := is_test & (as_leaf - errors <= allowance)).any():
        saving = np.where(affordable, (as_leaf - errors) / (leaves - 1).clip(min=1), inf)
        weakest = []
        for node in np.flatnonzero(saving <= saving.min() + 1e-9).tolist():
            if is_test[node]:
                weakest.append(node)
                is_test[_subtree(tree, node)] = False
        allowance -= (as_leaf - errors)[weakest].sum()
        for node in weakest if allowance >= 0 else ():
            tree.nodes[node] = LEAF
            more_errors, fewer_leaves = as_leaf[node] - errors[node], leaves[node] - 1
            while node >= 0:
                errors[node] += more_errors
                leaves[node] -= fewer_leaves
                node = parents[node]
    return compact(tree)


def _with_leaves_joined(tree: Tree) -> Tree:
    """Under each test of a category, make one leaf of those that name the same class."""
    verdicts = tree.counts.argmax(axis=1)
    for node in np.flatnonzero(tree.nodes["branches"] > 2)[::-1].tolist():
        children = np.array(tree.children(node))
        keys = np.where(tree.nodes["branches"][children], children, -1 - verdicts[children])
        _, kept, branch = np.unique(keys, return_index=True, return_inverse=True)
        if 1 < len(kept) < len(children):
            counts = np.zeros((len(kept), tree.counts.shape[1]))
            np.add.at(counts, branch, tree.counts[children])
            places, links = children[: len(kept)], tree.test(node)[2]
            tree.nodes[places], tree.counts[places] = tree.nodes[children[kept]], counts
            tree.nodes["branches"][node], links[:, 1] = len(kept), branch[links[:, 1]]
    return compact(tree)


def _subtree(tree: Tree, top: int) -> list[int]:
    nodes = [top]
    for node in nodes:
        nodes += tree.children(node)
    return nodes
