"""A Parquet file, or a folder of them as Spark and Dask write it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bakeoff import Loader, RawTable, hookimpl
from bakeoff.data import limits
from bakeoff.plugins.loaders.files import suffix

SUFFIXES = (".parquet", ".parq", ".pq")


def accepts(source: Any) -> bool:
    if isinstance(source, str) and os.path.isdir(source):
        return any(
            any(Path(source).glob(pattern)) for pattern in ("part*.parquet", "*=*/*.parquet")
        )
    return suffix(source) in SUFFIXES


def load(path: str) -> RawTable:
    from bakeoff.plugins.loaders.arrow import frame_of_table

    data, names = _open(path)
    files = [fragment.metadata for fragment in data.get_fragments()]
    limits.check_size(sum(file.num_rows for file in files), len(names))
    groups = (file.row_group(at) for file in files for at in range(file.num_row_groups))
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    return RawTable(frame_of_table(data.to_table(columns=names)))


def batches(path: str) -> Iterator[RawTable]:
    import pyarrow as pa
    import pyarrow.dataset as ds
    import pyarrow.parquet as pq

    from bakeoff.plugins.loaders.arrow import batch_rows, frame_of_table

    data, names = _open(path)
    # A scanner would read ahead of a slow consumer without bound.
    for fragment in data.get_fragments():
        keys = ds.get_partition_keys(fragment.partition_expression)
        with pq.ParquetFile(fragment.path, pre_buffer=False, buffer_size=1 << 16) as file:
            for batch in file.iter_batches(batch_rows(len(names))):
                held = dict(zip(batch.schema.names, batch.columns, strict=True))
                columns = [
                    held[name] if name in held else pa.repeat(keys.get(name), len(batch))
                    for name in names
                ]
                yield RawTable(frame_of_table(pa.table(columns, names=names)))


def _open(path: str) -> tuple[Any, list[str]]:
    """The data set and its columns, apart from a nameless index that pandas stored."""
    import pyarrow.dataset as ds

    data = ds.dataset(os.path.abspath(path), format="parquet", partitioning="hive")
    return data, [name for name in data.schema.names if not name.startswith("__index_level_")]


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    return [Loader("parquet", accepts, load, description="Parquet", batches=batches)]
