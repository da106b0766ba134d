"""The CPU time of writing reports, imports included, each in a fresh process.

python benchmarks/reports.py
"""

import json
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import bakeoff

STUDIES = [(100, 1_000, 2), (10_000, 50_000, 2), (10_000, 50_000, 100)]
COMPARISONS = [(8, 5), (26, 40)]


def make_study(trials: int, rows: int, classes: int) -> str:
    """A real study, with its journal and its scored rows multiplied up to size."""
    random = np.random.default_rng(0)
    y = np.arange(1_000) % classes
    frame = pd.DataFrame({"x": y + random.normal(size=len(y)), "target": y})
    study = bakeoff.tune(frame, classifiers=["lda"], trials=4, jobs=0, record=False)
    first = study.last("trial")
    more = [
        first | {"number": number, "score": random.uniform(), "params": {"a": random.uniform()}}
        for number in range(4, trials)
    ]
    events = [*study.events[:-2], *more, *study.events[-2:]]
    study.folder.journal.write_text("".join(json.dumps(event) + "\n" for event in events))
    probabilities = random.dirichlet(np.ones(classes), rows)
    scored = {"y": np.arange(rows) % classes, "predicted": probabilities.argmax(axis=1)}
    np.savez(study.folder.scored, probabilities=probabilities, **scored)
    return study.name


def time_study(name: str) -> str:
    import bakeoff.data.dataset  # A study has imported this long before it writes its report.

    open_study, started = bakeoff.open_study, time.process_time()
    study = open_study(name)
    opened = time.process_time()
    from bakeoff.report.study import write_report

    write_report(study)
    return f"{time.process_time() - opened:.3f} s, after {opened - started:.3f} s for the journal"


def time_comparison(families: int, tables: int) -> str:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    import bakeoff.data.dataset  # noqa: F401
    from comparisons import results_of

    random = np.random.default_rng(0)
    scores = {f"family{index}": random.uniform(0.6, 0.9, tables) for index in range(families)}
    results = results_of(scores, noise=0.02, splits=10)
    for metric in ("balanced_accuracy", "roc_auc", "average_precision", "f1", "mcc"):
        results.splits[metric] = results.splits["accuracy"]
    started = time.process_time()
    from bakeoff.report.comparison import write_all

    files = write_all(results, "benchmark", Path(f"comparison-{families}"))
    return f"{time.process_time() - started:.2f} s for {len(files)} files"


def main() -> None:
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, pool:
        os.chdir(folder)
        for size in STUDIES:
            cost = pool.submit(time_study, make_study(*size)).result()
            print("{:,} trials, {:,} rows, {} classes:".format(*size), cost)
        for shape in COMPARISONS:
            cost = pool.submit(time_comparison, *shape).result()
            print("{} families, {} tables:".format(*shape), cost)


if __name__ == "__main__":
    main()
