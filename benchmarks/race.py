"""Race Bakeoff and its peers on a folder of tables whose label column is called `target`.

Each contender is a whole process that reads, fits and predicts one stratified 70:30 split.
Every result is appended as it comes, and a race that is started again skips what it has.
"""

import argparse
import csv
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

FIELDS = ["table", "rows", "contender", "budget", "log_loss", "fit_seconds", "seconds"]


def split(table: Path, folder: Path) -> tuple[int, pd.Series]:
    """Write train.csv and an unlabelled test.csv; return the row count and the test labels."""
    frame = pd.read_csv(table, dtype=str, keep_default_na=False)
    # Plain names keep each tool's own spelling of labels out of the scoring.
    frame["target"] = "c" + pd.Series(pd.factorize(frame["target"], sort=True)[0]).astype(str)
    strata = pd.read_csv(table, usecols=["target"])["target"]
    train, test = train_test_split(frame, test_size=0.3, stratify=strata, random_state=0)
    train.to_csv(folder / "train.csv", index=False)
    test.drop(columns="target").to_csv(folder / "test.csv", index=False)
    return len(frame), test["target"]


def commands(contender: str, budget: int, peers_python: str) -> list[list[str]]:
    if not contender.startswith("bakeoff"):
        return [
            [
                peers_python,
                str(Path(__file__).absolute().with_name("peer.py")),
                contender,
                str(budget),
            ]
        ]
    bakeoff = str(Path(sys.executable).with_name("bakeoff"))
    return [
        [bakeoff, "tune", "train.csv", "--budget", f"{budget}s", "--out", "model.bakeoff"],
        [bakeoff, "predict", "model.bakeoff", "test.csv", "--out", "out.csv"],
    ]


def row_losses(predictions: pd.DataFrame, labels: pd.Series) -> np.ndarray:
    columns = predictions.columns.get_indexer("p_" + labels)
    numbers = predictions.apply(pd.to_numeric, errors="coerce").to_numpy()
    chosen = np.where(columns < 0, 0.0, numbers[np.arange(len(labels)), columns])
    return -np.log(np.clip(chosen, 1e-15, 1))


def stem_of(table: str, contender: str, budget: int) -> str:
    """What a run's log, row losses and kept files are called."""
    return f"{table}.{contender.replace(':', '-')}.{budget}"


def run(table: Path, contender: str, budget: int, options: argparse.Namespace) -> list[object]:
    name = table.name.partition(".")[0]
    stem = options.results / stem_of(name, contender, budget)
    with tempfile.TemporaryDirectory() as scratch, open(f"{stem}.log", "w") as log:
        folder = Path(scratch)
        rows, labels = split(table, folder)
        start, elapsed = time.perf_counter(), []
        for command in commands(contender, budget, options.peers_python):
            subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True)
            elapsed.append(round(time.perf_counter() - start, 2))
        losses = row_losses(pd.read_csv(folder / "out.csv"), labels)
        if options.keep:
            shutil.copytree(folder, f"{stem}.files", dirs_exist_ok=True)
    np.save(f"{stem}.npy", losses)
    return [name, rows, contender, budget, round(losses.mean(), 6), elapsed[0], elapsed[-1]]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME.csv or NAME.csv.gz")
    parser.add_argument(
        "contenders",
        nargs="+",
        help="NAME@SECONDS; NAME is bakeoff[:LABEL], flaml, h2o or autogluon:PRESET",
    )
    parser.add_argument("--tables", help="names with commas between; default: all")
    parser.add_argument("--results", type=Path, default=Path("race-results"))
    parser.add_argument("--peers-python", default=".peers/bin/python")
    parser.add_argument("--keep", action="store_true", help="keep the models, for serving.py")
    options = parser.parse_args()
    options.peers_python = str(Path(options.peers_python).absolute())
    return options


def main() -> None:
    options = parse()
    options.results.mkdir(parents=True, exist_ok=True)
    ledger = options.results / "results.csv"
    if not ledger.exists():
        ledger.write_text(",".join(FIELDS) + "\n")
    done = set(pd.read_csv(ledger)[["table", "contender", "budget"]].itertuples(index=False))
    found = {
        path.name.partition(".")[0]: path
        for path in sorted(options.folder.glob("*.csv*"))
        if "target" in pd.read_csv(path, nrows=0)
    }
    for name in options.tables.split(",") if options.tables else found:
        for entry in options.contenders:
            contender, _, budget = entry.partition("@")
            if (name, contender, int(budget)) in done:
                continue
            try:
                result = run(found[name], contender, int(budget), options)
            except subprocess.CalledProcessError:
                print(f"{name}: {entry} failed; its log is in {options.results}", file=sys.stderr)
                continue
            print(*result, flush=True)
            with ledger.open("a", newline="") as file:
                csv.writer(file).writerow(result)


if __name__ == "__main__":
    main()
