"""Reads numbers as people write them: 1,234.5 and 1.234,5, $12, (3), 40% and <0.01.

A cell that can be read in one way only is read that way. The column's decimal mark settles the
others, such as 1.234, so that a cell's value never depends on the cells around it.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data.cells import ABSENT, BLANKS, Cells, Reading, Remark
from bakeoff.data.limits import LARGEST
from bakeoff.data.strings import flags, matches, sample, text_buffers, without_empty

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
_MEASURE = re.compile(r"(.{0,30}[0-9]) ?((?:°|[^\W\d_]){1,10}(?:[/ ][a-zA-Z²³]{1,6})?)")
_MULTIPLES = ("k", "m", "b", "mm", "mn", "bn", "mio", "thousand", "million", "billion", "lakh")
_NAMED = {"inf": np.inf, "-inf": -np.inf, "infinity": np.inf, "-infinity": -np.inf}
_NAMED |= {"+inf": np.inf, "true": 1.0, "false": 0.0}
_NARROW = str.maketrans("０１２３４５６７８９．，－％", "0123456789.,-%")
_FLOAT = pa.float64()
_NO_NUMBER = pa.array([*BLANKS, "NA", "N/A", "NULL", "null", "None"], pa.large_string())


@dataclass(frozen=True)
class Spelling:
    """What a column's cells show of a convention: a decimal mark, or an order of day and month."""

    shown: str | None = None
    doubtful: str | None = None
    """Where they show none, a cell whose value depends on it."""


def decimal_mark(cells: Cells) -> Spelling:
    if cells.holds != "text":
        return Spelling()
    for mark, other in (".,", ",."):
        if any(_needs(mark, text) for text in cells.head) and not cells.contains(other.encode()):
            return Spelling(mark)
    if not (cells.contains(b".") or cells.contains(b",")):
        return Spelling()
    if not resembles_numbers(cells):
        unit = shared_unit(cells)
        return decimal_mark(without_unit(cells, unit)) if unit else Spelling()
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
    texts = _sampled(cells)
    return sum(map(_is_number, texts)) > 0.25 * len(texts)


def shared_unit(cells: Cells) -> str:
    """The one unit of many different numbers, as in 12.5 kg. Some cells may go without it."""
    texts = _sampled(cells)
    units = Counter(map(_unit_of, texts))
    del units[""]
    if not units or len(set(map(_stem, units))) > 1 + len(texts) / 20:
        return ""
    unit = units.most_common(1)[0][0]
    fitting = sum(count for other, count in units.items() if _stem(other) == _stem(unit))
    # Beside 5k, a bare 800 is not in thousands; and 12a among house numbers is no measure.
    if fitting > 0.1 * len(texts) and len(unit) > 1 and _stem(unit) not in _MULTIPLES:
        fitting += sum(map(_is_number, texts))
    is_plain = fitting == len(texts) >= 5 and all(map(_unlike_code, texts))
    return unit if is_plain or fitting > max(10, 0.9 * len(texts)) else ""


def mixed_units(cells: Cells) -> list[str]:
    """A cell for each unit, where many different numbers are written in a few, as kg and lb."""
    texts = _sampled(cells)
    measures = [text for text in texts if _unit_of(text) and _unlike_code(text)]
    examples = {_stem(_unit_of(text)): text for text in measures}
    are_amounts = len(measures) + sum(map(_is_number, texts)) > max(10, 0.9 * len(texts))
    return list(examples.values()) if are_amounts and 2 <= len(examples) <= 5 else []


def without_unit(cells: Cells, unit: str) -> Cells:
    if not unit or cells.holds != "text":
        return cells
    plural = "s?" if len(_stem(unit)) > 1 else ""
    ending = rf"(?i)([0-9])\s*\Q{_stem(unit)}\E{plural}\s*$"
    return Cells(pc.replace_substring_regex(cells.array, ending, r"\1"))


def plain_numbers(cells: Cells, decimal: str) -> np.ndarray | None:
    """The values, if every cell is a bare number or a blank. This is the fast path."""
    if cells.holds == "numbers":
        return np.asarray(cells.array.to_numpy(zero_copy_only=False), np.float64)
    if decimal == "," and cells.contains(b"."):
        return None
    try:
        if len(cells) > 2000:
            _cast(cells.chunks[0][:100], decimal)  # A cast is slow to fail, so try a few first.
        parts = [_cast(chunk, decimal) for chunk in cells.chunks]
    except pa.ArrowInvalid:
        return None
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def read_numbers(cells: Cells, decimal: str) -> Reading:
    plain = plain_numbers(cells, decimal) if cells.holds != "instants" else None
    if plain is not None:
        return within_range(Reading(plain))
    values, marked = dressed_numbers(cells, decimal)
    return within_range(cells.distinct.reading(values, marked))


def dressed_numbers(cells: Cells, decimal: str) -> tuple[np.ndarray, dict[Remark, np.ndarray]]:
    """The value of each distinct text, and which of them deserve a remark."""
    texts = _narrow(cells.distinct.texts)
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
    if max(-np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)) <= LARGEST:
        return reading
    infinite = np.isinf(values)
    remarks = dict(reading.remarks)
    if infinite.any():
        remarks["infinite"] = (int(infinite.sum()), str(values[infinite][0]))
    return Reading(np.where(infinite, np.nan, values.clip(-LARGEST, LARGEST)), remarks)


def _cast(texts: Any, decimal: str) -> np.ndarray:
    if decimal == ",":
        texts = pc.replace_substring(texts, ",", ".")
    offsets, data = text_buffers(texts)
    written = data[offsets[0] : offsets[-1]]
    if len(written) and (written.min() <= ord(" ") or written.max() > ord("9")):
        texts = pc.ascii_trim_whitespace(texts)
        texts = pc.if_else(pc.is_in(texts, value_set=_NO_NUMBER), None, texts)
    else:
        texts = without_empty(texts)
    return texts.cast(_FLOAT).to_numpy(zero_copy_only=False)


def _narrow(texts: Any) -> Any:
    """East Asian keyboards type full-width digits."""
    if not Cells(texts).contains("０".encode()[:1]):
        return texts
    return pa.array([text.translate(_NARROW) for text in texts.to_pylist()], texts.type)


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


def _sampled(cells: Cells) -> list[str]:
    return [text for text in sample(cells.distinct.texts, 60) if text.lower() not in ABSENT]


def _unit_of(text: str) -> str:
    parts = _MEASURE.fullmatch(text)
    return parts[2] if parts and _is_number(parts[1]) else ""


def _stem(unit: str) -> str:
    """The same for kg, KG and kgs, but not for m and ms."""
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()


def _unlike_code(text: str) -> bool:
    """12 kg and 1.5k are amounts, where 12A may be a seat."""
    return any(mark in text for mark in " .,")


def _is_number(text: str) -> bool:
    text = text.translate(_NARROW)
    return bool(_FITS["."](text) or _FITS[","](text))


def _needs(mark: str, text: str) -> bool:
    return mark in text and bool(_FITS[mark](text)) and not _FITS["," if mark == "." else "."](text)
