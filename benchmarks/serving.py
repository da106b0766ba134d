"""Time loading a model and predicting, for Bakeoff and AutoGluon, on models that race.py kept.

python benchmarks/serving.py race-results --tables sick,jm1

Each figure is a new process that reads one row, or 100,000 drawn from the table's test rows.
`process` is all of it, and `call` leaves out the import of the tool and of pandas.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

SCRIPT = """
import sys, time
import pandas as pd
{imports}
started = time.perf_counter()
{load}(sys.argv[1]).predict_proba(pd.read_csv(sys.argv[2]))
print(time.perf_counter() - started)
"""
OURS = SCRIPT.format(imports="from bakeoff import load", load="load")
THEIRS = SCRIPT.format(
    imports="from autogluon.tabular import TabularPredictor", load="TabularPredictor.load"
)


def timed(*command: object) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return time.perf_counter() - started, done.stdout


def megabytes(model: Path) -> float:
    """Without the training data that AutoGluon keeps beside its models."""
    files = [model] if model.is_file() else model.rglob("*.*")
    return sum(f.stat().st_size for f in files if "utils" not in f.relative_to(model).parts) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--tables", required=True, help="names with commas between")
    parser.add_argument("--ours", default="bakeoff.60")
    parser.add_argument("--theirs", default="autogluon-best_quality_v150.60")
    parser.add_argument("--peers-python", default=".peers/bin/python")
    options = parser.parse_args()
    tools = [
        (options.ours, sys.executable, OURS, "model.bakeoff"),
        (options.theirs, options.peers_python, THEIRS, "autogluon"),
    ]
    print("table,contender,megabytes,rows,process,call")
    for table in options.tables.split(","):
        for contender, python, script, name in tools:
            folder = options.results / f"{table}.{contender}.files"
            if not folder.exists():
                continue
            test = pd.read_csv(folder / "test.csv", dtype=str, keep_default_na=False)
            for rows in (1, 100_000):
                with tempfile.NamedTemporaryFile(suffix=".csv") as file:
                    test.sample(rows, replace=True, random_state=0).to_csv(file.name, index=False)
                    process, call = timed(python, "-c", script, folder / name, file.name)
                figures = f"{megabytes(folder / name):.1f},{rows},{process:.2f},{float(call):.2f}"
                print(table, contender, figures, sep=",", flush=True)


if __name__ == "__main__":
    main()
