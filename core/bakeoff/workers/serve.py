"""The nursery's process, and the workers that it forks. A worker runs one job at a time."""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from bakeoff.workers.child import die_with, die_with_parent
from bakeoff.workers.nursery import FORK, NUMBER

SHARED_IMPORTS = "bakeoff.workers.fitting", "sklearn.model_selection", "sklearn.preprocessing"


def main() -> None:
    die_with_parent()
    # Imports make many objects and no garbage.
    gc.disable()
    # On macOS, system libraries do not survive a fork. A worker reports an import that fails.
    if sys.platform == "linux":
        with suppress(Exception):
            for name in SHARED_IMPORTS:
                import_module(name)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    nursery = os.getpid()
    with socket.socket(fileno=int(sys.argv[1])) as requests:
        descriptors = _fork_on_request(requests)
    if descriptors:
        connection, errors, lifeline = descriptors
        os.setsid()
        die_with(nursery, lifeline)
        os.dup2(errors, 2)
        _work(Connection(connection))


def _fork_on_request(requests: socket.socket) -> list[int]:
    """Returns in each worker with its descriptors, and at last in the nursery with none."""
    requests.setblocking(True)
    while True:
        message, descriptors, _, _ = socket.recv_fds(requests, NUMBER.size, 3)
        if not message:
            return []
        if (pid := NUMBER.unpack(message)[0]) != FORK:
            answer = -signal.SIGKILL
            with suppress(ChildProcessError):
                answer = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        elif (answer := os.fork()) == 0:
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
        requests.sendall(NUMBER.pack(answer))


def _work(connection: Connection) -> None:
    with suppress(OSError):
        # If memory runs out, Linux is to kill a worker and not the study.
        Path("/proc/self/oom_score_adj").write_text("1000")
    from bakeoff.contract.registry import installed
    from bakeoff.model.serial import skops
    from bakeoff.workers.fitting import run
    from bakeoff.workers.preparing import Cache
    from bakeoff.workers.reloading import Reloader

    # Plugins load only now, since what they start on import might not survive a fork.
    for name in SHARED_IMPORTS:
        import_module(name)
    if not all(origin.own for origin in installed().origins.values()):
        skops()
    gc.freeze()
    gc.enable()

    cache, reloader, tables = Cache(), Reloader(), {}
    connection.send("ready")
    with suppress(EOFError):
        while True:
            job, place = connection.recv()
            if job.table not in tables:
                tables[job.table] = place.fetch()
            connection.send(reloader.checked(job, run(job, tables[job.table], cache)))


if __name__ == "__main__":
    main()
