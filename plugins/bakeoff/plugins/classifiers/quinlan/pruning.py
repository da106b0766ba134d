"""Error-based pruning, with subtree raising (Quinlan 1993, chapter 4)."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist

import numpy as np
from numba import njit
from numba.extending import register_jitable

from bakeoff.plugins.classifiers.quinlan.cases import Division, Table, divide
from bakeoff.plugins.classifiers.quinlan.gain import SLACK
from bakeoff.plugins.classifiers.quinlan.tree import LEAF, Draft, with_room

MARGIN = 0.1
"""The simpler tree wins unless it is expected to make this many more errors."""


@dataclass(frozen=True)
class Pruning:
    """How a tree is pruned."""

    confidence: float
    to_raise: Callable[[Draft, int, list[int]], int | None] | None
    """Given a node and its children that have tests, names the child that might take its place."""
    pool_below: float = 0.0
    """Sibling leaves that are lighter than this are judged as one."""
    regrow: Callable[[Draft, int, np.ndarray, np.ndarray], None] | None = None
    """Grows a leaf again from its rows and weights, below a test that was raised."""


def prune(tree: Draft, table: Table, rows: np.ndarray, weights: np.ndarray, how: Pruning) -> None:
    """From the leaves up, replace each subtree by a leaf or by one of its own branches wherever
    that is expected to make no more errors on new cases."""
    bound = (how.confidence, NormalDist().inv_cdf(1 - how.confidence), how.pool_below)
    # A node's expected errors: as a leaf until it has been judged, and then as what it became.
    expected = _expected_errors(tree.counts[:1], *bound)
    waiting = [(0, rows.copy(), weights.copy(), False, how.regrow)] if tree.children(0) else []
    while waiting:
        node, rows, weights, children_done, regrow = waiting.pop()
        if not children_done:
            waiting.append((node, rows, weights, True, regrow))
            own, cases_of = _refill(tree, node, table, rows, weights)
            expected = with_room(expected, tree.used_nodes)
            expected[own.start : own.stop] = _expected_errors(
                tree.counts[own.start : own.stop], *bound
            )
            waiting += [(child, *cases_of(child), False, regrow) for child in tree.tests_among(own)]
            continue
        own, as_branch = tree.children(node), inf
        as_tree = sum(expected[own.start : own.stop].tolist())
        subtrees = tree.tests_among(own)
        heir = how.to_raise(tree, node, subtrees) if how.to_raise and subtrees else None
        if heir in subtrees:
            as_branch = _errors_below(tree.nodes, tree.links, heir, table, rows, weights, *bound)
        if expected[node] <= min(as_tree, as_branch) + MARGIN + SLACK:
            tree.nodes[node] = LEAF
        elif heir is not None and as_branch <= as_tree + MARGIN + SLACK:
            tree.nodes[node] = tree.nodes[heir]
            if regrow and tree.size(heir) < 0.95 * tree.size(node):
                own, cases_of = _refill(tree, node, table, rows, weights)
                for child in own:
                    tree.nodes[child] = LEAF
                    regrow(tree, child, *cases_of(child))
            waiting.append((node, rows, weights, False, None))
        else:
            expected[node] = as_tree


def _refill(
    tree: Draft, node: int, table: Table, rows: np.ndarray, weights: np.ndarray
) -> tuple[range, Callable[[int], tuple[np.ndarray, np.ndarray]]]:
    """Send these cases through a node's test and recount.

    Return its children, and a function that gives the rows and weights of one of them.
    """
    column, threshold, links = tree.test(node)
    parts = Division(*divide(table, column, threshold, links, rows, weights))
    old = tree.children(node)
    if len(parts.counts) > len(old):
        first = tree.split(node, column, threshold, parts.links, parts.counts)
        tree.nodes[first : first + len(old)] = tree.nodes[old.start : old.stop]
    else:
        first = old.start
        tree.counts[first : old.stop] = parts.counts
    if len(parts.rows) == len(rows):
        # Reordered in place, a path of any depth needs one copy of the cases.
        rows[:], weights[:] = parts.rows, parts.weights
    else:
        rows, weights = parts.rows, parts.weights
    offsets = parts.offsets.tolist()

    def cases_of(child: int) -> tuple[np.ndarray, np.ndarray]:
        span = slice(offsets[child - first], offsets[child - first + 1])
        return rows[span], weights[span]

    return range(first, first + len(parts.counts)), cases_of


@register_jitable
def _upper_errors(size: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit of the errors of a leaf that got `errors` of `size` wrong."""
    if size < SLACK:
        return 0.0
    # From one error on, Wilson's limit with a continuity correction.
    seen, limit = max(errors, 1.0), max(size, 1.0)
    if seen + 0.5 < size:
        rate = (seen + 0.5) / size
        spread = z * sqrt(rate * (1 - rate) / size + z * z / (4 * size * size))
        limit = size * (rate + z * z / (2 * size) + spread) / (1 + z * z / size)
    if errors >= 1:
        return limit
    # With none, the exact binomial limit; in between, a straight line.
    flawless = size * (1 - confidence ** (1 / size))
    return flawless + errors * (limit - flawless)


@njit(cache=True)
def _expected_errors(
    counts: np.ndarray, confidence: float, z: float, pool_below: float
) -> np.ndarray:
    """The errors expected of sibling leaves. The light ones' are all charged to the first."""
    expected, pool = np.zeros(len(counts), np.float64), np.zeros(counts.shape[1], np.float64)
    bearer, pool_size, pool_most = -1, 0.0, 0.0
    for leaf in range(len(counts)):
        size, most = 0.0, 0.0
        for label in range(counts.shape[1]):
            size, most = size + counts[leaf, label], max(most, counts[leaf, label])
        if size >= pool_below - SLACK:
            expected[leaf] = _upper_errors(size, size - most, confidence, z)
            continue
        bearer, pool_size = leaf if bearer < 0 else bearer, pool_size + size
        for label in range(counts.shape[1]):
            pool[label] += counts[leaf, label]
            pool_most = max(pool_most, pool[label])
    if bearer >= 0:
        expected[bearer] = _upper_errors(pool_size, pool_size - pool_most, confidence, z)
    return expected


@njit(cache=True)
def _errors_below(
    nodes: np.ndarray,
    links: np.ndarray,
    top: int,
    table: Table,
    rows: np.ndarray,
    weights: np.ndarray,
    confidence: float,
    z: float,
    pool_below: float,
) -> float:
    """The errors expected of the subtree at `top`, were it to get these cases."""
    total, waiting = 0.0, [(top, rows, weights)]
    while waiting:
        at, rows, weights = waiting.pop()
        node = nodes[at]
        own = links[node.first_link : node.first_link + node.links]
        rows, weights, offsets, counts, _, _, _ = divide(
            table, node.column, node.threshold, own, rows, weights
        )
        expected = _expected_errors(counts, confidence, z, pool_below)
        for branch in range(len(counts)):
            child, start, stop = node.first_child + branch, offsets[branch], offsets[branch + 1]
            if branch < node.branches and nodes[child].branches and start < stop:
                waiting.append((child, rows[start:stop], weights[start:stop]))
            else:
                total += expected[branch]
    return total
