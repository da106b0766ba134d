"""Measures the time and peak memory of `bakeoff predict` on a large file.

python benchmarks/streaming.py [--rows 10000000] [--classifiers logistic]
"""

import argparse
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

PIECE = 250_000

# A child starts with its parent's peak memory, so a small process stands between the two.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--classifiers", default="logistic")
    arguments = parser.parse_args()
    generator = np.random.default_rng(0)
    piece = mixed(min(PIECE, arguments.rows), generator)
    train = piece.head(3000)
    train = train.assign(target=train.x0 + generator.normal(size=len(train)) > 0)
    with tempfile.TemporaryDirectory() as folder:
        model, data, out = (Path(folder, name) for name in ("model", "new.csv", "out.csv"))
        families = arguments.classifiers.split(",")
        study = bakeoff.tune(
            train, trials=len(families), classifiers=families, jobs=0, record=False
        )
        study.model.save(model)
        with data.open("wb") as file:
            for start in range(0, arguments.rows, PIECE):
                write_csv(piece.head(arguments.rows - start), file, header=start == 0)
        command = [sys.executable, "-m", "bakeoff", "predict", model, data, "--out", out]
        started = time.perf_counter()
        peak = int(
            subprocess.check_output([sys.executable, "-c", MEASURE, *map(os.fspath, command)])
        )
        seconds = time.perf_counter() - started
        with out.open("rb") as file:
            rows = sum(1 for _ in file) - 1
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        print(f"{rows:,} rows, {data.stat().st_size / 1e6:.0f} MB of CSV: ", end="")
        print(f"{seconds:.1f} s, peak memory {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
