"""Keeps MLflow in step with a study's journal, from a process of its own.

So no worker waits for a store, and the caller's own use of MLflow is left as it was.
"""

import json
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from bakeoff.records import tracking
from bakeoff.records.store import StudyFolder
from bakeoff.workers import child

BYTES_PER_RUN = 600
LAST_CHANCE_SECONDS = 1.0
"""How long `finish` waits for a store that had stopped answering before it was called."""


@dataclass(frozen=True)
class Status:
    """How far the child has come."""

    offset: int = 0
    """How much of the journal it has read."""
    waiting: int = 0
    """How many runs of that it has still to write."""
    run_seconds: float = 0.001
    closing: float = 1.0
    """The seconds for all that is not a run. At first that includes the child's own start."""
    patience: float = tracking.OPENING_SECONDS
    """If nothing more is heard for this many seconds, the store has stopped answering."""
    problem: str | None = None
    finished: int = 0
    """The number of the last `finish` that it has dealt with."""


class Recorder:
    """Enter it early, so that the child starts while the table is read. Leaving it ends that."""

    def __init__(self) -> None:
        self._uri = tracking.tracking_uri()
        self._folder: StudyFolder | None = None
        self._status, self._heard, self._ended = Status(), time.monotonic(), False
        self._news = threading.Condition()
        self._requests = 0

    def __enter__(self) -> Self:
        pipe = subprocess.PIPE
        self._process = child.launch("bakeoff.records.follower", stdin=pipe, stdout=pipe)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        return self

    def __exit__(self, *_: object) -> None:
        child.kill(self._process)
        self._process.wait()
        self._listener.join()
        with suppress(OSError):
            self._process.stdin.close()

    def follow(self, folder: StudyFolder) -> None:
        """From now on, add to MLflow whatever the study's journal has and MLflow lacks."""
        self._request(folder, last=False)

    def seconds_needed(self) -> float:
        """About how long `finish` would take if the study ended now."""
        status, unread = self._status, 0
        if self._ended or status.problem or time.monotonic() > self._heard + status.patience:
            return LAST_CHANCE_SECONDS
        if self._folder:
            with suppress(OSError):
                unread = max(self._folder.journal.stat().st_size - status.offset, 0)
        return status.closing + (status.waiting + unread / BYTES_PER_RUN) * status.run_seconds

    def finish(self, folder: StudyFolder) -> list[str]:
        """Wait until the whole journal is recorded. Returns a warning if it could not be."""
        self._request(folder, last=True)
        if (problem := self._wait()) is None:
            return []
        name = f'"{folder.name}"' if " " in folder.name else folder.name
        return [
            f"The study is saved, but its records are incomplete. {problem} "
            f"`bakeoff resume {name}` delivers them."
        ]

    def _request(self, folder: StudyFolder, last: bool) -> None:
        self._folder = folder
        self._requests += 1
        request = {"folder": str(folder.path.absolute()), "last": last, "number": self._requests}
        with suppress(OSError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def _wait(self) -> str | None:
        last_chance = time.monotonic() + LAST_CHANCE_SECONDS
        with self._news:
            while self._status.finished < self._requests:
                if self._ended:
                    return "The process that writes them was stopped."
                left = max(self._heard + self._status.patience, last_chance) - time.monotonic()
                if left <= 0:
                    return tracking.describe(self._uri, "it does not answer")
                self._news.wait(left)
            return self._status.problem

    def _listen(self) -> None:
        with self._process.stdout as lines, suppress(ValueError):
            for line in lines:
                with self._news:
                    self._status, self._heard = Status(**json.loads(line)), time.monotonic()
                    self._news.notify()
        with self._news:
            self._ended = True
            self._news.notify()
