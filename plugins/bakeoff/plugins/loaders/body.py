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
            self._first.setdefault(what, where)

    def notes(self) -> list[str]:
        return [
            f"{what}: {count:,}" + (f" (the first is {where})." if where else ".")
            for what, count in self._counts.items()
            for where in [self._first[what]]
        ]


def data_rows(
    frame: pd.DataFrame, names: Sequence[str] | None, tally: Tally, keep_gaps: bool = False
) -> np.ndarray:
    """A mask without empty rows and repeats of the header. The frame holds text."""
    keep = np.ones(len(frame), dtype=bool)
    if not keep_gaps:
        keep[empty := _rows_equal_to(frame, [""] * frame.shape[1])] = False
        tally.add("Empty rows left out", len(empty))
    if names and len(names) > 1 and not any(map(is_figure, names)):
        keep[repeats := _rows_equal_to(frame, names)] = False
        tally.add("Repeats of the header left out", len(repeats))
    return keep


def rows_before_foot(frame: pd.DataFrame, tally: Tally) -> int:
    """How many rows come before the empty rows and the totals at the end. The frame holds text."""
    is_filled = np.ones(len(frame), dtype=bool)
    is_filled[_rows_equal_to(frame, [""] * frame.shape[1])] = False
    filled = np.flatnonzero(is_filled)
    has_totals = len(filled) > 2 and _is_totals(frame, filled[-1])
    if has_totals:
        tally.add("Rows of totals left out", 1, excerpt(list(frame.iloc[filled[-1]])))
        filled = filled[:-1]
    end = int(filled[-1]) + 1 if len(filled) else 0
    tally.add("Empty rows left out", len(frame) - end - has_totals)
    return end


def _rows_equal_to(frame: pd.DataFrame, cells: Sequence[str]) -> np.ndarray:
    """Nearly always the first column rules out every row, and the others are never read."""
    rows = np.flatnonzero(frame.iloc[:, 0].str.strip() == cells[0])
    for at in range(1, len(cells)):
        if not len(rows):
            break
        rows = rows[(frame.iloc[rows, at].str.strip() == cells[at]).to_numpy()]
    return rows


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
