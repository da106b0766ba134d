"""Runs jobs on a Dask cluster, with a lane for each thread of each worker, as they come and go."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable

from bakeoff.errors import BakeoffError, InputError
from bakeoff.workers.executor import Executor, LaneLost
from bakeoff.workers.inventory import take_inventory
from bakeoff.workers.job import Job, Result, Table
from bakeoff.workers.link import Link
from bakeoff.workers.remote import RemoteLane, RemoteWorker, Unfit, needs

POLL_SECONDS = 0.25
FIRST_WORKER_SECONDS = 5.0
REPLACEMENT_SECONDS = 60.0
"""How long jobs wait for a successor to the last worker that could run them."""
MOST_LOSSES = 3
"""A worker that is lost this often while it stays on the cluster is not used again, and a job
that is there when this many are lost has failed."""


class DaskExecutor(Executor):
    def __init__(self, address: str, memory: float | None = None) -> None:
        """`memory` is the bytes that the fits on each Dask worker may take together."""
        super().__init__()
        self._memory, self._inventory = memory, take_inventory()
        self._tables: dict[str, Table] = {}
        self._known: dict[str, RemoteWorker] = {}
        self._working: list[RemoteWorker] = []
        self._refused: set[str] = set()
        self._needed: set[str] = set()
        self._losses: Counter[object] = Counter()
        self._lost_at = -math.inf
        self._failure: str | None = None
        self._link = Link(address)
        self._cleanup.callback(self._disconnect)
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        try:
            self._await_workers()
        except BaseException:
            self.close()
            raise

    def share(self, table: Table) -> None:
        self._tables[table.id] = table

    def submit(self, job: Job, first: bool = False) -> None:
        with self._change:
            if not self._needed.issuperset(needs(job)):
                self._needed.update(needs(job))
                self._note_gaps()
            super().submit(job, first)

    def results(self, timeout: float) -> list[Result]:
        results = super().results(timeout)
        if self._failure and not results:
            raise BakeoffError(
                f"{self._failure}\nNo finished trial is lost: `bakeoff resume` continues the "
                "study, here or with --scheduler."
            )
        return results

    def _equip(self, job: Job) -> Job:
        """A resource is opened where the job runs."""
        return job

    def _run(self, fit: Callable[[Job], Result], job: Job) -> Result:
        try:
            return super()._run(fit, job)
        except LaneLost as lost:
            self._losses[job.key] += 1
            if self._losses[job.key] < MOST_LOSSES:
                raise
            reason = f"{MOST_LOSSES} Dask workers were lost while they ran it; the last: {lost}"
            return Result(job.key, error=reason, killed=True)

    def _await_workers(self) -> None:
        """The first workers settle how the budget is planned, so wait briefly for them all."""
        started = time.perf_counter()
        while not self._failure:
            waited = time.perf_counter() - started
            with self._change:
                opening = self._opening()
                if self._working and (not opening or waited > FIRST_WORKER_SECONDS):
                    return
                if not opening and (self._known or waited > FIRST_WORKER_SECONDS):
                    break
            time.sleep(0.02)
        if self._failure:
            raise InputError(self._failure)
        usable = "usable " if self._known else ""
        problem = f"The Dask scheduler at {self._link.address} has no {usable}workers."
        advice = self.notes or [f"Start one with: dask worker {self._link.address}"]
        raise InputError("\n".join([problem, *advice]))

    def _opening(self) -> bool:
        return any(
            not worker.lost and worker not in self._working for worker in self._known.values()
        )

    def _watch(self) -> None:
        while not self._stop.is_set():
            try:
                present = self._link.threads()
            except Exception as error:
                self._failure = f"The Dask scheduler at {self._link.address} is gone: {error}."
                return
            with self._change:
                if not self._closed:
                    self._retire(present)
                    self._recruit(present)
                    self._fail_stranded()
            self._stop.wait(POLL_SECONDS)

    def _retire(self, present: dict[str, int]) -> None:
        for address, worker in list(self._known.items()):
            if address not in present:
                worker.give_up("it left the cluster")
                del self._known[address]
                self._refused.discard(address)
                self._losses.pop(address, None)
        for worker in [worker for worker in self._working if worker.lost]:
            self._working.remove(worker)
            self._losses[worker.address] += worker.address in present
            self._lost_at = time.perf_counter()
            self._note(worker, f"was lost ({worker.lost}); its jobs went to other workers")
            self._change.notify_all()

    def _recruit(self, present: dict[str, int]) -> None:
        for address, threads in present.items():
            known = self._known.get(address)
            barred = address in self._refused or self._losses[address] >= MOST_LOSSES
            if known is None or (known.lost and not barred):
                worker = self._known[address] = RemoteWorker(self._link, address, threads)
                threading.Thread(target=self._enlist, args=(worker,), daemon=True).start()

    def _enlist(self, worker: RemoteWorker) -> None:
        try:
            worker.open(self._inventory, self._memory)
        except (Unfit, LaneLost) as error:
            reason = str(error) if isinstance(error, Unfit) else f"could not be set up ({error})"
            with self._change:
                self._refused.add(worker.address)
                if not self._closed:
                    self._note(worker, f"{reason}, so it got no jobs")
                worker.give_up(reason)
            return
        with self._change:
            if not self._closed:
                self._working.append(worker)
                self._note_gaps()
                for slot in range(worker.threads):
                    self._add_lane(RemoteLane(worker, slot, self._tables))

    def _fail_stranded(self) -> None:
        """Answer for the jobs that no worker can run, once none is likely to come."""
        if self._opening() or time.perf_counter() < self._lost_at + REPLACEMENT_SECONDS:
            return
        if not self._working and self._waiting:
            self._failure = f"The Dask scheduler at {self._link.address} has no workers left."
            return
        for job in filter(self._is_stranded, self._waiting):
            gaps = {w.gaps[n] for w in self._working for n in w.gaps.keys() & needs(job)}
            reason = f"no Dask worker can run it: each {' or '.join(sorted(gaps))}"
            self._results.put(Result(job.key, error=reason))
        self.cancel(self._is_stranded)

    def _is_stranded(self, job: Job) -> bool:
        return not any(worker.accepts(job) for worker in self._working)

    def _note_gaps(self) -> None:
        for worker in self._working:
            for name in sorted(self._needed & worker.gaps.keys()):
                self._note(worker, f"{worker.gaps[name]}, so it got none of those jobs")

    def _note(self, worker: RemoteWorker, news: str) -> None:
        if (note := f"The Dask worker {worker.address} {news}.") not in self.notes:
            self.notes.append(note)

    def _disconnect(self) -> None:
        self._stop.set()
        with self._change:
            for worker in self._known.values():
                worker.give_up("the study ended")
        self._watcher.join(timeout=0.3)
        self._link.close()
