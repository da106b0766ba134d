"""JSON Lines: an object for each row. A JSON array of objects is read too."""

from collections.abc import Iterator
from typing import Any

from bakeoff import Loader, RawTable, hookimpl
from bakeoff.plugins.loaders.files import suffix

SUFFIXES = (".jsonl", ".ndjson", ".json")


def load(path: str, **options: Any) -> RawTable:
    from bakeoff.plugins.loaders.jsonl_table import read

    return next(read(path, whole=True, **options))


def batches(path: str, **options: Any) -> Iterator[RawTable]:
    from bakeoff.plugins.loaders.jsonl_table import read

    return read(path, whole=False, **options)


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    return [
        Loader(
            "jsonl",
            lambda source: suffix(source) in SUFFIXES,
            load,
            description="JSON Lines, or a JSON array of objects",
            options=("encoding", "columns"),
            batches=batches,
        )
    ]
