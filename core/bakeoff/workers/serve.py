"""A worker process: it runs the jobs that arrive on a socket, one at a time."""

import gc
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from bakeoff.workers.child import die_with_parent


def main() -> None:
    die_with_parent()
    with suppress(OSError):
        # If memory runs out, Linux is to kill a worker and not the study.
        Path("/proc/self/oom_score_adj").write_text("1000")
    connection = Connection(int(sys.argv[1]))

    # Imports make many objects and no garbage.
    gc.disable()
    from bakeoff.contract.registry import installed
    from bakeoff.model.serial import skops
    from bakeoff.workers.fitting import run
    from bakeoff.workers.preparing import Cache
    from bakeoff.workers.reloading import Reloader

    installed()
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
