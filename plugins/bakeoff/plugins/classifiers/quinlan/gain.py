"""The information gain of each column's best test (Quinlan 1986, 1993 and 1996)."""

from math import inf, isnan, log2

import numpy as np
from numba import njit
from numba.extending import register_jitable

from bakeoff.plugins.classifiers.quinlan.cases import Cases

GAIN, SPLIT_INFO, THRESHOLD, BRANCHES = range(4)
"""The fields of a column's score. The gain is -inf where the column offers no test."""

FREE, PER_CUT, PER_CUT_OR_GAP = range(3)
"""What a threshold costs: nothing (ID3); the bits that pick it among the possible cuts (C4.5
release 8); or the lesser of that and the bits that pick its gap in the column's range (C5.0)."""

SLACK = 1e-6
"""Sums of fractional weights that differ by less than this are equal."""

_WHOLE = np.arange(4096.0) * np.log2(np.arange(4096.0).clip(min=1))


@register_jitable
def xlogx(weight: float) -> float:
    """A set of cases holds xlogx(its weight) less the sum of xlogx(each class's weight) bits."""
    if weight <= 0:
        return 0.0
    if weight < len(_WHOLE) and weight == int(weight):
        return _WHOLE[int(weight)]
    return weight * log2(weight)


@register_jitable
def case_labels(rows: np.ndarray, row_labels: np.ndarray) -> np.ndarray:
    labels = np.empty(len(rows), np.int64)
    for case in range(len(rows)):
        labels[case] = row_labels[rows[case]]
    return labels


@njit(cache=True)
def score_columns(
    at_node: Cases,
    row_labels: np.ndarray,
    counts: np.ndarray,
    levels: np.ndarray,
    min_cases: float,
    threshold_cost: int,
) -> np.ndarray:
    """Score the columns at a node whose classes weigh `counts`. Those with levels < 0 are skipped.

    Only the cases that have a value yield gain; the blanks count as one more branch in the split
    information.
    """
    _, weights, values, order = at_node
    labels = case_labels(at_node.rows, row_labels)
    scores = np.zeros((len(values), 4), np.float64)
    known, work = np.empty(len(counts), np.float64), np.zeros((3, len(counts)), np.float64)
    touched, total = np.empty(len(counts), np.int64), 0.0
    for label in range(len(counts)):
        total += counts[label]
    for column in range(len(values)):
        scores[column, GAIN] = -inf
        if levels[column] < 0 or values[column, 0] == values[column, -1]:
            continue
        for label in range(len(counts)):
            known[label] = counts[label]
        end, blank = values.shape[1], 0.0
        while end and isnan(values[column, end - 1]):
            end -= 1
            known[labels[order[column, end]]] -= weights[order[column, end]]
            blank += weights[order[column, end]]
        sorted_values, cases, weight = values[column, :end], order[column, :end], total - blank
        if levels[column]:
            after, spread, threshold, branches = _branch_per_level(
                sorted_values, cases, labels, weights, min_cases, work[0], touched
            )
        else:
            after, spread, threshold, branches = _best_cut(
                sorted_values,
                cases,
                labels,
                weights,
                known,
                min_cases,
                threshold_cost,
                work,
                touched,
            )
        before = xlogx(weight)
        for label in range(len(counts)):
            before -= xlogx(known[label])
        if branches and (
            levels[column] or threshold_cost == FREE or before - after > SLACK * total
        ):
            scores[column, GAIN] = (before - after) / total
            scores[column, SPLIT_INFO] = (xlogx(total) - xlogx(blank) - spread) / total
            scores[column, THRESHOLD], scores[column, BRANCHES] = threshold, branches
    return scores


@register_jitable
def _branch_per_level(
    values: np.ndarray,
    cases: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    min_cases: float,
    tally: np.ndarray,
    touched: np.ndarray,
) -> tuple[float, float, float, int]:
    """The bits left in the branches, the sum of xlogx(their weights), no threshold, and their
    number, which is 0 unless two of them have `min_cases`. `tally` comes and is left zeroed."""
    after, spread, size, branches, large, pending = 0.0, 0.0, 0.0, 0, 0, 0
    for rank in range(len(values)):
        label, weight = labels[cases[rank]], weights[cases[rank]]
        if not tally[label] and weight:
            touched[pending] = label
            pending += 1
        tally[label] += weight
        size += weight
        if rank + 1 == len(values) or values[rank + 1] != values[rank]:
            for index in range(pending):
                after -= xlogx(tally[touched[index]])
                tally[touched[index]] = 0.0
            spread += xlogx(size)
            branches += 1
            large += size >= min_cases - SLACK
            size, pending = 0.0, 0
    return after + spread, spread, 0.0, branches if large >= 2 else 0


@register_jitable
def _best_cut(
    values: np.ndarray,
    cases: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    known: np.ndarray,
    min_cases: float,
    threshold_cost: int,
    work: np.ndarray,
    touched: np.ndarray,
) -> tuple[float, float, float, int]:
    """As `_branch_per_level`, for the best threshold. The bits left include its cost."""
    # Each step updates only the classes that it moved, so many classes cost no more than two.
    moved, below, terms = work[0], work[1], work[2]
    total, class_terms = 0.0, 0.0
    for label in range(len(known)):
        below[label], terms[label] = 0.0, xlogx(known[label])
        total += known[label]
        class_terms += terms[label]
    if threshold_cost != FREE:
        min_cases = max(min_cases, min(0.1 * total / len(known), 25.0))
    least, spread, best, cuts, size, pending = inf, 0.0, 0, 0, 0.0, 0
    for rank in range(len(values) - 1):
        label, weight = labels[cases[rank]], weights[cases[rank]]
        if not moved[label] and weight:
            touched[pending] = label
            pending += 1
        moved[label] += weight
        size += weight
        if values[rank] == values[rank + 1] or min(size, total - size) < min_cases - SLACK:
            continue
        for index in range(pending):
            label = touched[index]
            below[label] += moved[label]
            term = xlogx(below[label]) + xlogx(known[label] - below[label])
            class_terms += term - terms[label]
            moved[label], terms[label] = 0.0, term
        cuts, pending, sides = cuts + 1, 0, xlogx(size) + xlogx(total - size)
        if sides - class_terms < least - 1e-9 * total:
            least, spread, best = sides - class_terms, sides, rank
    for index in range(pending):
        moved[touched[index]] = 0.0
    if not cuts:
        return 0.0, 0.0, 0.0, 0
    low, high, choices = values[best], values[best + 1], float(cuts)
    if threshold_cost == PER_CUT_OR_GAP:
        choices = min(choices, (values[-1] - values[0]) / (high - low))
    # C4.5 and C5.0 go on to lower the threshold to a value in the table. It starts a hair above
    # half way, so that rounding cannot put 0.2 above the middle of 0.1 and 0.3.
    cost, hair = (0.0, 0.0) if threshold_cost == FREE else (log2(choices), 1e-9)
    middle = low * (0.5 - hair) + high * (0.5 + hair)
    return least + cost, spread, middle if low <= middle < high else low, 2
