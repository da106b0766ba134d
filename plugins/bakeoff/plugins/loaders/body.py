"""Takes out of a table's rows those that are not data, and says so."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from bakeoff.plugins.loaders.layout import excerpt, is_figure

_TOTAL = re.compile(
    r"(grand |sub-?)?totals?:?|sum|summe|gesamt|totaal|totale|合计|合計", re.IGNORECASE
)


class Tally:
    """Counts odd rows by what was done with them, for one note on each kind."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def add(self, what: str, count: int = 1, where: str = "") -> None:
        if count:
            self._counts[what] += count
            self._first.setdefault(what, where and f", starting with {where}")

    def notes(self) -> list[str]:
        return [f"{what}: {count:,}{self._first[what]}." for what, count in self._counts.items()]


def data_rows(
    frame: pd.DataFrame,
    names: Sequence[str] | None,
    tally: Tally,
    is_last: bool = True,
    keep_gaps: bool = False,
) -> np.ndarray:
    """A mask of a frame of text, without its empty rows, repeats of the header and last totals.

    `is_last` says that the table ends here, and `keep_gaps` spares the empty rows, apart from a
    run of them at the end, such as spreadsheets leave.
    """
    first = frame.iloc[:, 0].str.strip()
    is_filled = ~_rows_equal_to([""] * frame.shape[1], frame, first)
    keep = np.ones_like(is_filled) if keep_gaps else is_filled.copy()
    filled = np.flatnonzero(is_filled)
    has_totals = is_last and len(filled) > 2 and _is_totals(frame, filled[-1])
    if has_totals:
        tally.add("Rows of totals left out", 1, excerpt(list(frame.iloc[filled[-1]])))
        filled = filled[:-1]
    foot = keep[filled[-1] + 1 :] if len(filled) else keep[:0]
    if has_totals or (is_last and len(foot) > 1 and frame.shape[1] > 1):
        foot[:] = False
    tally.add("Empty rows left out", int((~keep).sum()) - has_totals)
    if names and len(names) > 1 and not any(map(is_figure, names)):
        is_repeat = _rows_equal_to(names, frame, first)
        tally.add("Repeats of the header left out", int(is_repeat.sum()))
        keep &= ~is_repeat
    return keep


def _rows_equal_to(cells: Sequence[str], frame: pd.DataFrame, first: pd.Series) -> np.ndarray:
    """Nearly always the first column rules out every row, and the others are never read."""
    equal = np.array(first == cells[0], dtype=bool)
    for at in range(1, len(cells)):
        if not equal.any():
            break
        equal[equal] = frame.iloc[equal, at].str.strip() == cells[at]
    return equal


def _is_totals(frame: pd.DataFrame, last: int) -> bool:
    at = next(at for at in range(frame.shape[1]) if frame.iat[last, at].strip())
    if not _TOTAL.fullmatch(frame.iat[last, at].strip()):
        return False
    cells = [cell.strip() for cell in frame.iloc[last]]
    figures = [column for column in range(at + 1, len(cells)) if cells[column]]
    if not figures or not all(is_figure(cells[column]) for column in figures):
        return False
    if (frame.iloc[:last, at] == frame.iat[last, at]).any():
        return False
    numbers = frame.iloc[: last + 1, figures].apply(pd.to_numeric, errors="coerce")
    return "" in cells or bool(np.isclose(numbers.iloc[:-1].sum(), numbers.iloc[-1]).any())
