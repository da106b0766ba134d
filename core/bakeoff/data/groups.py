"""Finds a repeating identifier, such as a patient's, whose rows mostly share a label.

A model could score well on such a table just by recognising the patient. An ordinary category
may share labels too, but its rows are otherwise no more alike than any others of their class.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bakeoff.data.hints import hint, says_id
from bakeoff.data.kinds import Typed
from bakeoff.data.numbers import plain_numbers
from bakeoff.data.strings import sample

FEWEST_GROUPS = 10
"""Fewer cannot be dealt into folds."""
SCREENED_ROWS = 30_000
COMPARED_COLUMNS = 60
COMPARED_PAIRS = 3000


@dataclass(frozen=True)
class Sharing:
    """How the rows that have a value in common agree on the label."""

    groups: int
    size: float
    agreement: float
    """The chance that another row with the same value has the same label."""
    kappa: float
    """That, from 0 for chance to 1."""
    z: float
    """Standard errors above chance."""


@dataclass(frozen=True)
class Repeating:
    name: str
    sharing: Sharing
    is_code: bool
    """If not, it is a measurement that happens to tell the groups apart, and stays a predictor."""


def find_repeating(
    candidates: Sequence[Typed], predictors: Sequence[Typed], y: np.ndarray, rows: np.ndarray
) -> Repeating | None:
    """`rows` leaves out the copies of a row. Of several, the likeliest identifier wins."""
    found = {}
    for typed in candidates:
        if typed.column.kind != "number" and len(typed.cells.distinct.texts) == len(y):
            continue
        few = rows[:: len(rows) // SCREENED_ROWS + 1]
        sharing = _sharing(typed.values[few], y[few])
        if len(few) < len(rows) and not _is_settled(typed, sharing, few):
            sharing = _sharing(typed.values[rows], y[rows])
        if sharing and sharing.kappa >= 0.2 and sharing.z >= 2:
            others = [other for other in predictors if other is not typed]
            if others and _identifies(
                typed, sharing, others, y, rows, len(others) == len(predictors)
            ):
                name, is_code = typed.column.name, _is_code(typed, sharing)
                named = says_id(name) or hint(name) in ("person", "identifier")
                rank = (not named, not is_code, _is_scattered(typed, sharing), sharing.groups)
                found[rank] = Repeating(name, sharing, is_code)
    return found[min(found)] if found else None


def _is_settled(typed: Typed, sharing: Sharing | None, few: np.ndarray) -> bool:
    """Whether a sample of a large table shows that the column is no repeating identifier."""
    if sharing is None:
        return len(pd.unique(typed.values[few])) < FEWEST_GROUPS
    return sharing.kappa < 0.1 and sharing.size > 1.1


def _sharing(values: np.ndarray, y: np.ndarray) -> Sharing | None:
    codes, distinct = pd.factorize(values)
    if not FEWEST_GROUPS <= len(distinct) < len(values):
        return None
    classes = int(y.max()) + 1
    cells = (codes + 1) * classes + y
    if len(distinct) * classes > 20 * len(y):
        cells, together = np.unique(cells, return_counts=True)
    else:
        together = np.bincount(cells)
        cells = np.flatnonzero(together)
        together = together[cells]
    group, label = np.divmod(cells, classes)
    sizes = np.bincount(group, together)[group]
    shared = (group > 0) & (sizes > 1)
    together, sizes, rows = together[shared], sizes[shared], together[shared].sum()
    if not rows:
        return None
    chance = ((np.bincount(label[shared], together) / rows) ** 2).sum()
    if chance > 0.999:
        return None
    agreement = (together * (together - 1) / (sizes - 1)).sum() / rows
    comparisons = rows - (together / sizes).sum()
    z = (agreement - chance) * np.sqrt(comparisons / (chance * (1 - chance)))
    size = np.count_nonzero(codes >= 0) / len(distinct)
    return Sharing(len(distinct), size, agreement, (agreement - chance) / (1 - chance), z)


def _identifies(
    typed: Typed,
    sharing: Sharing,
    others: Sequence[Typed],
    y: np.ndarray,
    rows: np.ndarray,
    left_out: bool,
) -> bool:
    name, kappa = typed.column.name, sharing.kappa
    if hint(name) == "person" and (kappa >= 0.5 or sharing.groups >= 30 or says_id(name)):
        return True
    if hint(name) == "identifier" and says_id(name) and kappa >= 0.5:
        return True
    if sharing.z < 2.5:
        return False
    rows = np.random.default_rng(0).permutation(rows[~np.isnan(typed.values[rows])])
    likeness = _likeness(typed.values, others, y, rows)
    sure = sharing.z >= 4 and sharing.groups >= 20
    if not _is_code(typed, sharing):
        few_rows = sharing.size <= 50 or hint(name) != "ordinary"
        return sure and few_rows and kappa >= 0.8 and likeness >= 0.6
    if kappa < 0.5:
        return sure and likeness >= 0.6 and 3 <= sharing.size <= 20
    if likeness >= 0.4 and (sharing.groups >= 20 or kappa >= 0.8):
        return True
    return sure and kappa >= 0.8 and not left_out and _looks_issued(typed, sharing, y, rows)


def _looks_issued(typed: Typed, sharing: Sharing, y: np.ndarray, rows: np.ndarray) -> bool:
    """With rows that are not alike, only the values themselves can mark an identifier."""
    values = typed.values if typed.column.kind == "number" else plain_numbers(typed.cells, ".")
    if values is None and not _has_digits(typed):
        return False
    if _are_even(typed.values) and values is None:
        return True
    if sharing.groups < 30 or sharing.size > 20:
        return False
    return values is None or _are_even(values) or _neighbours_differ(values, y, rows)


def _is_code(typed: Typed, sharing: Sharing) -> bool:
    """Whether it could be an identifier: a label, a count from 0 or 1, or a long number."""
    name = typed.column.name
    if says_id(name) or hint(name) in ("person", "identifier"):
        return True
    if hint(name) == "ordinary":
        return False
    if typed.column.kind != "number":
        return typed.column.kind == "category" and (sharing.size <= 50 or _has_digits(typed))
    low = np.nanmin(typed.values)
    return bool(low >= 1000 or (low >= 0 and not _is_scattered(typed, sharing)))


def _is_scattered(typed: Typed, sharing: Sharing) -> bool:
    span = np.nanmax(typed.values) - np.nanmin(typed.values)
    return typed.column.kind == "number" and bool(span >= 1.2 * sharing.groups)


def _has_digits(typed: Typed) -> bool:
    texts = sample(typed.cells.distinct.texts)
    return sum(bool(re.search("[0-9]", text)) for text in texts) > 0.8 * len(texts)


def _are_even(values: np.ndarray) -> bool:
    """Whether every value has as many rows as every other, as a measurement never would."""
    return bool(np.ptp(np.unique(values[~np.isnan(values)], return_counts=True)[1]) == 0)


def _neighbours_differ(values: np.ndarray, y: np.ndarray, rows: np.ndarray) -> bool:
    """A measurement that decides the label gives close values the same one."""
    rows = rows[np.argsort(values[rows], kind="stable")]
    next_value = np.diff(values[rows]) != 0
    chance = 1 - ((np.bincount(y[rows]) / len(rows)) ** 2).sum()
    return bool((np.diff(y[rows]) != 0)[next_value].mean() > 0.6 * chance)


def _likeness(
    values: np.ndarray, others: Sequence[Typed], y: np.ndarray, rows: np.ndarray
) -> float:
    """From 0 to 1: how much closer rows with one value are than like-labelled ones with the next.

    It is that of the column a third of the way down, since only some traits stay with a patient.
    """
    rows = rows[np.lexsort((values[rows], y[rows]))]
    pairs = np.column_stack([rows[:-1], rows[1:]])[np.diff(y[rows]) == 0]
    same = values[pairs[:, 0]] == values[pairs[:, 1]]
    within, between = (
        part[:: len(part) // COMPARED_PAIRS + 1] for part in (pairs[same], pairs[~same])
    )
    if not len(within) or not len(between):
        return 0.0
    gains = []
    for other in others[:: len(others) // COMPARED_COLUMNS + 1]:
        both = other.values[np.vstack([within, between])]
        if other.column.kind in ("number", "date"):
            ranks = np.searchsorted(np.sort(both, axis=None), both)
            distances = np.abs(ranks[:, 0] - ranks[:, 1])
        else:
            distances = np.nan_to_num(both[:, 0], nan=-1) != np.nan_to_num(both[:, 1], nan=-1)
        apart = distances[len(within) :]
        if np.count_nonzero(apart) >= 0.1 * len(apart):
            gains.append(1 - distances[: len(within)].mean() / apart.mean())
    return float(np.quantile(gains, 2 / 3, method="lower")) if gains else 0.0
