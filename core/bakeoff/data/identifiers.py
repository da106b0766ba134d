"""Finds the columns that name a row rather than describe it."""

import re

import numpy as np
import pandas as pd

from bakeoff.data.hints import hint, is_row_name, says_id
from bakeoff.data.kinds import Typed
from bakeoff.data.strings import sample

NEARLY_ALL = 0.9
FEWEST_ROWS = 10
"""Among fewer, all values differ by chance, and only a name can mark an identifier."""


def why_identifier(typed: Typed, rows: np.ndarray | slice) -> str | None:
    """For categories, text and whole numbers. `rows` leaves out the copies of a row."""
    name, kind = typed.column.name, typed.column.kind
    values = typed.values[rows]
    blank = np.isnan(values)
    filled = values[~blank] if blank.any() else values
    named = says_id(name) or hint(name) in ("person", "identifier")
    if len(filled) < (3 if named else max(FEWEST_ROWS, len(values) / 2)):
        return None
    if kind == "number":
        return _why_serial(name, filled, named)
    if len(typed.cells.distinct.texts) < NEARLY_ALL * len(filled):
        return None
    if kind == "text":
        is_code = says_id(name) or _is_numbered(sample(typed.cells.distinct.texts))
    else:
        is_code = named or hint(name) != "ordinary"
    return "an identifier: nearly every row has its own" if is_code else None


def _is_numbered(texts: list[str]) -> bool:
    """As in Customer 1, Customer 2."""
    stems = {re.sub(r"[0-9]+", "", text) for text in texts}
    return len(stems) <= len(texts) / 10 and all(
        re.fullmatch(r"(\S+ ){1,2}#?\d+", t) for t in texts
    )


def _why_serial(name: str, values: np.ndarray, named: bool) -> str | None:
    count = len(values)
    if np.count_nonzero(np.diff(values[:2000]) == 1) >= NEARLY_ALL * (min(count, 2000) - 1):
        # Files that were joined end to end number their rows more than once.
        restarts = is_row_name(name) or len(pd.unique(values)) >= max(FEWEST_ROWS, count / 3)
        if restarts and (hint(name) != "ordinary" or count >= 200):
            return "a row number"
    if values.min() >= 0 and values.max() < NEARLY_ALL * count - 1:
        return None
    gaps = np.diff(np.sort(values))
    repeats = np.count_nonzero(gaps == 0)
    if repeats > (1 - NEARLY_ALL) * count:
        return None
    if named and (says_id(name) or is_row_name(name) or repeats <= 0.01 * count):
        return "an identifier: nearly every row has its own"
    # Measurements this close together would tie about half as often as they differ by 1.
    neighbours = np.count_nonzero(gaps == 1)
    crowded = neighbours >= 30 or (neighbours == count - 1 and hint(name) != "ordinary")
    if crowded and repeats <= 0.03 * neighbours and (hint(name) != "ordinary" or count >= 200):
        return "an identifier: whole numbers that are close together, yet never repeat"
    if not repeats and hint(name) != "ordinary" and _look_drawn(values):
        return "an identifier: long whole numbers that never repeat"
    return None


def _look_drawn(values: np.ndarray) -> bool:
    """Long numbers of one width, evenly spread; or a rising run that covers a narrow range."""
    low, high = values.min(), values.max()
    if low < 10_000 or len(values) < 30:
        return False
    is_unix_time = any(6e8 * scale < low < high < 2.2e9 * scale for scale in (1, 1e3))
    same_width = int(np.log10(low)) == int(np.log10(high))
    narrow_run = bool((np.diff(values) > 0).all()) and high - low < 0.1 * low
    # The Kolmogorov-Smirnov distance from a uniform distribution, against its 1% point.
    distance = np.abs(np.sort(values - low) / (high - low) - np.linspace(0, 1, len(values))).max()
    even = len(values) >= 100 and distance < 1.63 / np.sqrt(len(values))
    return not is_unix_time and bool((same_width and low >= 1e7 and even) or narrow_run)
