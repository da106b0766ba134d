"""Reads numbers as people write them: 1,234.5 and 1.234,5, $12, (3), 40% and <0.01.

A cell that can be read in one way only is read that way. The column's decimal mark settles the
others, such as 1.234, so that a cell's value never depends on the cells around it.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data.cells import ABSENT, BLANKS, Cells, Reading, Remark, flags, matches, sample

LARGEST = 1e30
"""Larger values are cut to this, which float32 holds with room to spare."""

_SPACES = " \u00a0\u202f\u2009"
_SIGNS = "$€£¥₹₩₽₺₪₫฿₴₦₱¢￥"
_CODES = ["USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "NZD", "SEK", "NOK"]
_CODES += ["DKK", "PLN", "CZK", "BRL", "MXN", "ZAR", "kr", "zł", "Kč", "円", "元"]
_DRESS = "<>=≤≥()+-−%" + _SPACES + _SIGNS + "".join(_CODES)


def _pattern(mark: str, thousands: str) -> str:
    """In the syntax that Python and Arrow share."""
    gap, sign = f"[{_SPACES}]*", "[-+−]"
    money = f"(?:(?:US|R|A|C|NZ|HK)?[{_SIGNS}]|{'|'.join(_CODES)})"
    between = f"[{thousands}'’{_SPACES}]"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if thousands == "," else ""
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{between}[0-9]{{3}})+{lakhs})"
    digits = f"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    amount = f"(?:{money}{gap})?{digits}(?:{gap}(?:%|{money}))?"
    signed = f"(?:{sign}{gap})?{amount}|{money}{gap}{sign}{gap}{digits}|{digits}-"
    bracketed = f"(?:{money}{gap})?\\({amount}\\)"
    return f"^(?:[<>≤≥]=?{gap})?(?:{signed}|{bracketed})$"


_WITH = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_FITS = {mark: re.compile(pattern).match for mark, pattern in _WITH.items()}
_TWO_WAYS = "^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*$"
_NAMED = {"inf": np.inf, "-inf": -np.inf, "infinity": np.inf, "-infinity": -np.inf}
_NAMED |= {"+inf": np.inf, "true": 1.0, "false": 0.0}
_NO_NUMBER = pa.array([*BLANKS, "NA", "N/A", "NULL", "null", "None"], pa.large_string())


@dataclass(frozen=True)
class Spelling:
    """What a column's cells show of a convention: a decimal mark, or an order of day and month."""

    shown: str | None = None
    doubtful: str | None = None
    """Where they show none, a cell whose value depends on it."""


def decimal_mark(cells: Cells) -> Spelling:
    if cells.holds != "text" or not (cells.contains(b".") or cells.contains(b",")):
        return Spelling()
    if not cells.contains(b",") and any(_needs(".", text) for text in cells.head):
        return Spelling(".")
    if not cells.contains(b".") and any(_needs(",", text) for text in cells.head):
        return Spelling(",")
    if not resembles_numbers(cells):
        return Spelling()
    texts = cells.distinct.texts
    point, comma = matches(texts, _WITH["."]), matches(texts, _WITH[","])
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    if points or commas:
        return Spelling("." if points >= commas else ",")
    doubtful = point & matches(texts, _TWO_WAYS)
    return Spelling(None, texts[int(doubtful.argmax())].as_py() if doubtful.any() else None)


def resembles_numbers(cells: Cells) -> bool:
    """Whether enough texts are numbers to make reading them all worth the time."""
    if len(cells.head) > 8 and all(map(_is_number, cells.head)):
        return True
    texts = [text for text in sample(cells.distinct.texts, 60) if text.lower() not in ABSENT]
    return sum(map(_is_number, texts)) > 0.25 * len(texts)


def plain_numbers(cells: Cells, decimal: str) -> np.ndarray | None:
    """The values, if every cell is a bare number or a blank. This is the fast path."""
    array = cells.array
    if cells.holds == "numbers":
        return np.asarray(array.to_numpy(zero_copy_only=False), np.float64)
    if decimal == ",":
        if cells.contains(b"."):
            return None
        array = pc.replace_substring(array, ",", ".")
    try:
        # A cast that fails is slow, so the first cells try it for the rest.
        if all(cells.head) and len(cells.head) == min(16, len(array)):
            try:
                array[:1000].cast(pa.float64())
                return array.cast(pa.float64()).to_numpy(zero_copy_only=False)
            except pa.ArrowInvalid:
                pass
        if len(array) > 1000:
            _cast_tidied(array[:200])
        return _cast_tidied(array)
    except pa.ArrowInvalid:
        return None


def read_numbers(cells: Cells, decimal: str) -> Reading:
    plain = plain_numbers(cells, decimal) if cells.holds != "instants" else None
    if plain is not None:
        return within_range(Reading(plain))
    values, marked = dressed_numbers(cells, decimal)
    return within_range(cells.distinct.reading(values, marked))


def dressed_numbers(cells: Cells, decimal: str) -> tuple[np.ndarray, dict[Remark, np.ndarray]]:
    """The value of each distinct text, and which of them deserve a remark."""
    texts = cells.distinct.texts
    other = "," if decimal == "." else "."
    fits = matches(texts, _WITH[decimal])
    contrary = ~fits
    contrary[~fits] = matches(texts.filter(~fits), _WITH[other])
    values = np.full(len(texts), np.nan)
    values[fits] = _undress(texts.filter(fits), decimal)
    values[contrary] = _undress(texts.filter(contrary), other)
    rest = ~(fits | contrary)
    named = pc.index_in(pc.ascii_lower(texts.filter(rest)), value_set=pa.array(list(_NAMED)))
    values[rest] = np.array([*_NAMED.values(), np.nan])[named.fill_null(-1).to_numpy()]
    bound = ~rest & matches(texts, "^[<>≤≥]")
    odd = np.isnan(values) & ~cells.distinct.absent
    return values, {"odd": odd, "bound": bound, "contrary": contrary}


def within_range(reading: Reading) -> Reading:
    values = reading.values
    if not (np.abs(values) > LARGEST).any():
        return reading
    infinite = np.isinf(values)
    remarks = dict(reading.remarks)
    if infinite.any():
        remarks["infinite"] = (int(infinite.sum()), str(values[infinite][0]))
    return Reading(np.where(infinite, np.nan, values.clip(-LARGEST, LARGEST)), remarks)


def _cast_tidied(array: Any) -> np.ndarray:
    tidy = pc.ascii_trim_whitespace(array)
    tidy = pc.if_else(pc.is_in(tidy, value_set=_NO_NUMBER), None, tidy)
    return tidy.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _undress(texts: Any, decimal: str) -> np.ndarray:
    if not len(texts):
        return np.empty(0)
    digits = pc.utf8_trim(texts, _DRESS)
    present = Cells(digits)
    for separator in ("," if decimal == "." else ".") + "'’" + _SPACES:
        if present.contains(separator.encode()[-1:]):
            digits = pc.replace_substring(digits, separator, "")
    if decimal == ",":
        digits = pc.replace_substring(digits, ",", ".")
    values = digits.cast(pa.float64()).to_numpy()
    values = np.where(matches(texts, "^[^0-9]*[-−(]|-$"), -values, values)
    return np.where(flags(pc.match_substring(texts, "%")), values / 100, values)


def _is_number(text: str) -> bool:
    return bool(_FITS["."](text) or _FITS[","](text))


def _needs(mark: str, text: str) -> bool:
    return bool(_FITS[mark](text)) and not _FITS["," if mark == "." else "."](text)
