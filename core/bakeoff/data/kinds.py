"""Decides what kind each column is. This is the only place that does, for every format."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bakeoff.contract.task import Kind
from bakeoff.data import dates, numbers
from bakeoff.data.cells import Cells, Reading
from bakeoff.data.column import Column
from bakeoff.data.conventions import Settled
from bakeoff.data.options import Conventions
from bakeoff.data.strings import matches, sample
from bakeoff.errors import InputError

LONGEST_EXACT = 1e15
"""Whole numbers with more digits than a float holds are codes, not amounts."""


@dataclass(frozen=True)
class Typed:
    """A column with its kind. Categories and texts are numbered in order of appearance."""

    column: Column
    cells: Cells
    reading: Reading

    @property
    def values(self) -> np.ndarray:
        return self.reading.values

    @cached_property
    def whole(self) -> bool:
        """Whether it holds whole numbers and nothing else but blanks."""
        return self.column.kind == "number" and _all_whole(self.values)


def guess(name: str, cells: Cells, settled: Settled) -> Typed:
    if cells.declared:
        return _coded(name, cells, "category", "declared as a category")
    if cells.holds == "instants":
        return _date(name, cells, settled, "dates")
    decimal = settled.decimal(name)
    plain = numbers.plain_numbers(cells, decimal)
    if plain is not None and not _only_words(cells, plain):
        number = Column(name, "number", why="numbers", decimal=decimal)
        return _number_or_code(Typed(number, cells, numbers.within_range(Reading(plain))), settled)
    for attempt in (_plain_date, _written_date, _dressed_number, _measure, _clock):
        if typed := attempt(name, cells, settled):
            return typed
    if why := _why_text(cells):
        return _coded(name, cells, "text", why)
    return _coded(name, cells, "category", f"{len(cells.distinct.texts):,} different values")


def _only_words(cells: Cells, values: np.ndarray) -> bool:
    """NA and None are blanks only beside numbers."""
    return bool(np.isnan(values[0]) and np.isnan(values).all()) and len(cells.distinct.texts) > 1


def as_kind(name: str, cells: Cells, kind: Kind, settled: Settled) -> Typed:
    why = "set by --type"
    if kind in ("category", "text"):
        return _coded(name, cells, kind, why)
    if kind == "image":
        raise InputError(f"Column {name!r} holds no images.")
    if kind == "date":
        typed = _date(name, cells, settled, why)
    else:
        clock = cells.holds == "text" and dates.resembles_clocks(cells)
        unit = numbers.shared_unit(cells) if cells.holds == "text" else ""
        column = Column(name, kind, why=why, decimal=settled.decimal(name), unit=unit, clock=clock)
        typed = Typed(column, cells, column.read(cells, Conventions()))
    if "odd" in typed.reading.remarks and np.isnan(typed.values).all():
        hint = " Give its format with --date-format." if kind == "date" else ""
        example = typed.reading.remarks["odd"][1]
        raise InputError(f"No cell of {name!r} is a {kind}; one is {example[:60]!r}.{hint}")
    return typed


def _coded(name: str, cells: Cells, kind: Kind, why: str) -> Typed:
    codes = cells.distinct.codes
    values = codes.astype(np.float64)
    values[codes < 0] = np.nan
    return Typed(Column(name, kind, why=why), cells, Reading(values))


def _date(name: str, cells: Cells, settled: Settled, why: str) -> Typed:
    column = Column(name, "date", why=why, date_format=settled.date_format(name))
    return Typed(column, cells, column.read(cells, Conventions()))


def _plain_date(name: str, cells: Cells, settled: Settled) -> Typed | None:
    values = None if settled.given.date_format else dates.plain_dates(cells)
    if values is None:
        return None
    return Typed(Column(name, "date", why="dates"), cells, Reading(values))


def _written_date(name: str, cells: Cells, settled: Settled) -> Typed | None:
    # Bare digits are read as numbers first, and are dates only if every one of them is.
    punctuated = matches(cells.distinct.texts[:50], "[0-9][^0-9]|[^0-9][0-9]").any()
    formatted = dates.fits_format(cells, settled.given.date_format)
    if not (formatted or (punctuated and dates.resembles_dates(cells))):
        return None
    typed = _date(name, cells, settled, "dates")
    odd = typed.reading.remarks.get("odd", (0, ""))[0]
    return typed if odd < np.count_nonzero(~np.isnan(typed.values)) else None


def _measure(name: str, cells: Cells, settled: Settled) -> Typed | None:
    if not (unit := numbers.shared_unit(cells)):
        return None
    column = Column(
        name, "number", why=f"numbers in {unit}", decimal=settled.decimal(name), unit=unit
    )
    return Typed(column, cells, column.read(cells, Conventions()))


def _clock(name: str, cells: Cells, settled: Settled) -> Typed | None:
    if not dates.resembles_clocks(cells):
        return None
    column = Column(name, "number", why="times of day, in seconds", clock=True)
    return Typed(column, cells, dates.read_clocks(cells))


def _dressed_number(name: str, cells: Cells, settled: Settled) -> Typed | None:
    if not numbers.resembles_numbers(cells):
        return None
    distinct, decimal = cells.distinct, settled.decimal(name)
    values, marked = numbers.dressed_numbers(cells, decimal)
    errors = matches(distinct.texts, "^#[A-Z/0]+[!?]?$|^#+$")
    words = (marked["odd"] & ~errors) | marked["bound"]
    truths = ~matches(distinct.texts, "[0-9]")
    amounts = ~np.isnan(values) & ~words & ~truths
    word_rows, amount_rows = distinct.counts[words].sum(), distinct.counts[amounts].sum()
    if amounts.sum() > 10:
        fits = word_rows <= 0.2 * amount_rows or amounts.sum() >= 5 * words.sum()
    else:
        # Among a few values, a word that recurs is a level like the others: 0, 1, 2 and 3+.
        recurs = word_rows > 2 * words.sum() and word_rows > 0.02 * amount_rows
        fits = amounts.any() and word_rows <= 0.25 * amount_rows and not recurs
    if not fits:
        return None
    column = Column(name, "number", why="numbers", decimal=decimal)
    reading = numbers.within_range(distinct.reading(values, marked))
    return _number_or_code(Typed(column, cells, reading), settled)


def _number_or_code(typed: Typed, settled: Settled) -> Typed:
    """Digits are not always an amount."""
    name, cells, values = typed.column.name, typed.cells, typed.values
    if not typed.whole:
        return typed
    least = np.fmin.reduce(values, initial=np.inf)
    if 19000101 <= least < 21000000 and np.fmax.reduce(values) < 21000000:
        dated = _date(name, cells, settled, "dates, written as yyyymmdd")
        if np.isnan(dated.values).sum() == np.isnan(values).sum():
            return dated
    if np.count_nonzero(values >= LONGEST_EXACT) > len(values) / 2 and _all_digits(cells):
        return _coded(name, cells, "category", "codes too long to be amounts")
    if cells.holds == "text" and _zero_padded(cells, values):
        return _coded(name, cells, "category", "codes with leading zeros")
    return typed


def _all_whole(values: np.ndarray) -> bool:
    return not any((np.floor(part) < part).any() for part in (values[:32], values))


def _all_digits(cells: Cells) -> bool:
    return bool(matches(cells.distinct.texts, "^[0-9]+$").mean() > 0.9)


def _zero_padded(cells: Cells, values: np.ndarray) -> bool:
    padded = np.count_nonzero(cells.starts_with("0") & (values >= 1))
    if not padded:
        return False
    texts = cells.distinct.texts.filter(~cells.distinct.absent)
    if not _all_digits(cells) and not matches(texts, "^0[0-9]+$").any():
        return False
    return bool(padded >= 0.01 * len(values)) or len(set(map(len, sample(texts)))) == 1


def _why_text(cells: Cells) -> str | None:
    """Text has words that say more than the value as a whole, which seldom repeats."""
    distinct = cells.distinct
    count, rows = len(distinct.texts), np.count_nonzero(distinct.codes >= 0)
    if count < 5 or (count <= 20 and count < 0.8 * rows):
        return None
    texts = sample(distinct.texts)
    words = np.mean([_count_words(text) for text in texts])
    lettered = np.mean([bool(re.search(r"[^\W\d_]{2}", text)) for text in texts]) > 0.8
    varied = count >= 0.5 * rows or (count > 1000 and count >= 0.1 * rows)
    if lettered and (words >= 5 or (words >= 3 and count > 100) or (words >= 1.8 and varied)):
        return f"free text, about {words:.0f} words a cell"
    if count >= 0.9 * rows and count > 20 and _are_names(texts):
        return "words or addresses that seldom repeat"
    return None


def _count_words(text: str) -> float:
    """Chinese, Japanese and Thai put no spaces between words."""
    return len(text.split()) + len(re.findall("[\u0e00-\u0e7f\u3040-\u9fff]", text)) / 3


def _are_names(texts: list[str]) -> bool:
    """Words, web addresses and sequences have telling parts, where a serial code has none."""
    if np.mean([bool(re.match(r"https?://|www\.", text)) for text in texts]) > 0.5:
        return True
    lengths = set(map(len, texts))
    if len(lengths) == 1 and max(lengths) <= 16:
        return False
    return bool(np.mean([not re.search(r"[0-9@]", text) for text in texts]) > 0.7)
