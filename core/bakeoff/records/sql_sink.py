"""Writes straight to MLflow's tables in SQLite or PostgreSQL, many runs to a transaction.

MLflow's client takes a second to import, and a dozen transactions for each run. The tests read
what is written here with that client, and with the UI.
"""

import math
import sqlite3
import sys
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bakeoff.records import bundle
from bakeoff.records.runs import LINES, Run
from bakeoff.records.sink import MODEL_NAME, STUDY_ID, TRAINING, Sink, Stored, dataset_fields, user
from bakeoff.records.store import artifacts_of

READY = 2
KEEP = "DO NOTHING"
METRIC = "run_uuid, key, value, is_nan, timestamp, step"
TABLES = {
    "runs": (
        "run_uuid, name, status, start_time, end_time, deleted_time, lifecycle_stage, "
        "experiment_id, artifact_uri, user_id, source_type, source_name, entry_point_name, "
        "source_version",
        "(run_uuid) DO UPDATE SET name = excluded.name, status = excluded.status, "
        "end_time = excluded.end_time, deleted_time = excluded.deleted_time, "
        "lifecycle_stage = excluded.lifecycle_stage",
    ),
    "params": ("run_uuid, key, value", KEEP),
    "tags": ("run_uuid, key, value", "(key, run_uuid) DO UPDATE SET value = excluded.value"),
    "metrics": (METRIC, KEEP),
    "latest_metrics": (
        METRIC,
        "(key, run_uuid) DO UPDATE SET value = excluded.value, is_nan = excluded.is_nan, "
        "timestamp = excluded.timestamp, step = excluded.step",
    ),
    "datasets": (
        "dataset_uuid, experiment_id, name, digest, dataset_source_type, dataset_source, "
        "dataset_schema, dataset_profile",
        KEEP,
    ),
    "inputs": ("input_uuid, source_type, source_id, destination_type, destination_id, step", KEEP),
    "input_tags": ("input_uuid, name, value", KEEP),
    "logged_models": (
        "model_id, experiment_id, name, artifact_location, creation_timestamp_ms, "
        "last_updated_timestamp_ms, status, lifecycle_stage, source_run_id",
        KEEP,
    ),
}
"""Each table's columns, and what becomes of a row that is there already."""

LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
STUDIES = "experiments JOIN experiment_tags USING (experiment_id) WHERE key = ?"
RECORDED = "runs JOIN tags USING (run_uuid) WHERE experiment_id = ? AND key = ?"
RUNS_OF = "SELECT run_uuid FROM runs WHERE experiment_id = ?"
Rows = dict[str, list[tuple[Any, ...]]]


