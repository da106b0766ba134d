"""Kills a study with SIGKILL at seeded random moments, resumes it, and checks that all is whole.

python benchmarks/faults.py [--kills 50] [--first 0]

Each kill has an empty folder, so the store's first use is always at risk. A third of the moments
fall in start-up, a third in the search, and a third between its last trial and the exit.
"""

import argparse
import json
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
from synthetic import table

import bakeoff
from bakeoff.records import journal

TRIALS = 12
BAKEOFF = [sys.executable, "-m", "bakeoff"]
TUNE = [*BAKEOFF, "tune", "table.csv", "--name", "study", "--json", "--trials", str(TRIALS)]
TUNE += ["--classifiers", "logistic,lda,knn", "--folds", "3", "--jobs", "2"]
STUDY = Path("mlruns/studies/study")
# The kind of event to wait for, how many of it, and the most seconds to wait after that.
PHASES = {
    "start-up": lambda _: ("study", 1, 1.5),
    "search": lambda draw: ("trial", draw.randrange(1, TRIALS - 1), 0.03),
    "finish": lambda _: ("trial", TRIALS, 0.5),
}


def events(folder: Path, kind: str) -> list[dict]:
    path = folder / STUDY / "journal.jsonl"
    return [e for e in journal.read(path) if e["event"] == kind] if path.exists() else []


def kill_study(folder: Path, phase: str, draw: random.Random) -> None:
    kind, count, longest = PHASES[phase](draw)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(TUNE, cwd=folder, stdout=quiet, stderr=quiet) as study:
        while len(events(folder, kind)) < count and study.poll() is None:
            time.sleep(0.01)
        time.sleep(longest * draw.random() ** 2)
        study.kill()


def survivors(folder: Path) -> list[int]:
    """The processes that still work in this folder after five seconds."""
    for _ in range(50):
        found = [p.pid for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder)]
        if not found:
            break
        time.sleep(0.1)
    return found


def problems(folder: Path) -> Iterator[str]:
    """Resume the killed study, and say what is amiss."""
    if left := survivors(folder):
        yield f"processes left: {left}"
    before = events(folder, "trial")
    command = [*BAKEOFF, "resume", "study", "--json"]
    resumed = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if resumed.returncode:
        yield f"resume failed: {resumed.stderr}"
        return
    summary, after = json.loads(resumed.stdout), events(folder, "trial")
    if after[: len(before)] != before:
        yield "a recorded trial was lost"
    distinct = {(t["family"], t["preprocessors"], json.dumps(t["params"])) for t in after}
    if not len(distinct) == len({t["number"] for t in after}) == len(after) == TRIALS:
        yield f"{len(after)} trials, of which {len(distinct)} differ"
    if summary["failures"]:
        yield f"failures: {summary['failures']}"
    yield from model_problems(folder / STUDY, after)
    yield from store_problems(folder)


def model_problems(study: Path, trials: list[dict]) -> Iterator[str]:
    # The search always keeps its starting configurations as candidates for the blend.
    kept = {int(path.stem) for path in study.glob("candidates/*.npz")}
    if lost := {trial["number"] for trial in trials if trial["is_start"]} - kept:
        yield f"candidates lost: {lost}"
    for number in kept:
        with np.load(study / "candidates" / f"{number}.npz") as stored:
            pipelines = json.loads(stored["pipelines"].item())
        names = [part["blob"] for each in pipelines for part in (each, *each["steps"])]
        if not all((study / "blobs" / name).exists() for name in names):
            yield f"candidate {number} lost a model"
    if not np.isfinite(bakeoff.load(study / "model.bakeoff").predict_proba(table(20, 5))).all(None):
        yield "the model does not predict"
    if drafts := list(study.rglob("*.draft")):
        yield f"drafts left: {drafts}"


def store_problems(folder: Path) -> Iterator[str]:
    with closing(sqlite3.connect(folder / "mlruns" / "mlflow.db")) as database:
        if (verdict := database.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
            yield f"the database is damaged: {verdict}"
        runs = dict(database.execute("SELECT status, count(*) FROM runs GROUP BY 1"))
    if runs != {"FINISHED": TRIALS + 1}:
        yield f"MLflow's runs: {runs}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--first", type=int, default=0, help="the first kill's seed")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for seed in range(arguments.first, arguments.first + arguments.kills):
        with tempfile.TemporaryDirectory() as name:
            folder, phase = Path(name).resolve(), list(PHASES)[seed % len(PHASES)]
            table(150, 5).to_csv(folder / "table.csv", index=False)
            kill_study(folder, phase, random.Random(seed))
            state = ", ".join(f"{len(events(folder, k))} {k}" for k in ("start", "trial", "end"))
            found = list(problems(folder))
        print(f"{seed}: killed in {phase} ({state}): {'; '.join(found) or 'whole'}", flush=True)
        tally["damaged" if found else "whole"] += 1
    print(f"{tally['whole']} of {arguments.kills} studies came through whole.")
    sys.exit(1 if tally["damaged"] else 0)


if __name__ == "__main__":
    main()
