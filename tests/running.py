"""Runs the real command line in the test's folder, with the `unruly` plugin installed."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from bakeoff.records import journal

PATIENCE = 120


def install(site):
    """Put the plugin in a folder as pip would. Returns the environment that finds it there."""
    info = site / "unruly-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: unruly\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[bakeoff]\nunruly = unruly\n")
    shutil.copy(Path(__file__).with_name("unruly.py"), site)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.getenv("PYTHONPATH")]))}


def write_table(path="table.csv", rows=120):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(rows, 3)).round(3)).add_prefix("x")
    frame["label"] = np.where(frame.x0 + generator.normal(size=rows) > 0, "yes", "no")
    frame.to_csv(path, index=False)


def tune(classifiers, *more, name="study"):
    """The arguments of a small study."""
    options = "--classifiers", classifiers, "--name", name, "--folds", 2, "--json"
    return "tune", "table.csv", *options, *more


@contextmanager
def started(*arguments, **options):
    """The command, leading a process group as it would in a shell."""
    with subprocess.Popen(
        [sys.executable, "-m", "bakeoff", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def ended(process, code=0):
    """The JSON that a command printed, or its stderr if it printed none."""
    stdout, stderr = process.communicate(timeout=PATIENCE)
    assert process.returncode == code, stdout + stderr
    assert "Traceback" not in stderr, stderr
    return json.loads(stdout) if stdout else stderr


def run(*arguments, code=0, **options):
    with started(*arguments, **options) as process:
        return ended(process, code)


def until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return outcome


def trials(name="study"):
    path = Path("mlruns/studies", name, "journal.jsonl")
    return [e for e in journal.read(path) if e["event"] == "trial"] if path.exists() else []


def reasons(summary):
    return {failure["classifier"]: failure["reason"] for failure in summary["failures"]}


def ranked(summary):
    return {row["classifier"] for row in summary["leaderboard"]}


def in_mlflow(query):
    with closing(sqlite3.connect("mlruns/mlflow.db")) as database:
        return database.execute(query).fetchall()


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def descendants(process):
    return alive(psutil.Process(process.pid).children(recursive=True))
