"""Reads dates as seconds since 1970, in UTC. A time with no zone is taken as it stands.

As with numbers, the column's format settles only the cells that could be read in two ways.
"""

import re
from collections import Counter
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data.cells import ABSENT, Cells, Reading
from bakeoff.data.numbers import Spelling
from bakeoff.data.strings import matches, sample, text_buffers, without_empty
from bakeoff.errors import InputError

DAY = 86_400

_EPOCH = date(1970, 1, 1).toordinal()
_SHEET_EPOCH = 25_569
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_NAMES.split(), 1)
    for length in (3, 4, len(name))
}
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"bst": 1, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6}
_ZONES |= {"pst": -8, "pdt": -7, "jst": 9}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_NUMERIC = re.compile(r"([0-9]{1,4})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,4})\.?")
_YEAR_FIRST = re.compile(
    r"((?:19|20)[0-9]{2})(?:[-/]([0-9]{2})|([0-9]{2})([0-9]{2})|年([0-9]{1,2})月([0-9]{1,2})日)"
)
_CLOCK = re.compile(
    r"([0-9]{1,2}):([0-5][0-9])(?::([0-6][0-9](?:[.,][0-9]+)?))?\s*(?:([ap])\.?m\.?)?"
    r"\s*([a-z]{1,4})?\s*(?:([-+])([0-9]{1,2}):?([0-9]{2})?)?"
)


def resembles_dates(cells: Cells) -> bool:
    texts = [text for text in sample(cells.distinct.texts, 40) if text.lower() not in ABSENT]
    days = (re.sub(r".?[0-9]:[0-9]{2}.*", "", text) for text in texts if len(text) < 64)
    return sum(bool(_readings(day)) for day in days) > 0.4 * len(texts)


def resembles_clocks(cells: Cells) -> bool:
    texts = [text for text in sample(cells.distinct.texts, 40) if text.lower() not in ABSENT]
    return sum(not np.isnan(_clock(text)) for text in texts if ":" in text) > 0.8 * len(texts)


def plain_dates(cells: Cells) -> np.ndarray | None:
    """The values, if every cell is an instant or ISO 8601. This is the fast path."""
    array = cells.array
    if cells.holds == "instants":
        return _seconds(array)
    if cells.holds == "text" and cells.head and re.match("[0-9]{4}-", cells.head[0]):
        array = pa.chunked_array(map(without_empty, cells.chunks))
        for zone in (None, "UTC"):
            try:
                array[:200].cast(pa.timestamp("us", zone))
                return _seconds(array.cast(pa.timestamp("us", zone)))
            except pa.ArrowInvalid:
                continue
    return None


def date_order(cells: Cells) -> Spelling:
    """Whether the day or the month comes first, by the cells that allow only one of them."""
    texts = _split(cells.distinct.texts)[0].dictionary.to_pylist()
    days = {_shown(text): found for text in texts if (found := _readings(text))}
    if days and all("ymd" in found for found in days.values()):
        # In 24-01-15, the field that varies less may well be the year.
        firsts, lasts = {text[:2] for text in days}, {text[-2:] for text in days}
        if len(firsts) < len(lasts) and any(len(found) > 1 for found in days.values()):
            return Spelling(None, next(iter(days)))
    days = {text: _usual(found) for text, found in days.items()}
    votes = Counter(order for found in days.values() if len(found) == 1 for order in found if order)
    for order, count in votes.items():
        if count > 0.9 * votes.total():
            return Spelling(order)
    doubtful = (text for text, found in days.items() if len(set(found.values())) > 1)
    return Spelling(None, next(doubtful, None))


