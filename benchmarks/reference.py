"""Scores each family beside its R or Weka implementation, on the same ten 70:30 splits.

    python benchmarks/reference.py DATA_FOLDER

The folder holds the six tables and reference.csv. The exit status is 1 if a family is more than
two points below its reference on a table.
"""

import argparse
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import bakeoff
from bakeoff import Variant

ALLOWED = 2.0
TABLES = ("debrecen.arff", "pima.arff", "chess.arff", "car.arff", "bupa.csv", "ilpd.csv")
MATCHED = {
    "c50_boosted": Variant("c50", "c50_boosted", params={"trials": 10}),
    "gbm": Variant("gbm", params={"max_depth": 1, "subsample": 0.5, "min_samples_leaf": 10}),
    "adaboost": Variant(
        "adaboost",
        params={
            "n_estimators": 30,
            "max_depth": 30,
            "min_samples_split": 20,
            "min_samples_leaf": 7,
        },
    ),
    "random_forest": Variant("random_forest", params={"n_estimators": 500}),
}
"""Where the reference's defaults differ from the family's."""


def measure(folder: Path, families: list[str]) -> pd.Series:
    liver = pd.read_csv(folder / "ilpd.csv")
    # The reference was given these four blanks filled in.
    tables = {Path(name).stem: folder / name for name in TABLES}
    tables["ilpd"] = liver.fillna(liver.mean(numeric_only=True))
    with TemporaryDirectory() as scratch, chdir(scratch):
        comparison = bakeoff.compare(
            tables,
            target=["selector", "Dataset"],
            classifiers=[MATCHED.get(family, family) for family in families],
            holdout=0.3,
            repeats=10,
            trials=1,
            record=False,
        )
        return 100 * comparison.scores.set_index(["classifier", "dataset"])["accuracy"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--classifiers", help="names with commas between; by default all")
    arguments = parser.parse_args()
    reference = pd.read_csv(arguments.folder / "reference.csv")
    families = list(reference["classifier"].unique())
    families = arguments.classifiers.split(",") if arguments.classifiers else families
    theirs = reference.set_index(["classifier", "dataset"])["accuracy_percent"].loc[families]
    ours = measure(arguments.folder.absolute(), families).reindex(theirs.index)

    names = [Path(name).stem for name in TABLES]
    print(f"| Family | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
    for family in families:
        cells = (f"{ours[family, name]:.1f} ({theirs[family, name]:.1f})" for name in names)
        print(f"| `{family}` | {' | '.join(cells)} |")
    gaps = ours - theirs
    short = gaps[~(gaps >= -ALLOWED)]
    print(f"\nLargest shortfall: {-gaps.min():.2f} points, {' on '.join(gaps.idxmin())}.")
    print(f"{len(gaps) - len(short)} of {len(gaps)} are within {ALLOWED:g} points or better.")
    sys.exit(len(short) > 0)


if __name__ == "__main__":
    main()
