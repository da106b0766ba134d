"""Tables in memory: pandas, Arrow, Polars, NumPy and SciPy."""

from typing import Any

from bakeoff import InputError, Loader, RawTable, hookimpl
from bakeoff.data import limits


def accepts(source: Any) -> bool:
    protocols = ("__array__", "__arrow_c_stream__", "toarray")
    return isinstance(source, list | dict) or any(hasattr(source, name) for name in protocols)


def load(source: Any) -> RawTable:
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    from bakeoff.plugins.loaders.arrow import frame_of_table
    from bakeoff.plugins.loaders.layout import positions

    if isinstance(source, pd.DataFrame):
        return RawTable(source)
    if isinstance(source, dict) and all(map(pd.api.types.is_scalar, source.values())):
        source = [source]
    has_names = isinstance(source, pd.Series | dict) or (
        isinstance(source, np.ndarray) and source.dtype.names
    )
    if has_names or (isinstance(source, list) and source and isinstance(source[0], dict)):
        return RawTable(pd.DataFrame(source))
    if hasattr(source, "__arrow_c_stream__"):
        return RawTable(frame_of_table(pa.table(source)))
    if hasattr(source, "toarray"):
        limits.check_size(*source.shape)
        source = source.toarray()
    cells = np.asarray(source, dtype=object if isinstance(source, list) else None)
    if cells.ndim != 2:
        raise InputError(f"A table has rows and columns, but this has the shape {cells.shape}.")
    frame = pd.DataFrame(cells, columns=positions(cells.shape[1]))
    return RawTable(frame.infer_objects(), has_header=False)


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    description = "A pandas or Polars DataFrame, an Arrow table or a NumPy array"
    return [Loader("dataframe", accepts, load, description=description)]
