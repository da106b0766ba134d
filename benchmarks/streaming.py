"""Measures the peak memory of `bakeoff predict` on a large CSV file, and fails above 2 GB.

python benchmarks/streaming.py [--rows 10000000] [--classifiers logistic]
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from reading import mixed

import bakeoff
from bakeoff.data.spreadsheet import write_csv

PIECE = 100_000
LIMIT = 2e9


def prepare(pieces: int, classifiers: list[str]) -> None:
    """Write a model, and a table that repeats one piece."""
    generator = np.random.default_rng(0)
    frame = mixed(PIECE, generator)
    train = frame.head(5000).assign(y=lambda rows: rows["x0"] + generator.normal(size=5000) > 0)
    quick = {"trials": len(classifiers), "folds": 1, "jobs": 0, "record": False}
    bakeoff.tune(train, "y", classifiers=classifiers, out="model.bakeoff", **quick)
    with open("rows.csv", "w+b") as file:
        write_csv(frame, file)
        file.seek(0)
        file.readline()
        body = file.read()
        for _ in range(pieces - 1):
            file.write(body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--classifiers", default="logistic")
    arguments = parser.parse_args()
    pieces = -(-arguments.rows // PIECE)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        prepare(pieces, arguments.classifiers.split(","))
        size, started = Path("rows.csv").stat().st_size, time.perf_counter()
        command = [sys.executable, "-m", "bakeoff", "predict", "model.bakeoff", "rows.csv"]
        child = subprocess.Popen([*command, "--out", "predictions.csv"])
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit("predict failed")
        with open("predictions.csv", "rb") as file:
            written = sum(1 for _ in file) - 1
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{written:,} rows of a {size / 1e6:,.0f} MB file: peak memory {peak / 1e6:,.0f} MB,")
    print(f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {seconds:.1f} s of wall time")
    if written != pieces * PIECE or peak > LIMIT:
        sys.exit("predict lost rows, or took more than 2 GB")


if __name__ == "__main__":
    main()
