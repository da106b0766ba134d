"""What families keep open for a whole study, such as a server, on the machine that runs the job."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.workers.job import Job

CLOSING_SECONDS = 5.0


class Resources:
    """Each is held by a thread of its own, so that one that hangs costs only its family's jobs."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Future[Any], threading.Thread]] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def equip(self, job: "Job") -> "Job":
        """The job with its family's resource, which is opened on first need."""
        from bakeoff.workers.job import classifier_of

        opener = classifier_of(job).resource
        if opener is None:
            return job
        with self._lock:
            if job.classifier not in self._held:
                opened: Future[Any] = Future()
                thread = threading.Thread(target=self._hold, args=(opener, opened), daemon=True)
                self._held[job.classifier] = opened, thread
                thread.start()
            opened = self._held[job.classifier][0]
        if not wait([opened], job.limit).done:
            raise TimeoutError(f"its resource did not open within {job.limit:.1f} s")
        return replace(job, resource=opened.result())

    def close(self) -> None:
        self._closed.set()
        for opened, thread in list(self._held.values()):
            if opened.done():
                thread.join(CLOSING_SECONDS)

    def _hold(self, opener: Callable[[], AbstractContextManager[Any]], opened: Future[Any]) -> None:
        try:
            with opener() as resource:
                opened.set_result(resource)
                self._closed.wait()
        except BaseException as error:
            if not opened.done():
                opened.set_exception(error)
