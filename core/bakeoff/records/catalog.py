"""Lists, tidies and deletes the studies of the default store."""

import json
import logging
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.errors import BakeoffError, InputError
from bakeoff.records import journal, local, store, tracking
from bakeoff.records.journal import Event
from bakeoff.records.runs import Translator
from bakeoff.records.sink import Sink
from bakeoff.records.store import StudyFolder


@dataclass(frozen=True)
class Entry:
    name: str
    id: str | None
    kind: str | None
    state: str
    """running, finished, interrupted, failed, killed or damaged."""
    estimate: dict[str, Any] | None
    bytes: int
    modified: float


def describe(folder: StudyFolder) -> Entry:
    """Parses a few lines of the journal, however long it is."""
    running, modified = folder.is_running(), folder.journal.stat().st_mtime
    lines = _lines(folder)
    try:
        first, last = json.loads(lines[0]), json.loads(lines[-1])
        state = "running" if running else last["state"] if last["event"] == "end" else "killed"
        size = _size(folder.path, store.artifacts_of(folder.store, first["id"]))
        estimate = _latest(lines, "result").get("estimate")
        return Entry(folder.name, first["id"], first["kind"], state, estimate, size, modified)
    except (ValueError, LookupError):
        return Entry(folder.name, None, None, "damaged", None, _size(folder.path), modified)


def relocate() -> None:
    """Mend the default database's paths, if its folder has moved and can be written."""
    if local.database_of(store.default_store()).exists():
        with suppress(BakeoffError), opened(None):
            pass


def close_killed(sink: Sink) -> None:
    """Give the store the last trials of the studies that were killed, and mark those as such."""
    for folder in store.all_studies():
        entry = describe(folder)
        if entry.state == "killed" and entry.id and sink.find(entry.id):
            with suppress(InputError), folder.locked():
                sink.attach(entry.id, entry.name)
                runs = Translator(folder).translate(journal.read(folder.journal), last=True)
                sink.write(list(sink.missing(runs)))


def delete(folder: StudyFolder) -> None:
    """Delete a study with its runs and artifacts. If a store refuses, the study stays."""
    with folder.locked():
        if study_id := describe(folder).id:
            uris = [uri] if (uri := tracking.tracking_uri()) else []
            for each in [*uris, None] if local.database_of(folder.store).exists() else uris:
                with opened(each) as sink:
                    sink.delete(study_id)
            shutil.rmtree(store.artifacts_of(folder.store, study_id), ignore_errors=True)
        # Out of the list first, so that a kill cannot leave half a study in it.
        doomed = folder.path.rename(folder.store / f".deleted-{secrets.token_hex(4)}")
    shutil.rmtree(doomed)


@contextmanager
def opened(uri: str | None) -> Iterator[Sink]:
    """A store, for a command. Whatever goes wrong with it becomes one plain line."""
    tracking.quieten()
    os.environ.setdefault(tracking.TIMEOUT, "20")
    logging.disable()
    try:
        with closing(tracking.open_sink(uri, store.default_store())) as sink:
            yield sink
    except InputError:
        raise
    except Exception as error:
        raise BakeoffError(tracking.describe(uri, error)) from None
    finally:
        logging.disable(logging.NOTSET)


def latest(folder: StudyFolder, *events: str) -> list[Event]:
    """The last event of each of these types; an empty one where there is none."""
    lines = _lines(folder)
    with suppress(ValueError):
        return [_latest(lines, event) for event in events]
    return [{} for _ in events]


def _lines(folder: StudyFolder) -> list[bytes]:
    return folder.journal.read_bytes().split(b"\n")[:-1]


def _latest(lines: list[bytes], event: str) -> Event:
    opening = json.dumps({"event": event}).removesuffix("}").encode()
    return next((json.loads(line) for line in reversed(lines) if line.startswith(opening)), {})


def _size(*folders: Path) -> int:
    """A file that is linked twice counts once. A running study's files come and go."""
    sizes = {}
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(FileNotFoundError):
                    found = os.stat(os.path.join(parent, name))
                    sizes[found.st_ino] = found.st_size
    return sum(sizes.values())
