"""The connection to a Dask scheduler, as calls that any thread may make and that can be cut off."""

import asyncio
import threading
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client

from bakeoff.errors import InputError

CONNECT_SECONDS = 5.0
ANSWER_SECONDS = 60.0


class Link:
    def __init__(self, address: str) -> None:
        self.address = address
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._client: Any = None
        self._held: dict[str, Any] = {}
        try:
            self._start(self._connect()).result()
        except Exception as error:
            self.close()
            answered = not isinstance(error, OSError)
            cause = " ".join(str(error).split())[:200] if answered else "nothing answers there."
            raise InputError(
                f"Cannot reach a Dask scheduler at {address!r}: {cause}\n"
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from error

    def threads(self) -> dict[str, int]:
        """Each worker's number of threads, by its address."""

        async def ask() -> dict[str, int]:
            if self._client.status != "running":
                raise ConnectionError("the connection closed")
            asking = asyncio.ensure_future(self._client.nthreads())
            for _ in range(int(10 * ANSWER_SECONDS)):
                if (await asyncio.wait([asking], timeout=0.1))[0]:
                    return asking.result()
                if self._client.status != "running":
                    break
            asking.cancel()
            raise ConnectionError("it does not answer")

        return self._start(ask()).result()

    def call(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        """Call a function on a worker at once, without taking one of its threads."""

        async def ask() -> Any:
            return (await self._client.run(function, *arguments, workers=[worker]))[worker]

        return self._start(ask())

    def task(
        self, worker: str, function: Callable[..., Any], *arguments: Any, keep: str | None = None
    ) -> Future[Any]:
        """Run a function as a Dask task. With `keep`, Dask holds it under that key till `drop`."""

        # The scheduler unpickles tasks and need not have Bakeoff, so this travels by value.
        def by_name(module: str, name: str, *arguments: Any) -> Any:
            from importlib import import_module

            return getattr(import_module(module), name)(*arguments)

        async def ask() -> Any:
            key = keep or f"bakeoff-fit-{uuid.uuid4().hex}"
            named = function.__module__, function.__name__
            # Dask would take an argument that equals a key for a reference to that task.
            call = partial(by_name, *named, *arguments)
            self._held[key] = self._client.submit(call, key=key, workers=[worker])
            try:
                return await self._held[key]
            finally:
                if keep is None:
                    self._release(key)

        return self._start(ask())

    def drop(self, key: str) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._release, key)

    def close(self) -> None:
        async def disconnect() -> None:
            if self._client is not None:
                await self._client.close()

        with suppress(Exception):
            self._start(disconnect()).result(timeout=2)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(timeout=1)

    async def _connect(self) -> None:
        options = {"set_as_default": False, "name": "bakeoff", "timeout": CONNECT_SECONDS}
        self._client = Client(self.address, asynchronous=True, **options)
        await asyncio.wait_for(self._client, 3 * CONNECT_SECONDS)

    def _release(self, key: str) -> None:
        if (future := self._held.pop(key, None)) is not None:
            future.release()

    def _start(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)
