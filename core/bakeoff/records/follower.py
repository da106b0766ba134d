"""The recorder's child process: tails a journal, and makes MLflow and Optuna's file match it.

It reads one request a line on stdin, and writes one `Status` a line on stdout.
"""

import json
import logging
import os
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.records import journal, tracking
from bakeoff.records.recorder import Status
from bakeoff.records.runs import Translator
from bakeoff.records.sink import Sink
from bakeoff.records.store import StudyFolder, default_store
from bakeoff.workers.child import die_with_parent

if TYPE_CHECKING:
    from bakeoff.records.optuna_log import OptunaLog

POLL_SECONDS = 0.4
RETRY_SECONDS = 2.0


class Follower:
    def __init__(self, uri: str | None, send: Callable[[Status], None]) -> None:
        self._uri, self._send, self._status = uri, send, Status()
        self._sink: Sink | None = None
        self._translator: Translator | None = None
        self._optuna: OptunaLog | None = None
        self._folder: StudyFolder | None = None
        self._offset = self._optuna_offset = 0

    def warm_up(self) -> None:
        """Open a store that is slow to open. A local one is made only once there is a study."""
        if not tracking.is_sqlite(self._uri):
            with suppress(Exception):
                self._open(default_store())

    def turn_to(self, folder: StudyFolder) -> None:
        if folder != self._folder:
            self._folder, self._translator, self._optuna = folder, None, None
            self._optuna_offset = 0

    def catch_up(self, last: bool) -> str | None:
        """Record what is new. Returns the problem, if there is one."""
        problem = None
        try:
            self._update_optuna()
        except Exception as error:
            problem, self._optuna, self._optuna_offset = f"Optuna's file: {error}.", None, 0
        try:
            self._update_mlflow(last)
        except Exception as error:
            problem = tracking.describe(self._uri, str(error) or repr(error))
            if self._sink:
                with suppress(Exception):
                    self._sink.close()
            self._sink = self._translator = None
        self.tell(problem=problem, patience=tracking.OPENING_SECONDS)
        return problem

    def tell(self, **news: Any) -> None:
        self._status = replace(self._status, **news)
        self._send(self._status)

    def _open(self, store: Path) -> Sink:
        if self._sink is None:
            self._sink = tracking.open_sink(self._uri, store, lambda s: self.tell(patience=s))
            self.tell(run_seconds=self._sink.run_seconds, closing=self._sink.closing_seconds)
        return self._sink

    def _update_mlflow(self, last: bool) -> None:
        assert self._folder
        sink = self._open(self._folder.store)
        events, offset = journal.read_from(
            self._folder.journal, self._offset if self._translator else 0
        )
        if self._translator is None:
            sink.attach(events[0]["id"], events[0]["name"])
            self._translator = Translator(self._folder)
        runs = list(sink.missing(self._translator.translate(events, last)))
        # The study's own run is marked as ended only after the others are there.
        if runs and runs[0].line in sink.stored and runs[0].parent is None:
            runs.append(runs.pop(0))
        self._offset = offset
        self.tell(offset=offset, waiting=len(runs))
        for start in range(0, len(runs), sink.batch):
            batch, began = runs[start : start + sink.batch], time.perf_counter()
            sink.write(batch)
            # A few runs cost more apiece than a backlog would, and so count for less.
            weight = 0.5 * len(batch) / sink.batch
            each = (time.perf_counter() - began) / len(batch)
            pace = weight * each + (1 - weight) * self._status.run_seconds
            self.tell(waiting=len(runs) - start - len(batch), run_seconds=pace, problem=None)

    def _update_optuna(self) -> None:
        """This keeps its own place in the journal, so that it goes on while MLflow is away."""
        assert self._folder
        events, offset = journal.read_from(self._folder.journal, self._optuna_offset)
        if self._optuna_offset == 0 and events[0]["kind"] == "tune":
            from bakeoff.records.optuna_log import OptunaLog

            self._optuna = OptunaLog(self._folder.optuna)
        if self._optuna:
            self._optuna.add(events)
        self._optuna_offset = offset


def main() -> None:
    die_with_parent()
    tracking.quieten()
    logging.disable()
    # Whatever a library prints must not be taken for a status.
    channel = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)

    def send(status: Status) -> None:
        os.write(channel, json.dumps(asdict(status)).encode() + b"\n")

    threading.Thread(target=listen, daemon=True).start()
    follower = Follower(tracking.tracking_uri(), send)
    follower.warm_up()
    pause = None
    while True:
        request: dict[str, Any] = {"last": False}
        with suppress(queue.Empty):
            request = json.loads(requests.get(timeout=pause))
            follower.turn_to(StudyFolder(Path(request["folder"])))
        problem = follower.catch_up(request["last"])
        pause = RETRY_SECONDS if problem else POLL_SECONDS
        if request["last"]:
            follower.tell(finished=request["number"])
            pause = None


if __name__ == "__main__":
    main()
