"""Helper processes that the user's script knows nothing of, and that end with their parent."""

import fcntl
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from typing import Any

THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR", "BLIS")


def launch(module: str, *arguments: object, descriptors: Sequence[int] = (), **streams: Any) -> Any:
    """Run a module in a new, single-threaded interpreter that finds what this one finds.

    Unlike multiprocessing's spawn, this never runs the user's script again. The child leads a
    session of its own, so Ctrl-C passes it by and all that it starts can be killed with it.
    """
    environment = os.environ | {f"{pool}_NUM_THREADS": "1" for pool in THREAD_POOLS}
    environment["VECLIB_MAXIMUM_THREADS"] = "1"
    environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(path) for path in sys.path)
    environment["BAKEOFF_PARENT"] = str(os.getpid())
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | streams
    lifeline, held = os.pipe()
    try:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *map(str, arguments)],
            env=environment | {"BAKEOFF_LIFELINE": str(lifeline)},
            pass_fds=(*descriptors, lifeline),
            start_new_session=True,
            **streams,
        )
    except OSError:
        os.close(held)
        raise
    finally:
        os.close(lifeline)
    weakref.finalize(process, os.close, held)
    return process


def kill(process: Any) -> None:
    """End a launched or forked process and all that it started."""
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        process.kill()


def die_with_parent() -> None:
    """Call this first in a launched module."""
    die_with(int(os.environ["BAKEOFF_PARENT"]), int(os.environ["BAKEOFF_LIFELINE"]))


def die_with(parent: int, lifeline: int) -> None:
    """For the leader of a process group. `lifeline` is a pipe whose other end the study holds."""
    if sys.platform == "linux":
        # When that end closes, the kernel kills the whole group: also what
        # a plugin has started, and even while its C code holds the interpreter's lock.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpgrp())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