def read_dates(cells: Cells, date_format: str | None, name: str) -> Reading:
    formatted = date_format is not None and "%" in date_format
    own_order = formatted and str(date_format).startswith("%Y-%d")
    plain = None if own_order and cells.holds == "text" else plain_dates(cells)
    if plain is not None:
        return Reading(plain)
    distinct = cells.distinct
    values = np.full(len(distinct.texts), np.nan)
    if formatted:
        values = _with_format(distinct.texts, str(date_format))
    rest = np.isnan(values)
    contrary = np.zeros(len(values), bool)
    values[rest], contrary[rest] = _parse(distinct.texts.filter(rest), _order(date_format), name)
    if (rest := np.isnan(values)).any():
        values[rest] = _counted(distinct.texts.filter(rest))
    odd = np.isnan(values) & ~distinct.absent
    return distinct.reading(values, {"odd": odd, "contrary": contrary})


def read_clocks(cells: Cells) -> Reading:
    """Times of day, as seconds since midnight."""
    distinct = cells.distinct
    values = np.array([_clock(text) for text in distinct.texts.to_pylist()], np.float64)
    return distinct.reading(values, {"odd": np.isnan(values) & ~distinct.absent})


def fits_format(cells: Cells, date_format: str | None) -> bool:
    if date_format is None or "%" not in date_format:
        return False
    texts = pa.array(sample(cells.distinct.texts, 40), pa.large_string())
    return len(texts) > 0 and np.isfinite(_with_format(texts, date_format)).mean() > 0.5


def two_ways(name: str, example: str) -> InputError:
    return InputError(
        f"In column {name!r}, the date {example!r} is ambiguous.\n"
        "Give the order of day, month and year with --date-format dmy, mdy or ymd."
    )


def _order(date_format: str | None) -> str | None:
    if date_format is None or "%" not in date_format:
        return date_format
    order = "".join(re.findall("%-?([dmyY])", date_format))
    return order.lower() if order in ("dmy", "dmY", "mdy", "mdY", "ymd") else None


def _seconds(instants: Any) -> np.ndarray:
    ticks = instants.to_numpy(zero_copy_only=False).astype("datetime64[us]")
    return np.where(np.isnat(ticks), np.nan, ticks.view(np.int64) / 1e6)


def _with_format(texts: Any, date_format: str) -> np.ndarray:
    try:
        found = pd.to_datetime(texts.to_pandas(), format=date_format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"--date-format {date_format!r} cannot be used: {error}") from None
    return _seconds(pa.array(found))


def _counted(texts: Any) -> np.ndarray:
    """Among dates, five digits are a spreadsheet's days, and ten are Unix time."""
    counted = matches(texts, r"^([2-5][0-9]{4}|1[0-9]{9})(\.[0-9]+)?$")
    counts = texts.filter(counted).cast(pa.float64()).to_numpy()
    values = np.full(len(texts), np.nan)
    values[counted] = np.where(counts < 1e5, np.round((counts - _SHEET_EPOCH) * DAY, 3), counts)
    return values


def _parse(texts: Any, order: str | None, name: str) -> tuple[np.ndarray, np.ndarray]:
    if not len(texts):
        return np.empty(0), np.empty(0, bool)
    days, clocks = _split(texts)
    chosen = np.array([_choose(text, order, name) for text in days.dictionary.to_pylist()])
    times = [_clock(text.decode(errors="replace")) for text in clocks.dictionary.to_pylist()]
    day, contrary = chosen[days.indices.to_numpy()].T
    return day * DAY + np.array(times)[clocks.indices.to_numpy()], contrary > 0


def _split(texts: Any) -> tuple[Any, Any]:
    """Cut each text where its time begins. A million instants have few days and few times."""
    offsets, data = text_buffers(texts)
    colon = pc.find_substring(texts, ":").to_numpy()
    cuts = np.repeat(offsets, 2)[:-1]
    cuts[1::2] = np.where(colon < 0, offsets[1:], offsets[:-1] + np.maximum(colon - 2, 0))
    buffers = [None, pa.py_buffer(cuts), pa.py_buffer(data)]
    halves = pa.Array.from_buffers(pa.large_binary(), 2 * len(texts), buffers)
    rows = 2 * np.arange(len(texts))
    return halves.take(rows).dictionary_encode(), halves.take(rows + 1).dictionary_encode()