class SqlSink(Sink):
    batch, run_seconds, closing_seconds = 500, 0.0005, 0.08

    def __init__(self, connection: Any, store: Path, beginning: Callable[[], None]) -> None:
        """Artifacts go into the folder `store`. `beginning` is called before each transaction."""
        super().__init__()
        self._connection, self._store, self._beginning = connection, store, beginning
        self._mark = "?" if isinstance(connection, sqlite3.Connection) else "%s"
        self._artifacts = store

    def attach(self, study_id: str, name: str) -> None:
        self._artifacts = artifacts_of(self._store, study_id)
        super().attach(study_id, name)
        query = "SELECT artifact_location FROM experiments WHERE experiment_id = ?"
        self._move(self._select(query, int(self.experiment))[0][0], self._artifacts.as_uri())

    def relocate(self) -> None:
        """MLflow keeps absolute paths. Point those of a moved or copied store at where it is."""
        locations = self._select(f"SELECT artifact_location FROM {STUDIES}", STUDY_ID)
        for old in {location.rpartition("/")[0] for (location,) in locations}:
            self._move(f"{old}/", f"{artifacts_of(self._store, '').as_uri()}/")

    def find(self, study_id: str) -> str | None:
        found = self._select(
            f"SELECT experiment_id FROM {STUDIES} AND value = ? AND lifecycle_stage = 'active'",
            STUDY_ID,
            study_id,
        )
        return str(found[0][0]) if found else None

    def study_runs(self, experiment: str) -> list[str]:
        query = f"SELECT run_uuid FROM {RECORDED} AND value LIKE ?"
        return [run_id for (run_id,) in self._select(query, int(experiment), LINES, "1-%")]

    def write(self, runs: list[Run]) -> None:
        rows: Rows = defaultdict(list)
        for run in runs:
            run_id = self.stored[run.line].id if run.line in self.stored else uuid.uuid4().hex
            self._remember(run, run_id)
            self._add_run(rows, run, run_id)
            bundle.place(run.files, self._artifacts / run_id)
            if run.data:
                self._add_dataset(rows, run.data, run_id)
            if run.model:
                self._add_model(rows, run, run.model, run_id)
        with self._transaction() as cursor:
            for table, (columns, conflict) in TABLES.items():
                if rows[table]:
                    marks = ", ".join([self._mark] * len(rows[table][0]))
                    insert = f"INSERT INTO {table} ({columns}) VALUES ({marks})"
                    cursor.executemany(f"{insert} ON CONFLICT {conflict}", rows[table])

    def close(self) -> None:
        self._connection.close()

    def _add_run(self, rows: Rows, run: Run, run_id: str) -> None:
        life = (run.ended, "deleted") if run.deleted else (None, "active")
        place = int(self.experiment), f"{self._artifacts.as_uri()}/{run_id}"
        origin = user(), "UNKNOWN", "", "", ""
        rows["runs"].append(
            (run_id, run.name, run.status, run.started, run.ended, *life, *place, *origin)
        )
        rows["params"] += [(run_id, *pair) for pair in run.params.items()]
        rows["tags"] += [(run_id, *pair) for pair in self._tags(run).items()]
        metrics = [
            (run_id, name, *_as_stored(value), at, step)
            for (name, step), (value, at) in run.metrics.items()
        ]
        rows["metrics"] += metrics
        rows["latest_metrics"] += {row[1]: row for row in metrics}.values()

    def _add_dataset(self, rows: Rows, data: dict[str, Any], run_id: str) -> None:
        dataset_id, input_id = _derived(run_id, "dataset"), _derived(run_id, "input")
        rows["datasets"].append((dataset_id, int(self.experiment), *dataset_fields(data).values()))
        rows["inputs"].append((input_id, "DATASET", dataset_id, "RUN", run_id, 0))
        rows["input_tags"].append((input_id, *TRAINING))

    def _add_model(self, rows: Rows, run: Run, file: Path, run_id: str) -> None:
        link = _derived(run_id, f"model {run.model_line}")
        model_id = f"m-{link}"
        if self._select("SELECT 1 FROM logged_models WHERE model_id = ?", model_id):
            return
        folder = self._artifacts / model_id
        bundle.write_model(file, folder, run_id, model_id)
        place, times = (int(self.experiment), MODEL_NAME, folder.as_uri()), (run.ended, run.ended)
        rows["logged_models"].append((model_id, *place, *times, READY, "active", run_id))
        rows["inputs"].append(
            (link, "RUN_OUTPUT", run_id, "MODEL_OUTPUT", model_id, run.model_line)
        )

    def _create_experiment(self, name: str, tags: dict[str, str]) -> str | None:
        now, location = int(time.time() * 1000), self._artifacts.as_uri()
        with self._transaction() as cursor:
            self._execute(
                cursor,
                "INSERT INTO experiments (name, artifact_location, lifecycle_stage, creation_time, "
                "last_update_time) VALUES (?, ?, 'active', ?, ?) ON CONFLICT DO NOTHING",
                (name, location, now, now),
            )
            if not cursor.rowcount:
                return None
            newest = "SELECT max(experiment_id) FROM experiments WHERE artifact_location = ?"
            (experiment,) = self._execute(cursor, newest, [location]).fetchone()
            insert = "INSERT INTO experiment_tags (experiment_id, key, value) VALUES (?, ?, ?)"
            for pair in tags.items():
                self._execute(cursor, insert, (experiment, *pair))
        return str(experiment)

    def _stored_runs(self) -> list[Stored]:
        query = f"SELECT run_uuid, value, status, lifecycle_stage FROM {RECORDED}"
        return [Stored.tagged(*row) for row in self._select(query, int(self.experiment), LINES)]

    def _registered(self, experiment: str) -> list[str]:
        rows = self._select(
            "SELECT name, version FROM model_versions WHERE current_stage != 'Deleted_Internal' "
            f"AND (run_id IN ({RUNS_OF}) OR source IN "
            "(SELECT 'models:/' || model_id FROM logged_models WHERE experiment_id = ?))",
            *[int(experiment)] * 2,
        )
        return [f"{name} version {version}" for name, version in rows]

    def _delete_experiment(self, experiment: str) -> None:
        inputs = f"inputs WHERE destination_id IN ({RUNS_OF}) OR source_id IN ({RUNS_OF})"
        of_runs = "params", "tags", "metrics", "latest_metrics"
        of_experiment = "logged_models", "datasets", "runs", "experiment_tags", "experiments"
        doomed = [
            f"input_tags WHERE input_uuid IN (SELECT input_uuid FROM {inputs})",
            inputs,
            *(f"{table} WHERE run_uuid IN ({RUNS_OF})" for table in of_runs),
            *(f"{table} WHERE experiment_id = ?" for table in of_experiment),
        ]
        with self._transaction() as cursor:
            for rows in doomed:
                self._execute(cursor, f"DELETE FROM {rows}", [int(experiment)] * rows.count("?"))

    def _move(self, old: str, new: str) -> None:
        if old == new:
            return
        with self._transaction() as cursor:
            for table, column in LOCATIONS:
                change = f"{column} = ? || substr({column}, {len(old) + 1})"
                condition = f"substr({column}, 1, {len(old)}) = ?"
                self._execute(cursor, f"UPDATE {table} SET {change} WHERE {condition}", [new, old])

    def _select(self, query: str, *values: Any) -> list[Any]:
        with self._transaction() as cursor:
            return self._execute(cursor, query, values).fetchall()

    def _execute(self, cursor: Any, statement: str, values: Sequence[Any]) -> Any:
        cursor.execute(statement.replace("?", self._mark), values)
        return cursor

    @contextmanager
    def _transaction(self) -> Iterator[Any]:
        """One that fails is rolled back when the sink is closed."""
        self._beginning()
        yield self._connection.cursor()
        self._connection.commit()


def _as_stored(value: float) -> tuple[float, bool]:
    """MLflow keeps NaN as a flag, and infinity as the largest number."""
    if math.isnan(value):
        return 0.0, True
    return max(-sys.float_info.max, min(value, sys.float_info.max)), False


def _derived(run_id: str, purpose: str) -> str:
    return uuid.uuid5(uuid.UUID(run_id), purpose).hex
