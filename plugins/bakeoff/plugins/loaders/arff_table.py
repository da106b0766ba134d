"""Reads an ARFF file.

liac-arff parses the rows. It is told that every attribute is a string, because it knows no dates,
truncates a fraction in an INTEGER attribute, and stops at a value that was not declared.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import arff
import numpy as np
import pandas as pd

from bakeoff import InputError, RawTable
from bakeoff.data import limits
from bakeoff.plugins.loaders.arrow import frame_of_columns
from bakeoff.plugins.loaders.files import text_lines

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\{{|\w+)\s*(.*)", re.IGNORECASE)
LEVEL = re.compile(rf"{QUOTED}|[^,\s][^,]*")
BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|\S|\s++(?!%))*+")
WEIGHT = re.compile(r",\s*\{\s*[\d.]+\s*\}$")
NUMERIC = ("numeric", "real", "integer")
# Java's SimpleDateFormat, longest first.
DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "SSS": "%f", "a": "%p",
    "Z": "%z", "XXX": "%z",
}  # fmt: skip


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    levels: Sequence[str] = ()
    date_format: str = ""


class Lines:
    """A file's lines without comments and gaps, and the number of the latest."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._numbered = enumerate(lines, 1)
        self.number = 0

    def __iter__(self) -> Iterator[str]:
        for number, text in self._numbered:
            self.number, line = number, text.strip()
            if line and not line.startswith("%"):
                yield BEFORE_COMMENT.findall(line)[0] if "%" in line else line


def read(path: str, encoding: str | None = None) -> RawTable:
    notes: list[str] = []
    lines = Lines(text_lines(path, encoding, notes))
    attributes = _read_header(lines, path)
    limits.check_size(0, len(attributes))
    try:
        rows, columns = _read_rows(lines, attributes, notes)
    except arff.ArffException:
        raise InputError(
            f"Line {lines.number:,} of {path} is not a row of {len(attributes)} values. "
            "A value that holds a space, a comma or a quote must be in quotes."
        ) from None
    names = [attribute.name for attribute in attributes]
    return RawTable(frame_of_columns(names, columns, rows), names[-1], notes, decimal=".")


def _read_header(lines: Lines, path: str) -> list[Attribute]:
    attributes: list[Attribute] = []
    for line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        if line.lower().startswith("@relation"):
            continue
        match = ATTRIBUTE.fullmatch(line)
        if not match or match[2].lower() not in (*NUMERIC, "string", "date", "{"):
            raise InputError(
                f"Line {lines.number:,} of {path} does not declare a numeric, nominal, string or "
                f"date attribute: {line[:60]!r}"
            )
        name, kind, rest = _unquoted(match[1]), match[2].lower(), match[3]
        if kind == "{":
            while not rest.endswith("}") and (more := next(iter(lines), None)):
                rest += more
            levels = [_unquoted(level) for level in LEVEL.findall(rest[:-1])]
            attributes.append(Attribute(name, "nominal", levels))
        else:
            attributes.append(Attribute(name, kind, date_format=_unquoted(rest)))
    raise InputError(f"{path} is not an ARFF file: it has no @data line after its attributes.")


def _unquoted(text: str) -> str:
    text = text.strip()
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(QUOTED, text) else text


def _read_rows(
    lines: Lines, attributes: list[Attribute], notes: list[str]
) -> tuple[int, list[Any]]:
    data = [*_without_weights(lines, notes, 1)]
    is_sparse = bool(data) and data[0].startswith("{")
    header = [
        "@relation r",
        *(f"@attribute a{at} string" for at in range(len(attributes))),
        "@data",
    ]
    stream = chain(header, data, _without_weights(lines, notes))
    rows = list(
        arff.load(stream, return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN)["data"]
    )
    limits.check_size(len(rows), len(attributes))
    if is_sparse:
        return len(rows), _sparse_columns(rows, attributes, notes)
    cells = np.array(rows, dtype=object).reshape(len(rows), len(attributes))
    return len(rows), [_column(cells[:, at], one, notes) for at, one in enumerate(attributes)]


def _without_weights(lines: Lines, notes: list[str], most: int = -1) -> Iterator[str]:
    note = "The file's instance weights are not used; --weight takes them from a column."
    for count, line in enumerate(lines, 1):
        if line.endswith("}") and (weight := WEIGHT.search(line)):
            line = line[: weight.start()]
            notes += [] if note in notes else [note]
        yield line
        if count == most:
            return


def _sparse_columns(
    rows: list[dict[int, str]], attributes: list[Attribute], notes: list[str]
) -> list[Any]:
    """What a sparse row omits is zero, or a nominal attribute's first value."""
    given: list[dict[int, str]] = [{} for _ in attributes]
    for row, values in enumerate(rows):
        for at, value in values.items():
            given[at][row] = value
    columns = []
    for attribute, values in zip(attributes, given, strict=True):
        omitted = "0" if attribute.kind in NUMERIC else next(iter(attribute.levels), None)
        distinct = _column(np.array([omitted, *values.values()], dtype=object), attribute, notes)
        places = np.zeros(len(rows), dtype=np.intp)
        places[list(values)] = np.arange(1, len(values) + 1)
        columns.append(distinct.take(places))
    return columns


def _column(cells: np.ndarray, attribute: Attribute, notes: list[str]) -> Any:
    """An array of the declared type; or of text, which typing judges, where a cell does not fit."""
    if attribute.kind == "nominal":
        levels = dict.fromkeys(attribute.levels)
        extra = [cell for cell in pd.unique(cells) if cell is not None and cell not in levels]
        if extra:
            notes.append(f"{attribute.name!r} has values that it does not declare: {extra[0]!r}.")
        return pd.Categorical(cells, categories=[*levels, *extra])
    try:
        if attribute.kind in NUMERIC:
            numbers = cells.astype(np.float64)
            # Past 2**53 a float would round an identifier.
            if not (np.abs(numbers) > 2**53).any():
                return numbers.astype(np.int64) if (numbers % 1 == 0).all() else numbers
        elif attribute.kind == "date":
            return pd.to_datetime(cells, format=_strftime(attribute.date_format)).array
    except ValueError:
        pass
    return pd.array(cells, dtype="str")


def _strftime(java_format: str) -> str:
    def translate(match: re.Match[str]) -> str:
        return DATE_FIELDS.get(match[0], match[0].strip("'"))

    return re.sub("|".join(["'[^']*'", *DATE_FIELDS]), translate, java_format) or "ISO8601"
