"""The process that forks the workers."""

import os

import psutil

from bakeoff.workers.local import ProcessLane
from bakeoff.workers.nursery import Nursery
from running import alive, descendants, until


def test_a_dead_nursery_is_replaced_and_closing_leaves_no_process():
    before = set(descendants(psutil.Process()))
    with open(os.devnull) as shelf:
        nursery = Nursery(shelf.fileno())
        lane = ProcessLane(nursery, None, 2**30)
        lane.prepare()
        first = set(descendants(psutil.Process())) - before
        assert len(first) == 2
        next(process for process in first if process.ppid() == os.getpid()).kill()
        until(lambda: not alive(first), 10)

        lane.prepare()
        second = set(descendants(psutil.Process())) - before
        assert len(second) == 2
        lane.close()
        nursery.close()
    assert not any(process.is_running() for process in second)
