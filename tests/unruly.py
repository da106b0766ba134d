"""A plugin with a family for each way to misbehave. `running.install` puts it on a path."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from bakeoff import Choice, Classifier, Float, hookimpl

print("unruly was imported")


class Centroids:
    """A quick and sound classifier, until `fault` names a way to fail."""

    def __init__(self, fault=None, sharpness=1.0, pause=0.0):
        self.fault, self.sharpness, self.pause = fault, sharpness, pause

    def fit(self, X, y):
        import numpy as np

        time.sleep(self.pause)
        IN_FIT.get(self.fault, lambda: None)()
        self.centres_ = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
        return self

    def predict_proba(self, X):
        import numpy as np

        closeness = 1 / (1 + ((X[:, None] - self.centres_) ** 2).sum(axis=2)) ** self.sharpness
        spoiled = {"nan": closeness * np.nan, "misshapen": closeness[:-1]}
        return spoiled.get(self.fault, closeness)


def refuse(*_):
    raise RuntimeError("no licence")


def spin():
    while True:
        time.sleep(0.01)


def freeze():
    """PyDLL keeps the interpreter's lock, as a loop in an extension would."""
    ctypes.PyDLL(None).sleep(600)


def spawn_and_freeze():
    subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
    Path("spawned").touch()
    freeze()


def hoard():
    held = []
    for _ in range(60):
        held.append(b"x" * 2**25)
        time.sleep(0.01)
    spin()


def chatter():
    print("epoch 1 {")
    os.write(1, b"epoch 2 {\n")


def driver():
    """The process whose nursery forked this worker."""
    return psutil.Process().parent().ppid()


def wait_at_gate():
    """Says which process drives this fit, and goes on once the test allows it."""
    Path(os.environ["GATE"], f"waiting-{driver()}").touch()
    while not Path(os.environ["GATE"], "open").exists():
        time.sleep(0.02)


@contextmanager
def local_server():
    """Stands for a server on 127.0.0.1: it is of use only to its opener's own workers."""
    flag = Path(os.environ["GATE"], f"server-{os.getpid()}")
    flag.touch()
    try:
        yield os.getpid()
    finally:
        flag.unlink()


@contextmanager
def stuck_server():
    time.sleep(600)
    yield


def served(params, task):
    assert task.resource == driver(), "the resource was opened elsewhere"
    return Centroids()


IN_FIT = {
    "raises": refuse,
    "hangs": spin,
    "freezes": freeze,
    "spawns": spawn_and_freeze,
    "aborts": os.abort,
    "exits": lambda: sys.exit(3),
    "hoards": hoard,
    "prints": chatter,
    "gated": wait_at_gate,
}
SHARPNESS = {"sharpness": Float(0.1, 5, default=1.0)}


def family(name, fault=None, space=None, pause=0.0, **fields):
    def build(params, task):
        return Centroids(**{"fault": fault, "pause": pause} | params)

    return Classifier(name, build, space or {}, **fields)


@hookimpl
def bakeoff_classifiers():
    return [
        *(family(fault, fault) for fault in [*IN_FIT.keys() - {"raises"}, "nan", "misshapen"]),
        family("raises", "raises", SHARPNESS),
        family("sound", space=SHARPNESS),
        family("slow", space=SHARPNESS, pause=0.05),
        family("moody", space={"fault": Choice([None, "raises"])}),
        family("unsavable", save=refuse, load=refuse),
        family("unloadable", save=lambda model: b"", load=refuse),
        family("miscosted", cost=refuse),
        family("unmeasured", max_rows=refuse),
        family("gossips", skip=lambda task: print("considering {")),
        family("unserved", resource=stuck_server),
        Classifier("served", served, resource=local_server),
    ]
