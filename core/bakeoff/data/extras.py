"""Reads the columns that weight, order and group the rows."""

import numpy as np
import pandas as pd

from bakeoff.data.cells import Cells
from bakeoff.data.wording import count, quoted
from bakeoff.errors import InputError


def usable_rows(
    y: np.ndarray, weight: tuple[str, np.ndarray] | None, time: tuple[str, np.ndarray] | None
) -> tuple[np.ndarray, list[str]]:
    """Which rows have a label, a weight above 0 and a time; and a count of the others."""
    usable, notes = y >= 0, []
    lacks = []
    if weight:
        _check_weights(*weight, usable)
        lacks.append((weight[1] == 0, f"a weight of 0 in {weight[0]!r}"))
    if time:
        lacks.append((np.isnan(time[1]), f"no time in {time[0]!r}"))
    for lacking, what in lacks:
        notes += set_aside(np.count_nonzero(lacking & usable), what)
        usable = usable & ~lacking
    return usable, notes


def set_aside(rows: int | np.integer, what: str) -> list[str]:
    verb = "was" if rows == 1 else "were"
    return [f"{count(int(rows), 'row')} with {what} {verb} set aside."] if rows else []


def group_codes(cells: Cells) -> np.ndarray:
    """A row with a blank is a group of its own."""
    codes = cells.distinct.codes.astype(np.int64)
    blank = codes < 0
    codes[blank] = len(cells.distinct.texts) + np.arange(blank.sum())
    return pd.factorize(codes)[0]


def not_orderable(name: str, cells: Cells) -> InputError:
    texts = cells.distinct.texts
    holds = f"values such as {quoted(texts[0].as_py())}" if len(texts) else "nothing"
    return InputError(
        f"--time needs dates or numbers, but {name!r} holds {holds}.\n"
        "If these are dates, give their format with --date-format."
    )


def _check_weights(name: str, weights: np.ndarray, labelled: np.ndarray) -> None:
    wrong = labelled & ~(weights >= 0)
    if wrong.any():
        raise InputError(
            f"A weight must be a number of 0 or more, but {name!r} is blank, negative or no number "
            f"in {count(int(wrong.sum()), 'row')}. The first is row {wrong.argmax() + 1:,}."
        )
