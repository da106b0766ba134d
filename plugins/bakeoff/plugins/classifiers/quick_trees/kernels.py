"""Grows one tree of random cuts. A row meets all of a node's cuts at once, in vector registers.

The functions are small, allocate nothing and draw no random numbers, so that they compile fast.
"""

from typing import Any

import numpy as np
from numba import njit

TARGETS = 3
"""A row has this many targets for a cut to separate, and then its mass."""
DRAWS = 4
"""A node is a leaf if this many draws of cuts all leave one side too light."""
STOCK = 2**14
"""The length of `chance`, less one number for each cut."""

compiled = njit(cache=True, fastmath=True, error_model="numpy")
index = np.uint64


@compiled
def gather(X: np.ndarray, rows: np.ndarray, columns: np.ndarray, cells: np.ndarray) -> None:
    for at in range(len(rows)):
        row = index(rows[at])
        for lane in range(len(columns)):
            cells[at, lane] = X[row, index(columns[lane])]


@compiled
def _weigh_cuts(
    cells: np.ndarray, targets: np.ndarray, rows: np.ndarray, cuts: np.ndarray, above: np.ndarray
) -> None:
    """For each cut, the sums of the targets and the mass of the rows above it."""
    lanes, zero, one = len(cuts), np.float32(0), np.float32(1)
    for target in range(TARGETS + 1):
        for lane in range(lanes):
            above[target, lane] = 0
    # Two rows a turn halve the writes. If one is left over, it counts once.
    for at in range(0, len(rows), 2):
        a, b = rows[at], rows[min(at + 1, len(rows) - 1)]
        both = one if a != b else zero
        a0, a1, a2, a3 = targets[a, 0], targets[a, 1], targets[a, 2], targets[a, 3]
        b0, b1, b2, b3 = targets[b, 0], targets[b, 1], targets[b, 2], targets[b, 3]
        for lane in range(lanes):
            in_a = one if cells[a, lane] > cuts[lane] else zero
            in_b = both if cells[b, lane] > cuts[lane] else zero
            above[0, lane] += in_a * a0 + in_b * b0
            above[1, lane] += in_a * a1 + in_b * b1
            above[2, lane] += in_a * a2 + in_b * b2
            above[3, lane] += in_a * a3 + in_b * b3


@compiled
def _draw_cuts(
    cells: np.ndarray, rows: np.ndarray, chance: np.ndarray, at: int, cuts: np.ndarray
) -> None:
    """Each lies between two random rows, so cuts follow the rows' density. Where the two are
    equal, it lies on them or just below."""
    first, second, third = at % STOCK, (at + 4099) % STOCK, (at + 9001) % STOCK
    for lane in range(len(cuts)):
        a = cells[rows[np.uint32(chance[index(first + lane)] * len(rows))], lane]
        b = cells[rows[np.uint32(chance[index(second + lane)] * len(rows))], lane]
        share = chance[index(third + lane)]
        below = abs(a) * np.float32(1e-6) + np.float32(1e-30) if share < 0.5 else np.float32(0)
        cuts[lane] = a - below if a == b else a + (b - a) * share


@compiled
def _best_cut(
    targets: np.ndarray, rows: np.ndarray, above: np.ndarray, penalty: float, least_mass: float
) -> tuple[int, Any]:
    """The lane with the greatest gain, or -1, and that gain."""
    t0 = t1 = t2 = mass = np.float32(0)
    for row in rows:
        t0, t1 = t0 + targets[row, 0], t1 + targets[row, 1]
        t2, mass = t2 + targets[row, 2], mass + targets[row, 3]
    # Rounding must not pass an empty side off as a light one.
    least, best, most = max(least_mass, 1e-5 * mass), -1, np.float32(-1)
    for lane in range(above.shape[1]):
        a0, a1, a2, upper = above[0, lane], above[1, lane], above[2, lane], above[3, lane]
        b0, b1, b2, lower = t0 - a0, t1 - a1, t2 - a2, mass - upper
        if min(upper, lower) >= least:
            gain = (a0 * a0 + a1 * a1 + a2 * a2) / (upper + np.float32(penalty))
            gain += (b0 * b0 + b1 * b1 + b2 * b2) / (lower + np.float32(penalty))
            if gain > most:
                best, most = lane, gain
    return best, most - (t0 * t0 + t1 * t1 + t2 * t2) / (mass + penalty)


@compiled
def _partition(
    cells: np.ndarray, lane: int, cut: float, rows: np.ndarray, spare: np.ndarray
) -> int:
    """Put the rows above the cut last, in their order and with no branch. Counts the others."""
    lower = upper = 0
    for at in range(len(rows)):
        row = rows[at]
        is_above = cells[row, index(lane)] > cut
        rows[index(lower)] = spare[index(upper)] = row
        lower, upper = lower + 1 - is_above, upper + is_above
    for at in range(upper):
        rows[index(lower + at)] = spare[at]
    return lower


@compiled
def grow(
    cells: np.ndarray,
    targets: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    chance: np.ndarray,
    at: int,
    limits: tuple[int, float, float],
    work: np.ndarray,
    nodes: np.ndarray,
    splits: np.ndarray,
) -> int:
    """Split the rows of `order[0]` until they share a label, or reach `limits`: depth, penalty
    and least mass. Returns the number of nodes.

    A node has its first and last place in the order, its depth, its left child or 0, and its
    lane; the right child follows the left. `splits` has its cut and its gain.
    """
    deepest, penalty, least_mass = limits
    cuts, above = work[0], work[1:]
    nodes[0, 0], nodes[0, 1], nodes[0, 2] = 0, len(cells), 0
    node, count = 0, 1
    while node < count:
        start, end, depth = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        rows, draws = order[0, start:end], 0
        nodes[node, 3] = nodes[node, 4] = splits[node, 0] = splits[node, 1] = 0
        if depth < deepest:
            for row in rows:
                if labels[row] != labels[rows[0]]:
                    draws = DRAWS
                    break
        for _ in range(draws):
            at += len(cuts) + 1
            _draw_cuts(cells, rows, chance, at, cuts)
            _weigh_cuts(cells, targets, rows, cuts, above)
            lane, gain = _best_cut(targets, rows, above, penalty, least_mass)
            if lane < 0:
                continue
            middle = start + _partition(cells, lane, cuts[lane], rows, order[1])
            if start < middle < end:
                nodes[node, 3], nodes[node, 4] = count, lane
                splits[node, 0], splits[node, 1] = cuts[lane], max(gain, 0)
                nodes[count, 0], nodes[count, 1], nodes[count, 2] = start, middle, depth + 1
                count += 2
                nodes[count - 1, 0], nodes[count - 1, 1] = middle, end
                nodes[count - 1, 2] = depth + 1
                break
        node += 1
    return count


@compiled
def add_by_leaf(
    values: np.ndarray, order: np.ndarray, leaves: np.ndarray, sums: np.ndarray
) -> None:
    """`values` are by rows, and `sums` by leaves, in their second dimension."""
    for leaf in range(len(leaves)):
        for column in range(len(values)):
            total = np.float32(0)
            for row in order[leaves[leaf, 0] : leaves[leaf, 1]]:
                total += values[column, row]
            sums[column, leaf] = total
