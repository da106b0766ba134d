"""The study's handle on the process that imports the libraries once, and forks each worker.

multiprocessing's fork server would do, but it runs the user's script again.
"""

import os
import signal
import socket
import struct
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil

from bakeoff.workers import child

NUMBER = struct.Struct("q")
"""A request is `FORK`, answered with a process's ID, or such an ID, answered with its exit code."""
FORK = 0


class Nursery:
    """Any thread may call it. If its process dies, the next `fork` starts another."""

    def __init__(self, shelf_descriptor: int) -> None:
        self._shelf = shelf_descriptor
        self._turn = threading.Lock()
        self._process: Any = None
        self._has_forked = self._interrupted = False

    def fork(self, connection: int, errors: int) -> "Forked":
        """A worker that serves `connection`, with `errors` as its stderr."""
        lifeline, held = os.pipe()
        try:
            with self._turn:
                if self._process is None or self._process.poll() is not None:
                    self._launch()
                if self._interrupted:
                    raise ConnectionError("the study ended")
                pid = self._ask(FORK, (connection, errors, lifeline))
                self._has_forked = True
            return Forked(self, pid, held)
        except BaseException:
            os.close(held)
            raise
        finally:
            os.close(lifeline)

    def exit_code(self, pid: int) -> int:
        """Wait for a worker to end."""
        with self._turn, suppress(OSError):
            return self._ask(pid)
        return -signal.SIGKILL

    def interrupt(self) -> None:
        """Fork no more, and do not wait for the imports to end."""
        self._interrupted = True
        if self._process and self._process.returncode is None and not self._has_forked:
            child.kill(self._process)

    def close(self) -> None:
        self._has_forked = False
        self.interrupt()
        with self._turn:
            self._discard()

    def _launch(self) -> None:
        self._discard()
        if self._interrupted:
            return
        self._socket, theirs = socket.socketpair()
        # The user's script may have set a default timeout.
        self._socket.setblocking(True)
        with theirs:
            descriptors = theirs.fileno(), self._shelf
            self._process = child.launch(
                "bakeoff.workers.serve", theirs.fileno(), descriptors=descriptors
            )

    def _discard(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._socket.close()
        self._has_forked = False

    def _ask(self, request: int, descriptors: Sequence[int] = ()) -> int:
        socket.send_fds(self._socket, [NUMBER.pack(request)], descriptors)
        if not (answer := self._socket.recv(NUMBER.size)):
            self._discard()
            raise ConnectionError("the process that starts the workers has ended")
        return NUMBER.unpack(answer)[0]


class Forked:
    """A worker's process. Its ID cannot be used again before `wait` has returned."""

    def __init__(self, nursery: Nursery, pid: int, lifeline: int) -> None:
        self._nursery, self.pid, self._lifeline = nursery, pid, lifeline
        self.usage = psutil.Process(pid)
        self.returncode: int | None = None

    @property
    def ended(self) -> bool:
        with suppress(psutil.NoSuchProcess):
            return self.returncode is not None or self.usage.status() == psutil.STATUS_ZOMBIE
        return True

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.usage.kill()

    def wait(self) -> int:
        if self.returncode is None:
            self.returncode = self._nursery.exit_code(self.pid)
            os.close(self._lifeline)
        return self.returncode
