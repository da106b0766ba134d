"""The CPU time that a study's own process spends on each task, which is one fit on one fold.

python benchmarks/parent_cost.py [--rows 1000 8000] [--trials 150] [--scheduler ADDRESS] [--profile]

It is the difference between a study and one of a third as many trials, so that starting, reading
and saving cancel out. One study keeps about (a task's seconds) / (this cost) workers busy.
"""

import argparse
import cProfile
import pstats
import tempfile
import time
from contextlib import chdir

import pandas as pd
from synthetic import table

import bakeoff

FOLDS = 6


def cpu_seconds(frame: pd.DataFrame, trials: int, scheduler: str | None) -> float:
    started = time.process_time()
    options = {"classifiers": "logistic,lda", "folds": FOLDS, "scheduler": scheduler}
    study = bakeoff.tune(frame, trials=trials, **options)
    assert study.summary["trials"] == trials
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 8000])
    parser.add_argument("--trials", type=int, default=150)
    parser.add_argument("--scheduler")
    parser.add_argument("--profile", action="store_true", help="profile the main thread instead")
    arguments = parser.parse_args()
    many, few, scheduler = arguments.trials, arguments.trials // 3, arguments.scheduler
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        cpu_seconds(table(200, 10), 12, scheduler)
        for rows in arguments.rows:
            frame = table(rows, 10)
            if arguments.profile:
                with cProfile.Profile(time.thread_time) as profile:
                    cpu_seconds(frame, many, scheduler)
                pstats.Stats(profile).sort_stats("cumulative").print_stats("bakeoff", 40)
                continue
            extra = cpu_seconds(frame, many, scheduler) - cpu_seconds(frame, few, scheduler)
            cost = extra / ((many - few) * FOLDS)
            print(f"{rows:,} rows: {1e3 * cost:.2f} ms a task; {1 / cost:,.0f} workers at 1 s each")


if __name__ == "__main__":
    main()
