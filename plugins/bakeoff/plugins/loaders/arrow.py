"""From Arrow's tables and from lists of Python values to frames, with no digit lost."""

import datetime as dt
import json
from collections.abc import Sequence
from contextlib import suppress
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
    """A column has its values' type if they share one. None is a blank."""
    series = [_series_of_values(values) for values in columns]
    return frame_of_columns(names, series, len(columns[0]) if columns else 0)


def frame_of_columns(names: Sequence[str], columns: Sequence[Any], rows: int) -> pd.DataFrame:
    """Names may repeat."""
    frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(rows), copy=False)
    return frame.set_axis(list(names), axis="columns")


def _series_of_values(values: Sequence[Any]) -> pd.Series:
    types = set(map(type, values)) - {type(None)}
    if types & {list, dict, bytes, memoryview}:
        return _series_of_values([_scalar(value) for value in values])
    if types == {dt.date, dt.datetime}:
        midnight = dt.time()
        values = [dt.datetime.combine(v, midnight) if type(v) is dt.date else v for v in values]
        types = {dt.datetime}
    if types <= {int, float} or types in ({str}, {bool}, {dt.date}, {dt.datetime}):
        # No one type may hold them all exactly.
        with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
            return _series(pa.array(values))
    return pd.Series(values, dtype=object)


def _scalar(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes | memoryview) else value


def _series(column: pa.Array | pa.ChunkedArray) -> pd.Series:
    kind = column.type
    if pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return _series_of_values(column.to_pylist())
    if pa.types.is_null(kind) or pa.types.is_string_view(kind):
        column = column.cast(pa.large_string())
    if column.null_count and (pa.types.is_integer(kind) or pa.types.is_boolean(kind)):
        # Left alone, pandas makes floats of them, which rounds a 19-digit identifier.
        dtype = "boolean" if kind == pa.bool_() else "UInt64" if kind == pa.uint64() else "Int64"
        return column.to_pandas(types_mapper=lambda _: pd.api.types.pandas_dtype(dtype))
    if pa.types.is_decimal(kind):
        return column.to_pandas(types_mapper=pd.ArrowDtype)
    return column.to_pandas(date_as_object=False)
