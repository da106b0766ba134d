"""A study's foothold in one Dask worker: its tables, its resources and a process for each thread.

Fits run in those processes, so no plugin can take the Dask worker down. The functions here are
what the study calls from afar.
"""

import asyncio
import pickle
import threading
import time
from dataclasses import replace
from typing import Any

from distributed import Status, get_worker

from bakeoff.workers.executor import LaneLost
from bakeoff.workers.job import Job, Result, reason_for
from bakeoff.workers.local import ProcessLane, free_memory, memory_for_each
from bakeoff.workers.nursery import Nursery
from bakeoff.workers.resources import Resources
from bakeoff.workers.shelf import Shelf

POLL_SECONDS = 0.1
_stations: dict[str, "Station"] = {}


class Station:
    def __init__(self, threads: int, memory: float) -> None:
        self.shelf = Shelf()
        self._resources = Resources()
        self._nursery = Nursery(self.shelf.descriptor)
        self._lanes = [ProcessLane(self._nursery, self.shelf, memory) for _ in range(threads)]
        self._in_use = [threading.Lock() for _ in range(threads)]
        self._latest, self._aborted = [0] * threads, [0] * threads
        self._closed = False

    def prepare(self, slot: int) -> None:
        with self._in_use[slot]:
            self._lanes[slot].prepare()

    def run(self, slot: int, serial: int, job: Job) -> Result:
        self._latest[slot], started = serial, time.perf_counter()
        try:
            job = self._resources.equip(job)
            job = replace(job, seconds=shortened(job.seconds, time.perf_counter() - started))
        except (Exception, SystemExit) as error:
            return Result(job.key, error=reason_for(error))
        with self._in_use[slot]:
            if self._aborted[slot] == serial:
                return Result(job.key, error="it was abandoned")
            result = self._lanes[slot].run(job)
        if self._closed:
            raise LaneLost("it was shut down")
        return result

    def abort(self, slot: int, serial: int) -> None:
        """The request may come before its job does, or after the next one has."""
        self._aborted[slot] = serial
        if self._latest[slot] == serial:
            self._lanes[slot].abort()

    def close(self) -> None:
        self._closed = True
        for lane in self._lanes:
            lane.interrupt()
        for lane, in_use in zip(self._lanes, self._in_use, strict=True):
            with in_use:
                lane.close()
        self._nursery.close()
        self.shelf.close()
        self._resources.close()


def shortened(seconds: float | None, spent: float) -> float | None:
    """A fit's time, less what getting ready for it took."""
    return seconds and max(seconds - spent, seconds / 4)


def open_station(key: str, threads: int, memory: float | None) -> None:
    """Run as the task `key`. The station lasts while Dask holds that task, and the scheduler drops
    a client's tasks when its connection closes, however that comes about."""
    worker = get_worker()
    allowed = 0.8 * min(worker.memory_manager.memory_limit or free_memory(), free_memory())
    station = _stations[key] = Station(threads, memory_for_each(threads, memory or allowed))

    def close_when_unwanted() -> None:
        while key in worker.state.tasks and worker.status in (Status.running, Status.paused):
            time.sleep(POLL_SECONDS)
        _stations.pop(key, None)
        station.close()

    threading.Thread(target=close_when_unwanted, daemon=True).start()


def run_job(key: str, slot: int, serial: int, job: bytes) -> bytes:
    return pickle.dumps(_stations[key].run(slot, serial, pickle.loads(job)), protocol=5)


def prepare(key: str, slot: int) -> None:
    _stations[key].prepare(slot)


def abort(key: str, slot: int, serial: int) -> None:
    _stations[key].abort(slot, serial)


def write(key: str, piece: bytes) -> None:
    _stations[key].shelf.write(piece)


def label(key: str, table: str, spans: Any) -> None:
    _stations[key].shelf.label(table, spans)


async def aside(call: Any, *arguments: Any) -> Any:
    """For `Client.run`, which would otherwise block the worker's event loop."""
    return await asyncio.to_thread(call, *arguments)
