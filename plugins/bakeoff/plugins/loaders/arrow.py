"""From Arrow's tables and from lists of Python values to frames, with no digit lost."""

import datetime as dt
import json
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

BATCH_CELLS = 1_000_000
"""About how much of a streamed table is held at once."""


def batch_rows(width: int) -> int:
    return max(100, BATCH_CELLS // max(width, 10))


def frame_of_table(table: pa.Table) -> pd.DataFrame:
    columns = [_series(column) for column in table.columns]
    return frame_of_columns(table.column_names, columns, len(table))


def frame_of_values(names: Sequence[str], columns: Sequence[Sequence[Any]]) -> pd.DataFrame:
    """A column keeps its values' type if they share one, and is otherwise text. None is blank."""
    series = [_series(_array(values)) for values in columns]
    return frame_of_columns(names, series, len(columns[0]) if columns else 0)


def frame_of_columns(names: Sequence[str], columns: Sequence[Any], rows: int) -> pd.DataFrame:
    """Names may repeat."""
    frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(rows), copy=False)
    return frame.set_axis(list(names), axis="columns")


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return "" if value is None else str(value)


def _array(values: Sequence[Any]) -> pa.Array:
    types = set(map(type, values)) - {type(None)}
    if types == {dt.date, dt.datetime}:
        midnight = dt.time()
        values = [dt.datetime.combine(v, midnight) if type(v) is dt.date else v for v in values]
        types = {dt.datetime}
    if types <= {int, float} or types in ({str}, {bool}, {dt.date}, {dt.datetime}, {Decimal}):
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError, TypeError):
            pass  # Numbers that no one type holds exactly keep their digits as text.
    return pa.array([None if value is None else text_of(value) for value in values], pa.string())


def _series(column: pa.Array | pa.ChunkedArray) -> pd.Series:
    kind = column.type
    if pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        column = _array(column.to_pylist())
    elif pa.types.is_decimal(kind) and kind.scale > 0:
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_decimal(kind):
        column = _array([None if value is None else int(value) for value in column.to_pylist()])
    elif pa.types.is_null(kind) or pa.types.is_time(kind) or pa.types.is_string_view(kind):
        column = column.cast(pa.large_string())
    if column.null_count and (pa.types.is_integer(column.type) or pa.types.is_boolean(kind)):
        # Left alone, pandas makes floats of them, which rounds a 19-digit identifier.
        dtype = "boolean" if kind == pa.bool_() else "UInt64" if kind == pa.uint64() else "Int64"
        return column.to_pandas(types_mapper=lambda _: pd.api.types.pandas_dtype(dtype))
    return column.to_pandas(date_as_object=False)
