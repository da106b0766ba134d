"""Tests that send a group of levels down each branch."""

from math import inf, isnan, lgamma, log, log2

import numpy as np
from numba import njit
from numba.extending import register_jitable

from bakeoff.plugins.classifiers.quinlan.cases import Cases
from bakeoff.plugins.classifiers.quinlan.gain import BRANCHES, GAIN, SLACK, SPLIT_INFO, xlogx

MOST_GROUPS = 64
"""Merging pairs takes cubic time, so more levels than this are first binned by their classes."""


def _log_stirling_numbers(most: int) -> np.ndarray:
    """At [n, k], log2 of the number of ways to put n things in k groups."""
    table = np.full((most + 1, MOST_GROUPS + 1), -inf)
    table[0, 0], bits = 0.0, np.log2(np.arange(1, MOST_GROUPS + 1))
    for n in range(1, most + 1):
        table[n, 1:] = np.logaddexp2(table[n - 1, :-1], bits + table[n - 1, 1:])
    return table


_LOG_STIRLING = _log_stirling_numbers(4 * MOST_GROUPS)


@njit(cache=True)
def score_groupings(
    cases: Cases,
    row_labels: np.ndarray,
    counts: np.ndarray,
    levels: np.ndarray,
    min_cases: float,
    scores: np.ndarray,
) -> list[np.ndarray]:
    """Score the best grouping of each column whose `levels` is above 0. Return their links."""
    total, groupings = 0.0, []
    for label in range(len(counts)):
        total += counts[label]
    for column in range(len(levels)):
        if levels[column] <= 0:
            continue
        table = np.zeros((min(levels[column], len(cases.rows)), len(counts)), np.float64)
        links, present = np.empty((len(table), 2), np.int64), 0
        for rank in range(len(cases.rows)):
            value, case = cases.values[column, rank], cases.order[column, rank]
            if isnan(value):
                break
            if not present or value != links[present - 1, 0]:
                links[present, 0], links[present, 1] = int(value), present
                present += 1
            table[present - 1, row_labels[cases.rows[case]]] += cases.weights[case]
        groupings.append(links[:present])
        if present > 1:
            _merge_levels(table[:present], total, min_cases, links[:present], scores[column])
    return groupings


@register_jitable
def _merge_levels(
    table: np.ndarray, total: float, min_cases: float, links: np.ndarray, score: np.ndarray
) -> None:
    """Start with a group for each level, and keep merging the pair that loses least information.

    The stage with the best gain ratio goes into `links` and `score`. Its gain is net of the bits
    that it takes to say which grouping it is.
    """
    present, group = len(table), np.empty(len(table), np.int64)
    sizes, bits = np.empty(present, np.float64), np.empty(present, np.float64)
    known = np.zeros((1, table.shape[1]), np.float64)
    for level in range(present):
        group[level] = level
        for label in range(table.shape[1]):
            known[0, label] += table[level, label]
    known_size, before = _pooled(known, 0, 0, 0.0)
    count, best, first_stage = present, -inf, True
    losses = np.zeros((MOST_GROUPS, MOST_GROUPS), np.float64)
    stale = -1
    while True:
        after, spread, large = 0.0, 0.0, 0
        for each in range(count):
            if stale < 0 or each == stale:
                sizes[each], bits[each] = _pooled(table, each, each, 0.0)
            after, spread = after + bits[each], spread + xlogx(sizes[each])
            large += sizes[each] >= min_cases - SLACK
        if count < 2 or not large:
            return
        cost = _grouping_bits(present, count)
        split_info = (xlogx(total) - xlogx(total - known_size) - spread) / total
        ratio = (before - after - cost) / total / max(split_info, 1e-12)
        if first_stage or ratio >= best - 1e-12:
            best, score[GAIN] = ratio, (before - after) / total - cost / known_size
            score[SPLIT_INFO], score[BRANCHES] = split_info, count
            for level in range(present):
                links[level, 1] = group[level]
        first_stage = False
        if count > MOST_GROUPS:
            table = _binned(table, sizes, group)
            count = len(table)
            continue
        if count == 2:
            return
        # The last two large groups stay apart, or the test would have no two usable branches.
        apart_from = min_cases - SLACK if large == 2 else inf
        stale = _merge_closest(table[:count], sizes, bits, losses, stale, apart_from, group)
        count -= 1


@register_jitable
def _merge_closest(
    table: np.ndarray,
    sizes: np.ndarray,
    bits: np.ndarray,
    losses: np.ndarray,
    stale: int,
    apart_from: float,
    group: np.ndarray,
) -> int:
    """Merge the closest two groups into the earlier, and move the last group into the gap.

    `losses` is up to date but for the group `stale`, or for all if that is -1. Return the merged
    group.
    """
    least, kept, gone, last = inf, 0, 1, len(table) - 1
    for one in range(last):
        for other in range(one + 1, last + 1):
            if stale in (-1, one, other):
                loss = _pooled(table, one, other, 1.0)[1] - bits[one] - bits[other]
                losses[one, other] = losses[other, one] = loss
            if losses[one, other] < least - SLACK and min(sizes[one], sizes[other]) < apart_from:
                least, kept, gone = losses[one, other], one, other
    for label in range(table.shape[1]):
        table[kept, label] += table[gone, label]
        table[gone, label] = table[last, label]
    sizes[gone], bits[gone] = sizes[last], bits[last]
    for other in range(last):
        losses[gone, other] = losses[other, gone] = losses[last, other]
    for level in range(len(group)):
        if group[level] == gone:
            group[level] = kept
        elif group[level] == last:
            group[level] = gone
    return kept


@register_jitable
def _binned(table: np.ndarray, sizes: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Group the levels by their largest class and its share. Return the groups' class weights."""
    classes = table.shape[1]
    steps = max(MOST_GROUPS // classes, 1)
    numbers, count = np.zeros(MOST_GROUPS, np.int64), 0
    groups = np.zeros((MOST_GROUPS, classes), np.float64)
    for level in range(len(table)):
        largest = 0
        for label in range(classes):
            largest = label if table[level, label] > table[level, largest] else largest
        lead = (table[level, largest] / sizes[level] * classes - 1) / max(classes - 1, 1)
        key = (largest * steps + min(int(lead * steps), steps - 1)) % MOST_GROUPS
        if not numbers[key]:
            count += 1
            numbers[key] = count
        group[level] = numbers[key] - 1
        for label in range(classes):
            groups[group[level], label] += table[level, label]
    return groups[:count]


@register_jitable
def _pooled(table: np.ndarray, one: int, other: int, times: float) -> tuple[float, float]:
    """The weight and the bits of one group, with another added so many times."""
    size, bits = 0.0, 0.0
    for label in range(table.shape[1]):
        weight = table[one, label] + times * table[other, label]
        size, bits = size + weight, bits - xlogx(weight)
    return size, bits + xlogx(size)


@register_jitable
def _grouping_bits(levels: int, groups: int) -> float:
    if groups == levels:
        return 0.0
    if levels < len(_LOG_STIRLING):
        return _LOG_STIRLING[levels, groups]
    return levels * log2(float(groups)) - lgamma(groups + 1.0) / log(2.0)
