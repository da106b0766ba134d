"""Fit times of the learners that are written here.

    python benchmarks/learners.py DATA_DIR [--families c45,mars] [--params JSON] [--blanks 0.3]

DATA_DIR holds adult.csv.gz and spambase.csv.gz, with the target last. Every family runs with its
defaults, or with --params, on one thread. --blanks empties that share of adult's cells.
A time is the least CPU time of a few fits, after one that compiles.
The exit code is 1 unless c45 takes at most twice as long as scikit-learn's tree on adult, mars less
than three times as long as a random forest of 100 trees on spambase, and every family at most 15
times as long on all of adult as on a tenth of it.
"""

import argparse
import json
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from bakeoff import Feature, Task
from bakeoff.contract.registry import installed
from bakeoff.contract.space import with_defaults

FAMILIES = "oner,id3,c45,c50,mars,genetic_programming"
RIVALS = {
    "c45": ("adult", DecisionTreeClassifier(random_state=0), 2),
    "mars": ("spambase", RandomForestClassifier(100, random_state=0), 3),
}
MOST_GROWTH = 15


@dataclass(frozen=True)
class Matrix:
    """Numbers and category codes, with NaN for blanks. The rivals take the codes as numbers."""

    X: np.ndarray
    y: np.ndarray
    columns: tuple[Feature, ...]

    def tenth(self, which: int) -> "Matrix":
        return replace(self, X=self.X[which::10].copy(), y=self.y[which::10].copy())


def read(path: Path) -> Matrix:
    frame = pd.read_csv(path).sample(frac=1, random_state=0)
    y = pd.factorize(frame.pop(frame.columns[-1]))[0]
    columns = []
    for name in frame.columns:
        if frame[name].dtype.kind in "iuf":
            columns.append(Feature(name))
        else:
            codes, levels = pd.factorize(frame[name])
            frame[name] = np.where(codes < 0, np.nan, codes)
            columns.append(Feature(name, "category", tuple(map(str, levels))))
    return Matrix(np.ascontiguousarray(frame, dtype=float), y, tuple(columns))


def build(name: str, params: dict[str, Any], data: Matrix) -> Any:
    family = installed().find("classifier", name)
    return family.build(
        with_defaults(family.space, params), Task(len(data.y), data.y.max() + 1, data.columns)
    )


def seconds(estimator: Any, data: Matrix, fits: int = 3) -> float:
    times = []
    for _ in range(fits):
        fresh, started = clone(estimator), time.process_time()
        fresh.fit(data.X, data.y)
        times.append(time.process_time() - started)
    return min(times)


def report(name: str, what: str, own: float, other: float, limit: float) -> bool:
    passed = own <= limit * other
    figures = f"{own:7.3f} s /{other:7.3f} s = {own / other:5.2f}, limit {limit}"
    print(f"{name:20}{what:37}{figures}{'' if passed else '  FAILED'}", flush=True)
    return passed


def measure(name: str, params: dict[str, Any], folder: Path, adult: Matrix) -> bool:
    seconds(build(name, params, adult.tenth(0)), adult.tenth(0), fits=1)
    # A model's size varies from sample to sample, so no single tenth is typical.
    tenths = [
        seconds(build(name, params, part), part, fits=2) for part in map(adult.tenth, range(3))
    ]
    whole = seconds(build(name, params, adult), adult)
    passed = report(name, "adult / a tenth of it", whole, float(np.mean(tenths)), MOST_GROWTH)
    if name in RIVALS:
        table, rival, limit = RIVALS[name]
        data = read(folder / f"{table}.csv.gz")
        times = seconds(build(name, params, data), data), seconds(rival, data)
        passed &= report(name, f"{table} / {type(rival).__name__}", *times, limit)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the learners that are written here.")
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--families", default=FAMILIES)
    parser.add_argument("--params", type=json.loads, default={})
    parser.add_argument("--blanks", type=float, default=0.0)
    arguments = parser.parse_args()
    adult = read(arguments.data_dir / "adult.csv.gz")
    adult.X[np.random.default_rng(0).random(adult.X.shape) < arguments.blanks] = np.nan
    with threadpool_limits(1):
        passed = [
            measure(name, arguments.params, arguments.data_dir, adult)
            for name in arguments.families.split(",")
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
