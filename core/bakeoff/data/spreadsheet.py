"""Writes CSV in which users' text stays text when a spreadsheet opens it."""

import io
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data.cells import spell
from bakeoff.data.strings import text_buffers

_ROWS_AT_ONCE = 100_000
_FORMULA = r"^(?:[\t\r]|\s*[-=+@＝＋－＠])"
_HARMLESS = r"^ *(?:[-+]|[-+]?(?:[0-9][0-9.,]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?) *$"


def write_csv(frame: pd.DataFrame, file: IO[Any], header: bool = True) -> None:
    """Write to an open text or binary file, without the index.

    A cell or name that would run as a formula gets an apostrophe before it. Numbers and a lone
    sign are left as they are.
    """
    if header:
        _write([_guarded(_texts([str(name)])) for name in frame.columns], file)
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        rows = frame.iloc[start : start + _ROWS_AT_ONCE]
        _write([_cells(column) for _, column in rows.items()], file)


def _cells(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        cells = pa.array(column, from_pandas=True).cast(pa.large_string())
    elif isinstance(column.dtype, pd.StringDtype):
        cells = _guarded(pa.array(column, pa.large_string()))
    elif isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        levels = _guarded(_texts([str(level) for level in column.dtype.categories]))
        cells = levels.take(pa.array(codes, mask=codes < 0))
    else:
        cells = _guarded(_texts([spell(cell) for cell in column]))
    return cells.fill_null("")


def _guarded(texts: Any) -> Any:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if pc.any(risky).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
        texts = pc.if_else(risky, _joined("", "'", texts), texts)
    # Some spreadsheets split at a semicolon or a tab, and would run what follows it.
    special = pc.match_substring_regex(texts, '[",;\t\r\n]')
    if pc.any(special).as_py():
        quoted = _joined("", '"', pc.replace_substring(texts, '"', '""'), '"')
        texts = pc.if_else(special, quoted, texts)
    return texts


def _write(columns: list[Any], file: IO[Any]) -> None:
    if not columns:
        return
    if len(columns) == 1:  # An empty line would be no row.
        columns = [pc.if_else(pc.equal(columns[0], ""), '""', columns[0])]
    lines = _joined(",", *columns[:-1], _joined("", columns[-1], "\n"))
    for chunk in lines.chunks if isinstance(lines, pa.ChunkedArray) else [lines]:
        offsets, data = text_buffers(chunk)
        written = data[offsets[0] : offsets[-1]].tobytes()
        file.write(written.decode() if isinstance(file, io.TextIOBase) else written)


def _joined(separator: str, *parts: Any) -> Any:
    typed = (
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, separator)
    )
    return pc.binary_join_element_wise(*typed)


def _texts(texts: list[Any]) -> Any:
    return pa.array(texts, pa.large_string())
