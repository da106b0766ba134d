"""MLflow's SQLite database: made quickly and safely on first use."""

import glob
import hashlib
import sqlite3
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

from bakeoff.records.atomic import replacing

SNAPSHOT = Path(__file__).with_name("empty_store.sql")
"""What MLflow's migrations make of an empty database. They take 2 s, and this 10 ms."""
BUSY_SECONDS = 20


def database_of(store: Path) -> Path:
    return store / "mlflow.db"


def uri_of(database: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


def connect(database: Path) -> sqlite3.Connection:
    """Open the database, which is made if it is not there."""
    if not _is_made(database):
        _make(database)
    connection = sqlite3.connect(database, BUSY_SECONDS, isolation_level="IMMEDIATE")
    connection.execute("PRAGMA foreign_keys = ON")
    if not connection.execute("PRAGMA table_info(logged_models)").fetchall():
        _migrate(database)
    return connection


def snapshot(scratch: Path) -> str:
    """The text that `SNAPSHOT` should have for the installed MLflow."""
    _migrate(scratch)
    with closing(sqlite3.connect(scratch)) as connection:
        connection.execute("DELETE FROM experiments")
        statements = [" ".join(statement.split()) for statement in connection.iterdump()]
    return "\n".join([_heading(), *statements, ""])


def _is_made(database: Path) -> bool:
    return database.exists() and database.stat().st_size > 0


def _make(database: Path) -> None:
    """A database that was cut short would never open, so it gets its name only once whole."""
    database.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(database.with_name(f".{database.name}.lock")):
        if _is_made(database):
            return
        for abandoned in database.parent.glob(f".{glob.escape(database.name)}.*.draft*"):
            abandoned.unlink()
        script = SNAPSHOT.read_text(encoding="utf-8")
        with replacing(database) as draft:
            if script.startswith(_heading()):
                _restore(script, draft)
            else:
                _migrate(draft)


def _restore(script: str, draft: Path) -> None:
    now = int(time.time() * 1000)
    with closing(sqlite3.connect(draft)) as connection, connection:
        connection.executescript(f"PRAGMA synchronous = OFF; {script}")
        connection.execute(
            "INSERT INTO experiments (experiment_id, name, artifact_location, lifecycle_stage, "
            "creation_time, last_update_time) VALUES (0, 'Default', ?, 'active', ?, ?)",
            [(draft.parent / "artifacts" / "0").as_uri(), now, now],
        )


def _migrate(database: Path) -> None:
    from mlflow import MlflowClient

    MlflowClient(uri_of(database))


def _heading() -> str:
    """Names the installed MLflow's migrations, which it finds without importing them."""
    spec = find_spec("mlflow")
    assert spec and spec.origin
    scripts = Path(spec.origin).parent.glob("store/db_migrations/versions/*.py")
    digest = hashlib.sha256(" ".join(sorted(script.name for script in scripts)).encode())
    return f"-- Generated from the migrations of MLflow (Apache-2.0): {digest.hexdigest()[:16]}"
