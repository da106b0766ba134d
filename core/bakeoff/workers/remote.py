"""The study's handle on one Dask worker, and the lanes that its threads make."""

import pickle
import platform
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any

from bakeoff import __version__
from bakeoff.workers import station
from bakeoff.workers.executor import LaneLost
from bakeoff.workers.inventory import Inventory, plugin_name, take_inventory
from bakeoff.workers.job import Job, Result, Table, reason_for
from bakeoff.workers.link import ANSWER_SECONDS, Link
from bakeoff.workers.shelf import lay_out

PARCEL_BYTES = 16 * 2**20
POLL_SECONDS = 0.1


class Unfit(Exception):
    """The worker can run no job. The message says why, and follows the worker's name."""


class RemoteWorker:
    def __init__(self, link: Link, address: str, threads: int) -> None:
        self.address, self.threads = address, threads
        self.gaps: dict[str, str] = {}
        """The plugins that it cannot run, each with the reason."""
        self.lost: str | None = None
        """Why it is out of reach."""
        self._link, self._key = link, f"bakeoff-station-{uuid.uuid4().hex}"
        self._tables: set[str] = set()
        self._sending = threading.Lock()

    def open(self, own: Inventory, memory: float | None) -> None:
        self._check_versions()
        theirs = self._call(take_inventory)
        if reason := own.unfit(theirs):
            raise Unfit(reason)
        self.gaps = own.gaps(theirs)
        opening = station.open_station, self._key, self.threads, memory
        # On a shared cluster, the task may wait its turn for long.
        self._await(self._link.task(self.address, *opening, keep=self._key), None)

    def accepts(self, job: Job) -> bool:
        return not self.gaps or self.gaps.keys().isdisjoint(needs(job))

    def send(self, table: Table) -> None:
        """In parcels, so that the scheduler, through which they pass, never holds it whole."""
        with self._sending:
            if table.id not in self._tables:
                pieces, spans = lay_out(table)
                for parcel in _parcels(pieces):
                    self._call(station.write, self._key, parcel)
                self._call(station.label, self._key, table.id, spans)
                self._tables.add(table.id)

    def prepare(self, slot: int) -> None:
        self._call(station.prepare, self._key, slot, seconds=None)

    def run(self, slot: int, serial: int, job: Job) -> Result:
        running = station.run_job, self._key, slot, serial, pickle.dumps(job)
        # Opening a resource and the fit may each take the limit.
        patience = job.limit and 2 * job.limit + ANSWER_SECONDS
        return pickle.loads(self._await(self._link.task(self.address, *running), patience))

    def abort(self, slot: int, serial: int) -> None:
        self._link.call(self.address, station.abort, self._key, slot, serial)

    def give_up(self, reason: str) -> None:
        """End every wait for this worker, and let its station close."""
        self.lost = self.lost or reason
        self._link.drop(self._key)

    def _check_versions(self) -> None:
        """With the standard library alone, which is all that the worker is known to have."""
        python = self._await(self._link.call(self.address, platform.python_version))
        if python.split(".")[:2] != platform.python_version().split(".")[:2]:
            raise Unfit(f"runs Python {python}, not {platform.python_version()}")
        try:
            version = self._await(
                self._link.call(self.address, resolve_name, "bakeoff:__version__")
            )
        except LaneLost as lost:
            if isinstance(lost.__cause__, ImportError | AttributeError):
                raise Unfit("lacks Bakeoff") from None
            raise
        if version != __version__:
            raise Unfit(f"has Bakeoff {version}, not {__version__}")

    def _call(
        self, function: Callable[..., Any], *arguments: Any, seconds: float | None = ANSWER_SECONDS
    ) -> Any:
        asked = self._link.call(self.address, station.aside, function, *arguments)
        return self._await(asked, seconds)

    def _await(self, answer: Future[Any], seconds: float | None = ANSWER_SECONDS) -> Any:
        """A plugin's faults come back as results, so whatever goes wrong here is the worker's."""
        started = time.perf_counter()
        while not wait([answer], POLL_SECONDS).done and not self.lost:
            if seconds and time.perf_counter() - started > seconds:
                self.give_up("it stopped answering")
        try:
            if answer.done():
                return answer.result()
        except Exception as error:
            self.give_up("it left the cluster" if isinstance(error, OSError) else reason_for(error))
            raise LaneLost(self.lost) from error
        answer.cancel()
        raise LaneLost(self.lost)


class RemoteLane:
    """One thread of a Dask worker."""

    def __init__(self, worker: RemoteWorker, slot: int, tables: dict[str, Table]) -> None:
        self._worker, self._slot, self._tables = worker, slot, tables
        self._serial, self._ready = 0, False

    @property
    def lost(self) -> bool:
        return self._worker.lost is not None

    def prepare(self) -> None:
        if not self._ready:
            self._worker.prepare(self._slot)
            self._ready = True

    def accepts(self, job: Job) -> bool:
        return self._worker.accepts(job)

    def run(self, job: Job) -> Result:
        self._serial, started = self._serial + 1, time.perf_counter()
        self._worker.send(self._tables[job.table])
        job = replace(job, seconds=station.shortened(job.seconds, time.perf_counter() - started))
        result = self._worker.run(self._slot, self._serial, job)
        self._ready = not result.killed
        return result

    def abort(self) -> None:
        self._worker.abort(self._slot, self._serial)

    def interrupt(self) -> None:
        self._worker.give_up("the study ended")

    def close(self) -> None:
        """The station closes by itself."""


def needs(job: Job) -> list[str]:
    """The plugins that a job names. A guest family travels with the job."""
    steps = [plugin_name("preprocessor", step) for step in job.config.steps]
    return steps if job.guest else [plugin_name("classifier", job.classifier), *steps]


def _parcels(pieces: Iterable[memoryview]) -> Iterator[bytes]:
    parcel = bytearray()
    for piece in pieces:
        for start in range(0, len(piece), PARCEL_BYTES):
            parcel += piece[start : start + PARCEL_BYTES]
            if len(parcel) >= PARCEL_BYTES:
                yield bytes(parcel)
                parcel.clear()
    yield bytes(parcel)
