"""Which rows train and which are tested, given their classes, groups and times."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bakeoff.data.dealing import deal_groups, deal_rows, renumber, shuffled_by
from bakeoff.data.rows import Rows
from bakeoff.errors import InputError

HISTORY = 0.4
"""With times, the share of the rows that comes before the first test window."""

SPARED_HISTORY = 1 / 3
"""The most of its history that a split gives up, so that groups seen there can be tested."""


@dataclass(frozen=True)
class Split:
    """Sorted int32 row positions. With times, some rows are on neither side."""

    train: np.ndarray
    test: np.ndarray


def folds(rows: Rows, count: int, seed: int) -> list[Split]:
    """Up to `count` splits whose test rows are disjoint.

    They are stratified and keep groups whole. With times each tests one window and trains on the
    rows before it, so the earliest rows are never tested, and two distinct times give one split.
    A split that would train on one class is left out, unless all would.
    """
    _require_two_sides(rows)
    if count < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {count}.")
    if rows.times is None:
        part = parts(rows, count, seed)
        return _learnable(rows, [_split(part != at, part == at) for at in range(part.max() + 1)])
    starts = _cuts(rows.times, np.linspace(HISTORY, 1, count, endpoint=False))
    return _learnable(rows, _forward(rows, rows.times, starts, seed))


def holdout(rows: Rows, size: int, seed: int) -> Split:
    """One split that tests about `size` rows: a stratified sample or, with times, the latest."""
    _require_two_sides(rows)
    size = min(max(size, 1), len(rows) - 1)
    if rows.times is not None:
        return _latest(rows, rows.times, size, seed)
    rng = np.random.default_rng(seed)
    if rows.groups is None:
        test = _sample_rows(rows.y, size, rng)
    else:
        test = _sample_groups(rows.y, renumber(rows.groups), size / len(rows), rng)
    return _split(~test, test)


def parts(rows: Rows, count: int, seed: int) -> np.ndarray:
    """Each row's part, numbered from 0 without gaps. There are at most `count`, and maybe one.

    Parts are stratified and keep groups whole. With times they are consecutive periods, and a
    group belongs to the period of its mean time.
    """
    if len(rows) < 2 or count < 2:
        return np.zeros(len(rows), np.int32)
    groups = None if rows.groups is None else renumber(rows.groups)
    if rows.times is not None:
        times = rows.times
        if groups is not None:
            times = (np.bincount(groups, times) / np.bincount(groups))[groups]
        starts = _cuts(times, np.arange(1, count) / count)
        # In a panel every group has about the same mean time, so periods cannot divide it evenly.
        if len(starts) >= (1 if groups is None else count - 1):
            return np.searchsorted(starts, times, side="right").astype(np.int32)
    rng = np.random.default_rng(seed)
    if groups is None:
        return deal_rows(rows.y, count, rng)
    return renumber(deal_groups(rows.y, groups, np.full(count, 1 / count), rng)[groups])


def _require_two_sides(rows: Rows) -> None:
    if len(rows) < 2:
        raise InputError("At least 2 rows are needed: some to train on and some to test on.")
    if rows.groups is not None and np.ptp(rows.groups) == 0:
        raise InputError(
            "All rows are in one group, so none can be held out for testing.\n"
            "Group by a column that has at least 2 values."
        )
    if rows.times is not None and not np.nanmin(rows.times) < np.nanmax(rows.times):
        raise InputError(
            "All rows have the same time, so there is no future to test on.\n"
            "Use a time column that has at least 2 values."
        )


def _learnable(rows: Rows, splits: list[Split]) -> list[Split]:
    return [split for split in splits if np.ptp(rows.y[split.train]) > 0] or splits


def _split(train: np.ndarray, test: np.ndarray) -> Split:
    return Split(np.flatnonzero(train).astype(np.int32), np.flatnonzero(test).astype(np.int32))


def _sample_rows(y: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Mark evenly spaced rows of the classes laid end to end, sparing one row of each class."""
    order = shuffled_by(y, rng)
    spare = order[1:][np.diff(y[order]) == 0]
    pool = spare if len(spare) else order
    size = min(size, len(pool))
    test = np.zeros(len(y), bool)
    test[pool[((np.arange(size) + 0.5) * len(pool) / size).astype(int)]] = True
    return test


def _sample_groups(
    y: np.ndarray, groups: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    """Mark whole groups, and leave every class in training if a test group remains."""
    held = deal_groups(y, groups, np.array([1 - share, share]), rng) == 1
    counts = np.bincount(y)
    trained = np.bincount(y[~held[groups]], minlength=len(counts))
    for label in np.flatnonzero((counts > 0) & (trained == 0)):
        if held.sum() > 1:
            held[groups[np.argmax(y == label)]] = False
    return held[groups]


def _cuts(times: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The distinct times that have most nearly these shares of the rows before them."""
    ordered = np.sort(times)
    changes = np.flatnonzero(ordered[1:] > ordered[:-1]) + 1
    if not len(changes):
        return ordered[:0]
    nearest = np.searchsorted((changes[1:] + changes[:-1]) / 2, shares * len(times))
    return ordered[changes[np.unique(nearest)]]


def _latest(rows: Rows, times: np.ndarray, size: int, seed: int) -> Split:
    def last(share: float) -> Split:
        return _forward(rows, times, _cuts(times, np.array([1 - share])), seed)[0]

    share = size / len(rows)
    split = last(share)
    if rows.groups is None or len(split.test) >= 0.8 * size:
        return split
    # Only some of a panel's groups are tested, so it takes a longer window to find enough rows.
    return last(min(share * size / len(split.test), max(share, 1 - HISTORY)))


def _forward(rows: Rows, times: np.ndarray, starts: np.ndarray, seed: int) -> list[Split]:
    """One split for the window from each start to the next."""
    sides = [(times < start, times >= start) for start in starts]
    for (_, window), (_, later) in pairwise(sides):
        window &= ~later
    if rows.groups is None:
        return [_split(past, window) for past, window in sides]
    groups = renumber(rows.groups)
    queue = np.random.default_rng(seed).permutation(groups.max() + 1)
    splits = []
    for index, (past, window) in enumerate(sides):
        turn = np.roll(queue, -index * len(queue) // len(sides))
        held = _test_groups(groups[past], groups[window], turn)[groups]
        splits.append(_split(past & ~held, window & held))
    return splits


def _test_groups(past: np.ndarray, window: np.ndarray, queue: np.ndarray) -> np.ndarray:
    """Mark the groups that a window tests, given the group of each earlier row and of its own.

    New groups cost nothing. One that was seen before takes its history out of training, so those
    are taken in the order of `queue` for as long as the history can spare them.
    """
    history = np.bincount(past, minlength=len(queue))
    present = np.bincount(window, minlength=len(queue)) > 0
    held = present & (history == 0)
    returning = queue[(present & (history > 0))[queue]]
    budget = SPARED_HISTORY * len(past)
    affordable = returning[history[returning] <= budget]
    held[affordable[np.cumsum(history[affordable]) <= budget]] = True
    if not held.any():
        held[returning[0]] = True
    return held
