"""Reads JSON objects as rows.

Arrow's reader stops at a column of mixed types and rounds large integers, so the standard
library's decodes the objects.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from bakeoff import InputError, RawTable
from bakeoff.data import limits
from bakeoff.data.column_names import plain_name
from bakeoff.plugins.loaders.arrow import frame_of_values
from bakeoff.plugins.loaders.files import check_line, suffix, utf8_blocks

Columns = dict[str, list[Any]]

BATCH_CHARACTERS = 1 << 22
# An array's brackets and commas, remarks and code fences only stand between the objects.
BETWEEN = re.compile(r"(?:[\s,\[\]]++|(?://|#|```)[^\r\n]*+[\r\n]|```\Z)*+")


def read(
    path: str, whole: bool, encoding: str | None = None, columns: Sequence[str] = ()
) -> Iterator[RawTable]:
    """The table: in one piece if `whole`, and otherwise in batches."""
    notes: list[str] = []
    batches = (_columns(rows) for rows in _batches(path, encoding, notes, whole))
    first = next(batches, None)
    if not first and not columns:
        raise InputError(f"{path} is empty.")
    first = first or {name: [] for name in columns}
    if whole:
        yield _table(_joined(chain([first], batches)), notes)
        return
    names = dict.fromkeys(first)
    if set(columns) - set(map(plain_name, names)):
        # A key that the first rows omit is a blank there, unless no row has it.
        for rows in _batches(path, encoding, [], whole):
            names |= dict.fromkeys(_columns(rows))
    for batch in chain([first], batches):
        names |= dict.fromkeys(batch)
        blanks = [None] * _length(batch)
        yield _table({name: batch.get(name, blanks) for name in names}, notes)
        notes.clear()


def _table(columns: Columns, notes: list[str]) -> RawTable:
    return RawTable(frame_of_values(list(columns), list(columns.values())), notes=tuple(notes))


def _length(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def _joined(batches: Iterable[Columns]) -> Columns:
    joined: Columns = {}
    rows = 0
    for batch in batches:
        count = _length(batch)
        limits.check_size(rows + count, len(joined.keys() | batch.keys()))
        for name in batch:
            if name not in joined:
                joined[name] = [None] * rows
        for name, values in joined.items():
            values += batch.get(name) or [None] * count
        rows += count
    return joined


def _columns(rows: Sequence[dict[str, Any]], prefix: str = "") -> Columns:
    """A column for each key. The keys of an object inside a row are called `outer.inner`."""
    keys = dict.fromkeys(chain.from_iterable(rows))
    limits.check_size(len(rows), len(keys))
    columns: Columns = {}
    for key in keys:
        values = [row.get(key) for row in rows]
        inner: Columns = {}
        if dict in set(map(type, values)):
            inner = _columns([v if type(v) is dict else {} for v in values], f"{prefix}{key}.")
            values = [None if type(value) is dict else value for value in values]
        if not inner or values.count(None) < len(values):
            inner = {prefix + key: values, **inner}
        for name, cells in inner.items():
            # One row's key "a.b" is another's "b" inside "a".
            earlier = columns.get(name)
            columns[name] = list(map(_either, earlier, cells)) if earlier else cells
    return columns


def _either(first: Any, second: Any) -> Any:
    return second if first is None else first


def _batches(
    path: str, encoding: str | None, notes: list[str], whole: bool
) -> Iterator[list[dict[str, Any]]]:
    text, line, is_first = "", 1, True
    for block in chain(utf8_blocks(path, encoding, notes, whole), [None]):
        text += "\n" if block is None else block.decode()
        if block is None or len(text) >= BATCH_CHARACTERS:
            rows, end = _decode(text, block is None, path, line)
            line += text.count("\n", 0, end)
            text = text[end:]
            check_line(len(text), path)
            is_document = block is None and is_first and len(rows) == 1 and suffix(path) == ".json"
            if rows:
                yield _rows_within(rows[0]) if is_document else rows
                is_first = False


def _rows_within(document: dict[str, Any]) -> list[dict[str, Any]]:
    """A lone object may wrap an array of rows, or hold a column under each key as pandas writes."""
    values = list(document.values())
    arrays = [v for v in values if v and type(v) is list and all(type(row) is dict for row in v)]
    if len(arrays) == 1 and len(arrays[0]) > 1:
        return arrays[0]
    if all(type(v) is dict and v.keys() == values[0].keys() for v in values):
        values = [[column[row] for row in values[0]] for column in values]
    if len(values) > 1 and all(type(v) is list and len(v) == len(values[0]) > 0 for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]


def _decode(text: str, is_last: bool, path: str, line: int) -> tuple[list[dict[str, Any]], int]:
    """The whole objects in the text, and where the rest of it starts."""
    decode = json.JSONDecoder(strict=False).raw_decode
    rows: list[dict[str, Any]] = []
    at = 0
    while (between := BETWEEN.match(text, at)) and (at := between.end()) < len(text):
        try:
            row, end = decode(text, at)
        except json.JSONDecodeError as error:
            is_cut = error.msg.startswith("Unterminated") or "\n" not in text[error.pos :]
            if is_cut and not is_last:
                break
            problem = f"is not valid JSON: {error.msg.removesuffix(' at').lower()}"
        else:
            if isinstance(row, dict):
                rows.append(row)
                at = end
                continue
            problem = 'is not an object such as {"age": 31, "churn": "no"}'
        line += text.count("\n", 0, at)
        raise InputError(f"The row at line {line:,} of {path} {problem}.")
    return rows, at
