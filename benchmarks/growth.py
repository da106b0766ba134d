"""How time and memory grow with ten times the rows, on tables of awkward shapes.

python benchmarks/growth.py [SHAPE ...]

A budget would hide the growth, so the work is fixed: a logistic model and 20 rounds of LightGBM on
one holdout, in one new process for each table.
"""

import argparse
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd

import bakeoff
from bakeoff.data.spreadsheet import write_csv
from bakeoff.report.study import write_report


def numbers(rows: int, columns: int, random: np.random.Generator) -> pd.DataFrame:
    frame = pd.DataFrame(random.normal(size=(rows, columns)).round(3)).add_prefix("x")
    return frame.assign(target=frame["x0"] + frame["x1"] ** 2 + random.logistic(size=rows) > 1)


def text(rows: int, random: np.random.Generator) -> pd.DataFrame:
    words = np.array(["".join(w) for w in random.choice(list("etaoinshrdlu"), (20_000, 6))])
    y = random.integers(2, size=rows)
    drawn = random.zipf(1.3, (rows, 20)) + y[:, None] * (random.random((rows, 20)) < 0.3)
    return pd.DataFrame({"text": list(map(" ".join, words[drawn % len(words)])), "target": y})


def columns(rows: int, random: np.random.Generator) -> pd.DataFrame:
    return numbers(rows, 5000, random)


def classes(rows: int, random: np.random.Generator) -> pd.DataFrame:
    frame = numbers(rows, 10, random).drop(columns="target")
    scores = frame.to_numpy() @ random.normal(size=(10, 100)) + random.gumbel(size=(rows, 100))
    return frame.assign(target=np.char.add("class ", scores.argmax(axis=1).astype(str)))


def levels(rows: int, random: np.random.Generator) -> pd.DataFrame:
    names = np.char.add("p", np.arange(100_000).astype(str))
    return numbers(rows, 3, random).assign(product=random.choice(names, rows))


SHAPES = {
    "text": (text, 2000),
    "columns": (columns, 300),
    "classes": (classes, 2000),
    "levels": (levels, 100_000),
}


def write(shape: str, rows: int) -> None:
    with open("table.csv", "wb") as file:
        write_csv(SHAPES[shape][0](rows, np.random.default_rng(0)), file)


def measure() -> list[float]:
    families = ["logistic", bakeoff.Variant("lightgbm", params={"n_estimators": 20}, tune=False)]
    marks = [time.perf_counter()]
    study = bakeoff.tune("table.csv", "target", trials=2, classifiers=families, folds=1, jobs=0)
    marks.append(time.perf_counter())
    for step in (
        lambda: study.model.predict_proba("table.csv"),
        lambda: write_report(study),
        lambda: bakeoff.explain(study.model, "table.csv"),
    ):
        step()
        marks.append(time.perf_counter())
    return [*np.diff(marks), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    shapes = parser.parse_args().shapes
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    print("shape,rows,tune,predict,report,explain,peak_megabytes")
    with tempfile.TemporaryDirectory() as folder, pool:
        os.chdir(folder)
        for shape in shapes:
            for rows in (SHAPES[shape][1], 10 * SHAPES[shape][1]):
                pool.submit(write, shape, rows).result()
                figures = (f"{figure:.2f}" for figure in pool.submit(measure).result())
                print(shape, rows, *figures, sep=",", flush=True)


if __name__ == "__main__":
    main()