def _choose(text: bytes, order: str | None, name: str) -> tuple[float, bool]:
    """The day, and whether the text goes against the column's order."""
    found = _readings(text)
    if order in found:
        return found[order], False
    found = _usual(found)
    if len(set(found.values())) > 1:
        raise two_ways(name, _shown(text))
    if not found:
        return np.nan, False
    return next(iter(found.values())), order is not None and "" not in found


def _usual(found: dict[str, int]) -> dict[str, int]:
    """A two-digit year comes last, as spreadsheets write it, wherever that gives a date."""
    return {order: day for order, day in found.items() if order != "ymd"} or found


def _shown(text: bytes) -> str:
    return text.decode(errors="replace").strip(" ,T")


@lru_cache(maxsize=20_000)
def _readings(written: str | bytes) -> dict[str, int]:
    """Days since 1970, for each order in which the text is a date; "" where order is no issue."""
    text = written.decode(errors="replace") if isinstance(written, bytes) else written
    text = re.sub(r"(?<=[0-9])t$|,? at$", "", _WEEKDAY.sub("", text.strip(" ,").lower()))
    found = {order: _day(*fields) for order, fields in _fields(text).items()}
    return {order: day for order, day in found.items() if day is not None}


def _fields(text: str) -> dict[str, tuple[str, Any, Any]]:
    """Year, month and day."""
    if numeric := _NUMERIC.fullmatch(text):
        first, separator, second, third = numeric.groups()
        if len(first) == 4:
            return {"": (first, second, third)} if len(third) <= 2 else {}
        if len(third) == 2 and separator == "." and len(first + second) < 4:
            return {}  # More likely a version, such as 1.2.10.
        orders = {"dmy": (third, second, first), "mdy": (third, first, second)}
        return orders | ({"ymd": (first, second, third)} if len(first + third) == 4 else {})
    if compact := _YEAR_FIRST.fullmatch(text):
        year, month, day = [*filter(None, compact.groups()), "1"][:3]
        return {"": (year, month, day)}
    if re.fullmatch(r"[0-9]{1,2}[-/](19|20)[0-9]{2}", text):
        return {"": (text[-4:], text[:-5], 1)}
    words = re.findall(r"[0-9]+|[^-0-9 ,./]+", re.sub(r"(?<=[0-9])(st|nd|rd|th)\b", "", text))
    months = [_MONTHS[word] for word in words if word in _MONTHS]
    digits = [word for word in words if word.isascii() and word.isdigit() and len(word) <= 4]
    if len(months) != 1 or len(digits) != len(words) - 1:
        return {}
    if len(digits) == 2:
        day, year = digits[::-1] if len(digits[0]) == 4 else digits
        return {"": (year, months[0], day)}
    return {"": (digits[0], months[0], 1)} if [len(word) for word in digits] == [4] else {}


def _day(year: str, month: Any, day: Any) -> int | None:
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        return date(century + int(year), int(month), int(day)).toordinal() - _EPOCH
    except ValueError:
        return None


def _clock(text: str) -> float:
    """Seconds after midnight in UTC; 0 for no text."""
    if not text:
        return 0.0
    found = _CLOCK.fullmatch(text.strip().lower().removeprefix("t"))
    if not found or (found[5] and found[5] not in _ZONES):
        return np.nan
    hour, minute, second, half, zone, sign, zone_hours, zone_minutes = found.groups()
    hours = int(hour) % 12 + 12 * (half == "p") if half else int(hour)
    ahead = 3600 * int(zone_hours or 0) + 60 * int(zone_minutes or 0)
    ahead = (-ahead if sign == "-" else ahead) if sign else 3600 * _ZONES.get(zone, 0)
    return 3600 * hours + 60 * int(minute) + float((second or "0").replace(",", ".")) - ahead
