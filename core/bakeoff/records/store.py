"""Where studies live: `mlruns/studies/NAME/`."""

import re
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from bakeoff.errors import InputError, did_you_mean
from bakeoff.records.atomic import replacing
from bakeoff.records.journal import FORMAT, Journal


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def store(self) -> Path:
        return self.path.parent.parent

    @property
    def journal(self) -> Path:
        return self.path / "journal.jsonl"

    @property
    def model(self) -> Path:
        return self.path / "model.bakeoff"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def study_file(self) -> Path:
        return self.path / "study.toml"

    @property
    def scored(self) -> Path:
        """The labels and cross-fitted predictions behind the estimate."""
        return self.path / "scored.npz"

    @property
    def optuna(self) -> Path:
        return self.path / "optuna.log"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the right to write this study. The system frees it if the process dies."""
        lock = FileLock(self.path / "lock")
        try:
            # `is_running` in another process holds the lock for an instant.
            lock.acquire(timeout=0.3)
        except Timeout:
            raise InputError(f"The study {self.name!r} is running in another process.") from None
        try:
            yield
        finally:
            lock.release()

    def is_running(self) -> bool:
        try:
            with FileLock(self.path / "lock", timeout=0):
                return False
        except Timeout:
            return True
        except OSError:
            return False


def default_store() -> Path:
    return Path("mlruns").absolute()


def artifacts_of(store: Path, study_id: str) -> Path:
    """Where a database keeps a study's MLflow artifacts. PostgreSQL's column needs a short path."""
    return store / "artifacts" / study_id[:12]


def all_studies() -> list[StudyFolder]:
    """The studies of the default store, the least recently written first."""
    journals = default_store().glob("studies/*/journal.jsonl")
    return [StudyFolder(path.parent) for path in sorted(journals, key=lambda p: p.stat().st_mtime)]


def find_study(name: str) -> StudyFolder:
    known = {folder.name: folder for folder in all_studies()}
    if name not in known:
        raise InputError(
            f"There is no study called {name!r} in {default_store()}.{did_you_mean(name, known)}"
        )
    return known[name]


@contextmanager
def new_study(name: str | None, stem: str, kind: str, **fields: Any) -> Iterator[StudyFolder]:
    """Make, lock and announce a study. With no name, one is made from `stem` and the time."""
    if name is not None and not re.fullmatch(r"\w([\w. -]{0,98}\w)?", name):
        raise InputError(
            f"{name!r} cannot name a study. Use up to 100 letters, digits, spaces and _.-"
        )
    studies = default_store() / "studies"
    studies.mkdir(parents=True, exist_ok=True)
    folder = StudyFolder(studies / name) if name else _unused_folder(studies, stem)
    folder.path.mkdir(exist_ok=True)
    _refuse_if_used(folder)
    with folder.locked():
        _refuse_if_used(folder)
        identity = {"format": FORMAT, "kind": kind, "name": folder.name, "id": uuid.uuid4().hex}
        with replacing(folder.journal, durable=False) as draft:
            Journal(draft).append("study", **identity, **fields)
        yield folder


def _refuse_if_used(folder: StudyFolder) -> None:
    if folder.journal.exists():
        raise InputError(
            f"A study called {folder.name!r} exists. Choose another name, "
            f"or continue it with `bakeoff resume {folder.name}`."
        )


def _unused_folder(studies: Path, stem: str) -> StudyFolder:
    stem = re.sub(r"\W+", "-", stem).strip("-")[:40] or "study"
    base = f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}"
    for attempt in count(1):
        path = studies / (base if attempt == 1 else f"{base}-{attempt}")
        with suppress(FileExistsError):
            path.mkdir()
            break
    return StudyFolder(path)
