"""Workers on this machine. This module imports little, so that they start first."""

import os
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from bakeoff.errors import InputError
from bakeoff.workers import autologging
from bakeoff.workers.executor import Executor
from bakeoff.workers.nursery import Nursery
from bakeoff.workers.process import WorkerLost, WorkerProcess
from bakeoff.workers.shelf import Shelf

if TYPE_CHECKING:
    from bakeoff.workers.job import Job, Result, Table


class ProcessLane:
    """A worker process, replaced whenever it dies."""

    lost = False

    def __init__(self, nursery: Nursery, shelf: Shelf, memory: float) -> None:
        self._nursery, self._shelf, self._memory = nursery, shelf, memory
        self._worker: WorkerProcess | None = None
        self._interrupted = False

    def prepare(self) -> None:
        try:
            self._alive().wait_until_ready()
        except (WorkerLost, OSError):
            # The next job meets the same fault, and reports it.
            self.close()

    def accepts(self, job: "Job") -> bool:
        return True

    def run(self, job: "Job") -> "Result":
        from bakeoff.workers.job import Result

        started = time.perf_counter()
        try:
            return self._alive().run(job, self._shelf.places[job.table])
        except WorkerLost as lost:
            self.close()
            seconds = time.perf_counter() - started
            return Result(job.key, error=str(lost), killed=True, seconds=seconds)

    def abort(self) -> None:
        if worker := self._worker:
            worker.kill()

    def interrupt(self) -> None:
        self._interrupted = True
        self._nursery.interrupt()
        self.abort()

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _alive(self) -> WorkerProcess:
        # One that died while idle must not be held against the next job.
        if self._worker and self._worker.dead:
            self.close()
        if self._worker is None and not self._interrupted:
            self._worker = WorkerProcess(self._nursery, self._memory)
        if self._worker is None or self._interrupted:
            raise WorkerLost("the study ended")
        return self._worker


class LocalExecutor(Executor):
    def __init__(self, workers: int, memory: float | None = None) -> None:
        """`memory` is the bytes that all workers may take together."""
        super().__init__()
        self._shelf = Shelf()
        self._cleanup.callback(self._shelf.close)
        nursery = Nursery(self._shelf.descriptor)
        self._cleanup.callback(nursery.close)
        for _ in range(workers):
            self._add_lane(ProcessLane(nursery, self._shelf, memory_for_each(workers, memory)))

    def share(self, table: "Table") -> None:
        self._shelf.put(table)


class InlineExecutor(Executor):
    """Runs jobs in the calling thread, where a debugger can follow. No limit is enforced."""

    def __init__(self) -> None:
        from bakeoff.workers.preparing import Cache

        super().__init__()
        self._tables: dict[str, Table] = {}
        self._cache = Cache()

    @property
    def workers(self) -> int:
        return 1

    def share(self, table: "Table") -> None:
        self._tables[table.id] = table

    def results(self, timeout: float) -> list["Result"]:
        return [self._run(self._fit, self._waiting.popleft())] if self._waiting else []

    def _fit(self, job: "Job") -> "Result":
        from bakeoff.workers.fitting import run

        with autologging.paused():
            return run(job, self._tables[job.table], self._cache)


def usable_cores() -> int:
    """The cores that this process may use, within a container's quota too."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores or 1, max(int(quota) // int(period), 1))
    return cores or 1


def free_memory() -> int:
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free


def memory_for_each(workers: int, memory: float | None) -> float:
    return (memory or 0.8 * free_memory()) / workers


def open_executor(jobs: int | None, scheduler: str | None, memory: float | None) -> Executor:
    """Workers for a study. `memory` is in gigabytes."""
    if memory is not None and not memory > 0:
        raise InputError(f"memory must be a number of gigabytes above 0, not {memory!r}.")
    if scheduler is not None:
        if find_spec("distributed") is None:
            raise InputError("--scheduler needs Dask; install it with: pip install distributed")
        from bakeoff.workers.cluster import DaskExecutor

        return DaskExecutor(scheduler, memory and memory * 2**30)
    if jobs == 0:
        return InlineExecutor()
    return LocalExecutor(jobs or usable_cores(), memory and memory * 2**30)
