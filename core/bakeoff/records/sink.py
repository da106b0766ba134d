"""What every kind of MLflow store does for the recorder. Each study is one experiment."""

import getpass
import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from bakeoff.errors import InputError
from bakeoff.records.runs import LINES, Run

STUDY_ID = "bakeoff.study_id"
MODEL_NAME = "model"
TRAINING = "mlflow.data.context", "training"
COLUMN_TYPES = {"number": "double", "date": "datetime", "image": "binary"}

Expect = Callable[[float], None]
"""Is told, before each step, how many seconds it may take until the store counts as gone."""


@dataclass(frozen=True)
class Stored:
    """A run as the store has it."""

    id: str
    line: int
    last_line: int
    status: str
    deleted: bool

    @classmethod
    def tagged(cls, run_id: str, lines: str, status: str, stage: str) -> "Stored":
        line, last_line = map(int, lines.split("-"))
        return cls(run_id, line, last_line, status, stage == "deleted")


class Sink(ABC):
    """After any error a sink is thrown away, and a new one asks the store what it has."""

    batch: int
    """How many runs `write` should be given at once."""
    run_seconds: float
    """A first guess at the time that one run takes."""
    closing_seconds: float
    """The same for the study's artifacts and model."""

    def __init__(self) -> None:
        self.experiment = ""
        self.stored: dict[int, Stored] = {}

    def attach(self, study_id: str, name: str) -> None:
        """Find or make the study's experiment, and learn which of its runs are there."""
        tags = {STUDY_ID: study_id, "mlflow.experimentKind": "custom_model_development"}
        found = self.find(study_id)
        for candidate in (name, f"{name} ({secrets.token_hex(3)})"):
            found = found or self._create_experiment(candidate, tags)
        assert found
        self.experiment = found
        self.stored = {run.line: run for run in self._stored_runs()}

    def missing(self, runs: Iterable[Run]) -> Iterator[Run]:
        for run in runs:
            stored = self.stored.get(run.line)
            if stored is None:
                if not run.deleted:
                    yield run
            elif not stored.deleted and (
                stored.last_line < run.last_line or stored.status != run.status
            ):
                yield run

    def delete(self, study_id: str) -> None:
        if (experiment := self.find(study_id)) is None:
            return
        if registered := self._registered(experiment):
            raise InputError(
                f"The study's model is in MLflow's registry, as {', '.join(registered)}. "
                "Delete it there first."
            )
        self._delete_experiment(experiment)

    def _tags(self, run: Run) -> dict[str, str]:
        """The tag that marks the run as recorded comes last."""
        tags = {"mlflow.runName": run.name, "mlflow.user": user(), "mlflow.source.name": "bakeoff"}
        if run.parent is not None:
            tags["mlflow.parentRunId"] = self.stored[run.parent].id
        return tags | run.tags | {LINES: f"{run.line}-{run.last_line}"}

    def _remember(self, run: Run, run_id: str) -> None:
        self.stored[run.line] = Stored(run_id, run.line, run.last_line, run.status, run.deleted)

    @abstractmethod
    def find(self, study_id: str) -> str | None:
        """The ID of the study's experiment, unless that has been deleted."""

    @abstractmethod
    def study_runs(self, experiment: str) -> list[str]:
        """The ID of the study's own run, if it has one yet."""

    @abstractmethod
    def write(self, runs: list[Run]) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _create_experiment(self, name: str, tags: dict[str, str]) -> str | None:
        """None if the name is taken."""

    @abstractmethod
    def _stored_runs(self) -> Iterable[Stored]: ...

    @abstractmethod
    def _registered(self, experiment: str) -> list[str]: ...

    @abstractmethod
    def _delete_experiment(self, experiment: str) -> None: ...


def dataset_fields(data: dict[str, Any]) -> dict[str, str]:
    """The fields of MLflow's `Dataset`, from the journal's account of a table."""
    columns = [
        {"type": COLUMN_TYPES.get(column["kind"], "string"), "name": column["name"]}
        for column in (*data["columns"], {"name": data["target"], "kind": "category"})
    ]
    source: dict[str, Any]
    if data["source"] is None:
        source_type, source = "code", {"tags": {}}
    elif data["source"].startswith(("http://", "https://")):
        source_type, source = "http", {"url": data["source"]}
    else:
        source_type, source = "local", {"uri": data["source"]}
    return {
        "name": data["name"][:500],
        "digest": data["fingerprint"][:36],
        "source_type": source_type,
        "source": json.dumps(source),
        "schema": json.dumps({"mlflow_colspec": columns}),
        "profile": json.dumps({"num_rows": data["rows"], "target": data["target"]}),
    }


@cache
def user() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"
