"""Runs jobs on lanes of any kind. A lane runs one job at a time."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Protocol, Self

from bakeoff.workers.resources import Resources

if TYPE_CHECKING:
    from bakeoff.workers.job import Job, Result, Table


class LaneLost(Exception):
    """The lane is gone for good, through no fault of its job, which is to run elsewhere."""


class Lane(Protocol):
    @property
    def lost(self) -> bool:
        """Whether it is gone for good. Then `prepare` and `run` raise `LaneLost`."""

    def prepare(self) -> None:
        """Wait until a job could start at once."""

    def accepts(self, job: "Job") -> bool:
        """Whether the job may run here."""

    def run(self, job: "Job") -> "Result":
        """A worker that dies or overruns gives a result with an error, and is replaced."""

    def abort(self) -> None:
        """From another thread: make `run` return soon."""

    def interrupt(self) -> None:
        """From another thread: make `prepare` and `run` return soon, and start nothing more."""

    def close(self) -> None: ...


class Executor:
    """A queue of jobs, with a thread for each lane. Subclasses add lanes and share tables."""

    def __init__(self) -> None:
        self.deadline: float | None = None
        """On `time.perf_counter`. No job is told that it has longer than this."""
        self.busy_seconds = 0.0
        self.notes: list[str] = []
        """What the user should know about the workers."""
        self._waiting: deque[Job] = deque()
        self._results: SimpleQueue[Result] = SimpleQueue()
        self._change = threading.Condition()
        self._lanes: dict[threading.Thread, Lane] = {}
        self._running: dict[Lane, Job] = {}
        self._closed = False
        self._resources = Resources()
        self._cleanup = ExitStack()
        self._cleanup.callback(self._resources.close)

    def share(self, table: "Table") -> None:
        """Make a table known to every worker, before any job names it."""
        raise NotImplementedError

    @property
    def workers(self) -> int:
        return len(self._lanes)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    @property
    def running(self) -> int:
        return len(self._running)

    def submit(self, job: "Job", first: bool = False) -> None:
        with self._change:
            self._waiting.insert(0 if first else len(self._waiting), job)
            self._change.notify_all()

    def cancel(self, unwanted: Callable[["Job"], bool]) -> None:
        """Drop the waiting jobs that match. They give no result."""
        with self._change:
            self._waiting = deque(job for job in self._waiting if not unwanted(job))

    def abandon(self) -> None:
        """Drop the waiting jobs and kill the running ones. Their results are to be ignored."""
        with self._change:
            self._waiting.clear()
            for lane in self._running:
                lane.abort()

    def results(self, timeout: float) -> list["Result"]:
        """The results that are ready, after waiting up to `timeout` for the first."""
        try:
            results = [self._results.get(timeout=max(timeout, 0))]
        except Empty:
            return []
        while not self._results.empty():
            results.append(self._results.get())
        return results

    def close(self) -> None:
        with self._change:
            self._closed = True
            self._change.notify_all()
        for lane in list(self._lanes.values()):
            lane.interrupt()
        for thread in list(self._lanes):
            thread.join(timeout=0.3)
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add_lane(self, lane: Lane) -> None:
        thread = threading.Thread(target=self._serve, args=(lane,), daemon=True)
        self._lanes[thread] = lane
        thread.start()

    def _serve(self, lane: Lane) -> None:
        try:
            while not self._closed:
                lane.prepare()
                if (job := self._claim(lane)) is None:
                    return
                result = self._run(lane.run, job)
                with self._change:
                    self.busy_seconds += result.seconds
                    del self._running[lane]
                    self._results.put(result)
        except LaneLost:
            with self._change:
                if not self._closed:
                    del self._lanes[threading.current_thread()]
                if lane in self._running:
                    self._waiting.appendleft(self._running.pop(lane))
                self._change.notify_all()
        finally:
            lane.close()

    def _claim(self, lane: Lane) -> "Job | None":
        """Wait for the first job that the lane accepts, or for the executor to close."""
        with self._change:
            while not self._closed:
                if lane.lost:
                    raise LaneLost
                for index, job in enumerate(self._waiting):
                    if lane.accepts(job):
                        del self._waiting[index]
                        self._running[lane] = job
                        return job
                self._change.wait()
        return None

    def _run(self, fit: Callable[["Job"], "Result"], job: "Job") -> "Result":
        from bakeoff.workers.job import Result, reason_for

        try:
            job = self._equip(job)
            if self.deadline is not None and job.seconds is not None:
                # A fit also has to predict and be packed.
                left = 0.92 * (self.deadline - time.perf_counter()) - 0.03
                job = replace(job, seconds=min(job.seconds, left) if left > 0 else job.seconds / 4)
            return fit(job)
        except LaneLost:
            raise
        except (Exception, SystemExit) as error:
            return Result(job.key, error=reason_for(error))

    def _equip(self, job: "Job") -> "Job":
        return self._resources.equip(job)
