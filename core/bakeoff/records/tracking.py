"""Which MLflow store the records go to, and how to open it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.data.passwords import masked, scrubbed
from bakeoff.errors import InputError

if TYPE_CHECKING:
    from bakeoff.records.sink import Expect, Sink

QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # A request that is sent twice can make two runs. The recorder looks before it tries again.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0",
}
TIMEOUT = "MLFLOW_HTTP_REQUEST_TIMEOUT"
OPENING_SECONDS = 120
"""For imports and migrations, which no server can hold up for ever."""
ANSWER_SECONDS = 3
SCHEMA_LOCK = int.from_bytes(b"bakeoff")


def tracking_uri() -> str | None:
    """None stands for the database in `mlruns`."""
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def quieten() -> None:
    """Set MLflow up for a process that is Bakeoff's own, never a caller's."""
    os.environ.update(QUIET)


def scheme_of(uri: str) -> str:
    """Without the driver's name."""
    return uri.partition(":")[0].partition("+")[0].lower()


def is_sqlite(uri: str | None) -> bool:
    return uri is None or scheme_of(uri) == "sqlite"


def answer_seconds() -> float:
    """How long a server may be silent before a study that has ended leaves without it."""
    return float(os.environ.get(TIMEOUT) or ANSWER_SECONDS)


def describe(uri: str | None, problem: object, longest: int = 300) -> str:
    """One line on what went wrong with a store, with no password in it."""
    text = " ".join(scrubbed(str(problem), uri or "").split())
    return f"MLflow at {masked(uri) if uri else 'mlruns/mlflow.db'}: {text[:longest].rstrip('.')}."


def open_sink(uri: str | None, store: Path, expect: "Expect" = lambda seconds: None) -> "Sink":
    from bakeoff.records import local
    from bakeoff.records.sql_sink import SqlSink

    expect(OPENING_SECONDS)
    if is_sqlite(uri):
        database = local.database_of(store) if uri is None else _sqlite_file(uri)
        sink = SqlSink(local.connect(database), store, lambda: expect(local.BUSY_SECONDS))
        if database.resolve() == local.database_of(store).resolve():
            sink.relocate()
        return sink
    assert uri
    if scheme_of(uri) == "postgresql":
        return SqlSink(_postgres(uri, expect), store, lambda: expect(answer_seconds()))
    from bakeoff.records.client_sink import ClientSink

    return ClientSink(uri, expect)


def _sqlite_file(uri: str) -> Path:
    from sqlalchemy import make_url

    if (name := make_url(uri).database) in (None, "", ":memory:"):
        raise InputError("a database in memory would keep nothing")
    return Path(str(name)).absolute()


def _postgres(uri: str, expect: "Expect") -> Any:
    from sqlalchemy import NullPool, create_engine

    try:
        engine = create_engine(uri, poolclass=NullPool, connect_args={"connect_timeout": 10})
    except ImportError as error:
        raise InputError(f"{error}. Install bakeoff[postgres]") from error
    expect(answer_seconds())
    connection = engine.raw_connection()
    expect(OPENING_SECONDS)
    from mlflow import MlflowClient

    # MLflow makes or checks its tables here, and two that make them at once collide.
    connection.cursor().execute("SELECT pg_advisory_xact_lock(%s)", [SCHEMA_LOCK])
    MlflowClient(uri)
    connection.commit()
    return connection
