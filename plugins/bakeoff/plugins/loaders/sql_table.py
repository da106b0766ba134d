"""Runs one query, in a transaction that is read-only where it can be and is never committed."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from bakeoff import InputError, RawTable
from bakeoff.data import limits
from bakeoff.errors import did_you_mean
from bakeoff.plugins.loaders.arrow import batch_rows, frame_of_values

READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb", "oracle")
TEXT_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.DOTALL)


def read(source: str, query: str | None, whole: bool) -> Iterator[RawTable]:
    """The result: in one piece if `whole`, and otherwise in batches."""
    try:
        with _connected(source) as connection:
            statement = _statement(connection, query)
            # Without parameters, the driver leaves % and : in the query alone.
            options = {"stream_results": True, "no_parameters": True}
            with connection.exec_driver_sql(statement, execution_options=options) as result:
                names = list(result.keys())
                held: list[Any] = []
                for rows in result.partitions(batch_rows(len(names))):
                    if held and not whole:
                        yield _table(names, held)
                        held = []
                    held += rows
                    limits.check_size(len(held), len(names))
                yield _table(names, held)
    except sa.exc.DBAPIError as error:
        lines = str(error.orig).strip().splitlines()
        raise InputError("\n".join([f"The database {source} reported:", *lines[:3]])) from None


def _table(names: list[str], rows: Sequence[Any]) -> RawTable:
    return RawTable(frame_of_values(names, list(zip(*rows, strict=True)) or [[] for _ in names]))


@contextmanager
def _connected(source: str) -> Iterator[sa.Connection]:
    with _engine(source).connect() as connection:
        if connection.dialect.name in READ_ONLY_TRANSACTIONS:
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        yield connection


def _engine(source: str) -> sa.Engine:
    if "://" not in source:
        return _sqlite(source)
    url = sa.make_url(re.sub(r"^postgres(ql)?://", "postgresql+psycopg://", source))
    if url.get_backend_name() == "sqlite":
        return _sqlite((url.database or "").removeprefix("file:"))
    if "@" in (url.host or ""):
        raise InputError("In a database's URL, write an @ in the password as %40.")
    try:
        return sa.create_engine(url, poolclass=sa.NullPool)
    except ModuleNotFoundError as error:
        package = "'bakeoff[postgres]'" if error.name == "psycopg" else error.name
        raise InputError(
            f"This database needs the driver {error.name}; install it with: pip install {package}"
        ) from None


def _sqlite(file: str) -> sa.Engine:
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"There is no database file {file}.")
    return sa.create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True),
        poolclass=sa.NullPool,
    )


def _statement(connection: sa.Connection, query: str | None) -> str:
    """The user's SELECT, or one for the table that she names or that is the only one."""
    query = (query or "").strip()
    code = TEXT_OR_COMMENT.sub(" ", query).strip().rstrip("; \n")
    if re.match(r"[\s(]*(select|with|values)\b", code, re.IGNORECASE):
        if ";" in code:
            raise InputError("--query takes one statement.")
        return query
    inspector = sa.inspect(connection)
    quote = connection.dialect.identifier_preparer.quote
    tables = inspector.get_table_names() + inspector.get_view_names()
    exact = [name for name in tables if query in ("", name)]
    matches = exact or [name for name in tables if name.lower() == query.lower()]
    if len(matches) == 1:
        return f"SELECT * FROM {quote(matches[0])}"
    if re.fullmatch(r"\w+(\.\w+)+", query):
        return f"SELECT * FROM {query}"
    problem = f"{query!r} is neither a table nor a SELECT statement." if query else ""
    listed = f"The tables are {', '.join(tables[:20])}." if tables else "There are no tables."
    raise InputError(
        f"{problem}{did_you_mean(query, tables)}\n"
        f"Give --query a table's name or a SELECT statement. {listed}".strip()
    )
