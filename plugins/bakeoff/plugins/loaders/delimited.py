"""CSV, TSV and their like, compressed or not."""

import os
from collections.abc import Iterator
from typing import Any

from bakeoff import Loader, RawTable, hookimpl


def accepts(source: Any) -> bool:
    return isinstance(source, str) and os.path.exists(source) and not os.path.isdir(source)


def load(path: str, **options: Any) -> RawTable:
    from bakeoff.plugins.loaders.delimited_table import read

    return next(read(path, whole=True, **options))


def batches(path: str, **options: Any) -> Iterator[RawTable]:
    from bakeoff.plugins.loaders.delimited_table import read

    return read(path, whole=False, **options)


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    return [
        Loader(
            "delimited",
            accepts,
            load,
            description="CSV, TSV and other delimited text, compressed or not",
            options=("separator", "encoding", "header", "columns"),
            batches=batches,
            fallback=True,
        )
    ]
