"""The training cases, and how a test divides them among its branches."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable

from bakeoff.plugins.classifiers.quinlan.tree import LIGHTEST

EVERY_BRANCH = -1
GOLDEN_RATIO = 0.6180339887498949


class Table(NamedTuple):
    """The training rows."""

    columns: np.ndarray
    """The values by column and row: numbers or level indices, and NaN for blanks."""
    levels: np.ndarray
    """Each column's number of levels, or 0 if it holds numbers."""
    labels: np.ndarray
    classes: int


class Cases(NamedTuple):
    """The cases at one node, with every column sorted. Dividing them keeps them sorted."""

    rows: np.ndarray
    weights: np.ndarray
    values: np.ndarray
    """Each column's values in rising order, blanks last."""
    order: np.ndarray
    """The position in `rows` that each of `values` belongs to."""


class Division(NamedTuple):
    """Cases after a test. Branch b has those from `offsets[b]` up to `offsets[b + 1]`."""

    rows: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    counts: np.ndarray
    """The weight by branch and class."""
    links: np.ndarray
    """The test's links, with a new branch for each level that occurred and had none."""
    branch: np.ndarray
    """Where each of the original cases went."""
    position: np.ndarray
    """Its place among the cases of that branch."""


def sorted_cases(table: Table, rows: np.ndarray, weights: np.ndarray) -> Cases:
    values = table.columns.take(rows, axis=1)
    order = np.empty(values.shape, dtype=np.int32)
    for column, levels in enumerate(table.levels.tolist()):
        keys = values[column]
        if 0 < levels < 2**16:
            # NumPy sorts 16-bit keys by radix, in linear time.
            order[column] = np.fmin(keys, levels).astype(np.uint16).argsort(kind="stable")
        else:
            order[column] = keys.argsort()
        values[column] = keys[order[column]]
    return Cases(rows, weights, values, order)


def reweighted(cases: Cases, weights: np.ndarray) -> Cases:
    """The cases with new weights, less those whose weight is now 0."""
    kept = weights > 0
    if kept.all():
        return cases._replace(weights=weights)
    cells, shape = kept[cases.order], (len(cases.order), -1)
    positions = (kept.cumsum() - 1).astype(np.int32)
    values, order = cases.values[cells].reshape(shape), cases.order[cells].reshape(shape)
    return Cases(cases.rows[kept], weights[kept], values, positions[order])


@njit(cache=True)
def divide(
    table: Table,
    column: int,
    threshold: float,
    links: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
) -> tuple:
    """Apply a test, and return the fields of a `Division`.

    A case with a blank goes down every branch, with its weight shared as the other cases' is.
    """
    values, branch, branches = table.columns[column], np.empty(len(rows), np.int64), 2
    for case in range(len(rows)):
        value = values[rows[case]]
        if np.isnan(value):
            branch[case] = EVERY_BRANCH
        else:
            branch[case] = int(value) if table.levels[column] else int(value > threshold)
    if table.levels[column]:
        links, branches = _levels_to_branches(branch, links, table.levels[column])
    shares = _share_blanks(branch, weights, branches)

    position, filled, shared = np.empty(len(rows), np.int64), np.zeros(branches, np.int64), 0
    for case in range(len(rows)):
        if branch[case] == EVERY_BRANCH:
            position[case] = shared
            shared += 1
    for case in range(len(rows)):
        if branch[case] != EVERY_BRANCH:
            position[case] = shared + filled[branch[case]]
            filled[branch[case]] += 1
    offsets = np.zeros(branches + 1, np.int64)
    for each in range(branches):
        offsets[each + 1] = offsets[each] + filled[each] + (shared if shares[each] else 0)

    new_rows, new_weights = np.empty(offsets[-1], np.int64), np.empty(offsets[-1], np.float64)
    counts = np.zeros((branches, table.classes), np.float64)
    for case in range(len(rows)):
        blank = branch[case] == EVERY_BRANCH
        for each in range(0 if blank else branch[case], branches if blank else branch[case] + 1):
            if shares[each] or not blank:
                weight = weights[case] * shares[each] if blank else weights[case]
                new_rows[offsets[each] + position[case]] = rows[case]
                new_weights[offsets[each] + position[case]] = weight
                counts[each, table.labels[rows[case]]] += weight
    return new_rows, new_weights, offsets, counts, links, branch, position


@register_jitable
def _levels_to_branches(
    branch: np.ndarray, links: np.ndarray, levels: int
) -> tuple[np.ndarray, int]:
    """Replace the levels in `branch` by their branches. Return all the links, and how many."""
    absent, unlinked = 0, -1
    slot, linked, branches = np.zeros(levels, np.int64), 0, 0
    for level in branch:
        if level != EVERY_BRANCH:
            slot[level] = unlinked
    for link in range(len(links)):
        slot[links[link, 0]] = links[link, 1] + 1
        branches = max(branches, links[link, 1] + 1)
    complete = np.empty((min(levels, len(links) + len(branch)), 2), np.int64)
    for level in range(levels):
        if slot[level] == unlinked:
            branches += 1
            slot[level] = branches
        if slot[level] != absent:
            complete[linked, 0], complete[linked, 1] = level, slot[level] - 1
            linked += 1
    for case in range(len(branch)):
        if branch[case] != EVERY_BRANCH:
            branch[case] = slot[branch[case]] - 1
    return complete[:linked], branches


@register_jitable
def _share_blanks(branch: np.ndarray, weights: np.ndarray, branches: int) -> np.ndarray:
    """Each branch's share of the cases that have a value.

    Fractions multiply with every test, so where they would be too light or too many a case goes
    whole to one branch. Such cases are dealt out evenly, in proportion to the shares.
    """
    shares, known, blanks = np.zeros(branches, np.float64), 0.0, 0
    for case in range(len(branch)):
        if branch[case] == EVERY_BRANCH:
            blanks += 1
        else:
            shares[branch[case]] += weights[case]
            known += weights[case]
    cumulative, running = np.empty(branches, np.float64), 0.0
    for each in range(branches):
        shares[each] = shares[each] / known if known else 1 / branches
        running += shares[each]
        cumulative[each] = running
    too_many, turn = blanks * branches > 8 * len(branch) + 100_000, 0.0
    for case in range(len(branch) if blanks else 0):
        if branch[case] == EVERY_BRANCH and (too_many or weights[case] < LIGHTEST * branches):
            turn = (turn + GOLDEN_RATIO) % 1.0
            low, high = 0, branches - 1
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if cumulative[middle] <= turn else (low, middle)
            branch[case] = low
    return shares


@njit(cache=True)
def divide_sorted(
    values: np.ndarray,
    order: np.ndarray,
    offsets: np.ndarray,
    branch: np.ndarray,
    position: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The `values` and `order` of each branch, flattened, end to end. No branch may be empty."""
    width, branches = len(values), len(offsets) - 1
    new_values = np.empty(width * offsets[-1], np.float64)
    new_order = np.empty(width * offsets[-1], np.int32)
    cursor = np.empty(branches, np.int64)
    for each in range(branches):
        cursor[each] = width * offsets[each]
    for column in range(width):
        for rank in range(values.shape[1]):
            value, case = values[column, rank], order[column, rank]
            only = branch[case]
            if only != EVERY_BRANCH:
                new_values[cursor[only]], new_order[cursor[only]] = value, position[case]
                cursor[only] += 1
                continue
            for each in range(branches):
                new_values[cursor[each]], new_order[cursor[each]] = value, position[case]
                cursor[each] += 1
    return new_values, new_order
