"""A table or a query of any database that SQLAlchemy reaches, or of a SQLite file."""

import re
from collections.abc import Iterator
from importlib.metadata import entry_points
from typing import Any

from bakeoff import Loader, RawTable, hookimpl
from bakeoff.plugins.loaders.files import suffix

SUFFIXES = (".db", ".sqlite", ".sqlite3")
DIALECTS = ("sqlite", "postgresql", "postgres", "mysql", "mariadb", "mssql", "oracle")


def accepts(source: Any) -> bool:
    if url := isinstance(source, str) and re.match(r"(\w+)(\+\w+)?://", source):
        return url[1] in DIALECTS or url[1] in entry_points(group="sqlalchemy.dialects").names
    return suffix(source) in SUFFIXES


def load(source: str, query: str | None = None) -> RawTable:
    from bakeoff.plugins.loaders.sql_table import read

    [table] = read(source, query, whole=True)
    return table


def batches(source: str, query: str | None = None) -> Iterator[RawTable]:
    from bakeoff.plugins.loaders.sql_table import read

    return read(source, query, whole=False)


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    return [
        Loader(
            "sql",
            accepts,
            load,
            description="A database's table or query, through SQLAlchemy",
            requires=("sqlalchemy",),
            options=("query",),
            batches=batches,
        )
    ]
