"""The peak memory of a study's processes together, on a large table and as trials pile up.

python benchmarks/memory.py table [--rows 3000000] [--budget 300]
python benchmarks/memory.py trials [--trials 200 2000] [--classifiers logistic,lda,knn]

Memory is the proportional set size (Linux), which counts a page that processes share once.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from synthetic import table

import bakeoff

COLUMNS = 20
TEST_ROWS = 100_000


@dataclass(frozen=True)
class Measured:
    summary: dict
    seconds: float
    peak: int
    own_peak: int
    """Of the study's own process."""

    def __str__(self) -> str:
        return (
            f"{self.summary['trials']} trials in {self.seconds:.1f} s; peak memory "
            f"{self.peak / 1e6:,.0f} MB, of the study's own process {self.own_peak / 1e6:,.0f} MB"
        )


def memory_of(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_full_info().pss
    return 0


def measure(folder: Path, *options: object) -> Measured:
    command = [sys.executable, "-m", "bakeoff", "tune", *map(str, options), "--json"]
    started, peak, own_peak = time.perf_counter(), 0, 0
    with (folder / "summary.json").open("w+") as output:
        study = psutil.Popen(command, cwd=folder, stdout=output, stderr=subprocess.DEVNULL)
        while study.poll() is None:
            with suppress(psutil.Error):
                own = memory_of(study)
                total = own + sum(map(memory_of, study.children(recursive=True)))
                peak, own_peak = max(peak, total), max(own_peak, own)
            time.sleep(0.2)
        seconds = time.perf_counter() - started
        if study.returncode:
            sys.exit(f"The study ended with the code {study.returncode}.")
        output.seek(0)
        return Measured(json.load(output), seconds, peak, own_peak)


def large_table(folder: Path, arguments: argparse.Namespace) -> None:
    from lightgbm import LGBMClassifier
    from sklearn.metrics import log_loss

    table(arguments.rows, COLUMNS).to_parquet(folder / "table.parquet")
    measured = measure(folder, "table.parquet", "--budget", arguments.budget)
    print(measured, *measured.summary["warnings"], sep="\n")
    for failure in measured.summary["failures"]:
        print(f"Failed: {failure['classifier']}: {failure['reason']}")

    train, test = table(arguments.rows, COLUMNS), table(TEST_ROWS, COLUMNS, seed=1)
    labels, truth = train.pop("label"), test.pop("label")
    models = {
        "Bakeoff": bakeoff.load(measured.summary["model"]),
        "LightGBM's defaults": LGBMClassifier(verbose=-1).fit(train, labels),
    }
    for name, model in models.items():
        print(f"{name}: test log loss {log_loss(truth, model.predict_proba(test)):.4f}")


def many_trials(folder: Path, arguments: argparse.Namespace) -> None:
    table(600, 8).to_parquet(folder / "table.parquet")
    peaks = []
    for trials in arguments.trials:
        options = "--trials", trials, "--classifiers", arguments.classifiers
        measured = measure(folder, "table.parquet", *options)
        files = Path(measured.summary["model"]).parent.rglob("*")
        print(f"{measured}; its folder {sum(f.stat().st_size for f in files) / 1e6:.1f} MB")
        peaks.append(measured.peak)
    print(f"The last peak over the first: {peaks[-1] / peaks[0]:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(required=True)
    large = parts.add_parser("table")
    large.add_argument("--rows", type=int, default=3_000_000)
    large.add_argument("--budget", default="300")
    large.set_defaults(run=large_table)
    many = parts.add_parser("trials")
    many.add_argument("--trials", type=int, nargs="+", default=[200, 2000])
    many.add_argument("--classifiers", default="logistic,lda,knn")
    many.set_defaults(run=many_trials)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.run(Path(folder), arguments)


if __name__ == "__main__":
    main()
