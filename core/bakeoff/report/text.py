"""How numbers and names are written in tables and pictures."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import floor, isnan, log10
from typing import Any

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Grid:
    """A table's cells as plain text, yet to be escaped."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[bool]
    """For each column, whether it is set flush right."""
    bold: Collection[tuple[int, int]] = ()
    """Cells, by row and column."""


def printable(text: object) -> str:
    """One line, with a space for each character that a page cannot hold."""
    return _UNPRINTABLE.sub(" ", str(text))


def score(value: float | None, digits: int = 4) -> str:
    return "undefined" if value is None or isnan(value) else f"{value:.{digits}f}"


def seconds(value: float) -> str:
    """Three significant digits, with no exponent."""
    if not value > 0:
        return "0" if value == 0 else ""
    return f"{value:,.{min(max(2 - floor(log10(value)), 0), 5)}f}"


def parameters(params: Any) -> str:
    if not isinstance(params, Mapping) or not params:
        return "defaults"
    return ", ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in params.items()
    )


def text_width(text: str, size: float) -> float:
    """About how wide a sans-serif face sets it, erring on the wide side."""
    return size * sum(map(_advance, text))


def shortened(text: str, size: float, room: float) -> str:
    """Cut in the middle, since names that start alike tend to differ at the end."""
    if text_width(text, size) <= room + 0.01:
        return text
    for kept in range(min(len(text) - 1, int(3 * room / size)), 1, -1):
        short = f"{text[: kept - kept // 2]}…{text[-(kept // 2) :]}"
        if text_width(short, size) <= room:
            return short
    return text[:1] + "…"


def _advance(character: str) -> float:
    if character in "fijlrtI .,:;'|!()[]/-":
        return 0.35
    if character in "mwMW@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.72 if character.isupper() else 0.58
