"""A study's journal: one JSON object a line, appended by the study's own process alone.

The journal is the truth. Optuna's and MLflow's records, the summary and `resume` are made from it.
Every event has `event`, which names its type, and `time`.
"""

import json
import os
import time
from pathlib import Path
from typing import Any

from bakeoff.errors import InputError

FORMAT = 1
Event = dict[str, Any]


class Journal:
    """Appends events. The caller holds the study's lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.exists():
            # A kill can tear the last line, and the next append would fuse with it.
            os.truncate(path, path.read_bytes().rfind(b"\n") + 1)

    def append(self, event: str, **fields: Any) -> Event:
        line = json.dumps({"event": event, "time": time.time(), **fields}, default=_plain)
        with self.path.open("ab") as file:
            file.write(line.encode() + b"\n")
        return json.loads(line)

    def sync(self) -> None:
        """Make what has been appended survive a power cut, as it already would a kill."""
        with self.path.open("ab") as file:
            os.fsync(file.fileno())


def read_from(path: Path, offset: int) -> tuple[list[Event], int]:
    """The whole lines from a byte offset on, and the offset that follows them."""
    with path.open("rb") as file:
        file.seek(offset)
        text = file.read()
    whole = text[: text.rfind(b"\n") + 1]
    try:
        events = [json.loads(line) for line in whole.splitlines()]
    except ValueError as error:
        raise InputError(f"The journal {path} is damaged: {error}") from error
    if offset == 0 and events and events[0].get("format", 0) > FORMAT:
        raise InputError(f"{path.parent} was written by a newer Bakeoff. Upgrade to open it.")
    return events, offset + len(whole)


def read(path: Path) -> list[Event]:
    return read_from(path, 0)[0]


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
