"""Helper processes that the user's script knows nothing of, and that end with their parent."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from typing import Any

THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR", "BLIS")
PR_SET_PDEATHSIG = 1


def launch(module: str, *arguments: object, descriptors: Sequence[int] = (), **streams: Any) -> Any:
    """Run a module in a new, single-threaded interpreter that finds what this one finds.

    Unlike multiprocessing's spawn, this never runs the user's script again. The child leads a
    session of its own, so Ctrl-C passes it by and all that it starts can be killed with it.
    """
    environment = os.environ | {f"{pool}_NUM_THREADS": "1" for pool in THREAD_POOLS}
    environment["VECLIB_MAXIMUM_THREADS"] = "1"
    environment["PYTHONPATH"] = os.pathsep.join(os.path.abspath(path) for path in sys.path)
    environment["BAKEOFF_PARENT"] = str(os.getpid())
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *map(str, arguments)],
        env=environment,
        pass_fds=descriptors,
        start_new_session=True,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | streams,
    )


def kill(process: subprocess.Popen[bytes]) -> None:
    """End a launched process and all that it started."""
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        process.kill()


def die_with_parent() -> None:
    """Call this first in a launched module. The thread that launched it must outlive it."""
    parent = int(os.environ["BAKEOFF_PARENT"])
    if sys.platform == "linux":
        # The kernel does it even while a plugin's C code holds the interpreter's lock.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
