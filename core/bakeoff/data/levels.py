"""Gives a category its levels, in an order that does not depend on the order of the rows."""

import re
import unicodedata
from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.data.cells import Cells, folded
from bakeoff.data.column import Column
from bakeoff.data.options import Conventions
from bakeoff.data.wording import listed, quoted


def with_levels(column: Column, cells: Cells) -> tuple[Column, np.ndarray, list[str]]:
    """The column as the schema keeps it, its codes, and a note if spellings were merged."""
    counts = dict(
        zip(cells.distinct.texts.to_pylist(), cells.distinct.counts.tolist(), strict=True)
    )
    spellings: dict[str, list[str]] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        spellings.setdefault(_key(text), []).append(text)
    levels = _in_order([texts[0] for texts in spellings.values()], cells.order)
    singles = sum(len(texts) == 1 == counts[texts[0]] for texts in spellings.values())
    column = replace(column, levels=levels, singles=singles)
    merged = [texts for texts in spellings.values() if len(texts) > 1]
    notes = [
        f"In {column.name!r}, spellings such as {listed(texts, 4)} are taken as one value, "
        f"{quoted(texts[0])}."
        for texts in merged[:1]
    ]
    return column, column.read(cells, Conventions()).values, notes


def _key(text: str) -> str:
    """Case is an accident in a word, but may be all that tells codes apart, as in Aa and aa."""
    is_word = len(text) > 2 and not re.search("[0-9]", text)
    return folded(text) if is_word or text.lower() == "no" else unicodedata.normalize("NFC", text)


def _in_order(texts: list[str], declared: tuple[str, ...]) -> tuple[str, ...]:
    key: Any = None
    if declared:
        key = {text: place for place, text in enumerate(declared)}.get
    elif all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) for text in texts):
        key = float
    return tuple(sorted(sorted(texts), key=key))
