"""The study's handle on one worker process, which can be killed and replaced alone."""

import os
import signal
import tempfile
import time
from multiprocessing import Pipe
from typing import TYPE_CHECKING

import psutil

from bakeoff.workers import child
from bakeoff.workers.nursery import Nursery

if TYPE_CHECKING:
    from bakeoff.workers.job import Job, Result
    from bakeoff.workers.shelf import Place

POLL_SECONDS = 0.05


class WorkerLost(Exception):
    """The process is dead, or has to die. The message says why."""


class WorkerProcess:
    def __init__(self, nursery: Nursery, memory: float) -> None:
        self._memory = memory
        self._ready = self._killed = False
        self._connection, theirs = Pipe()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            with theirs:
                self._process = nursery.fork(theirs.fileno(), self._errors.fileno())
        except (ConnectionError, psutil.NoSuchProcess) as error:
            self._errors.close()
            raise WorkerLost(f"crashed: {error}") from None

    @property
    def dead(self) -> bool:
        return self._killed or self._process.ended

    def wait_until_ready(self) -> None:
        if not self._ready:
            self._receive(None)
            self._ready = True

    def run(self, job: "Job", place: "Place") -> "Result":
        self.wait_until_ready()
        self._errors.seek(0)
        self._errors.truncate()
        try:
            self._connection.send((job, place))
        except OSError:
            raise WorkerLost(self._cause_of_death()) from None
        return self._receive(job.limit)

    def kill(self) -> None:
        """Any thread may call this."""
        self._killed = True
        if self._process.returncode is None:
            child.kill(self._process)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        self._connection.close()
        self._errors.close()

    def _receive(self, limit: float | None) -> "Result":
        started = time.perf_counter()
        try:
            while not self._connection.poll(POLL_SECONDS):
                if limit is not None and time.perf_counter() - started > limit:
                    raise WorkerLost(f"timed out: one fit ran past its limit of {limit:.1f} s")
                if self._process.ended:
                    raise EOFError
                self._check_memory()
            return self._connection.recv()
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise WorkerLost(self._cause_of_death()) from None

    def _check_memory(self) -> None:
        usage = self._process.usage.memory_info()
        if usage.rss - getattr(usage, "shared", 0) > self._memory:
            share = self._memory / 2**30
            raise WorkerLost(f"out of memory: one fit took more than a worker's {share:.1f} GB")

    def _cause_of_death(self) -> str:
        self.kill()
        code = self._process.wait()
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - 300, 0))
        last_words = self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        if code == -signal.SIGKILL:
            return "crashed: the worker process was killed, perhaps for want of memory"
        how = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit code {code}"
        return f"crashed: the worker process ended with {how}. {last_words}".strip()
