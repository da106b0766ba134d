"""Evolved trees against C4.5 on the five tables of Ramaswamy and Savitha (2016).

    python benchmarks/evolution.py DATA_DIR

DATA_DIR holds debrecen, pima, chess, car and bupa, as CSV or ARFF with the target last. Both
learners run with their defaults on the same ten 70:30 splits. The exit code is 1 unless evolution
comes within 5 points of accuracy on average, with fewer leaves on every table.
"""

import argparse
import sys
from pathlib import Path

import arff
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit, cross_validate

from bakeoff.plugins.classifiers.c45.estimator import C45Classifier
from bakeoff.plugins.classifiers.genetic_programming.estimator import EvolvedTreeClassifier

TABLES = ("debrecen", "pima", "chess", "car", "bupa")
MARGIN = 5


def read(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.arff"
    if not path.exists():
        return pd.read_csv(path.with_suffix(".csv"))
    held = arff.loads(path.read_text(encoding="utf-8"))
    return pd.DataFrame(held["data"], columns=[column for column, _ in held["attributes"]])


def leaves(model: C45Classifier | EvolvedTreeClassifier) -> int:
    if isinstance(model, EvolvedTreeClassifier):
        return model.get_n_leaves()
    return model.tree_.leaves


def measure(table: pd.DataFrame) -> pd.Series:
    """Each learner's mean test accuracy, in percent, and mean number of leaves."""
    splits = StratifiedShuffleSplit(10, test_size=0.3, random_state=0)
    learners = {"c45": C45Classifier(), "evolved": EvolvedTreeClassifier(random_state=0)}
    scoring = {
        "accuracy": lambda model, X, y: 100 * model.score(X, y),
        "leaves": lambda model, X, y: leaves(model),
    }
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    means = {}
    for name, learner in learners.items():
        scores = cross_validate(learner, X, y, cv=splits, scoring=scoring, error_score="raise")
        means |= {(name, measured): scores[f"test_{measured}"].mean() for measured in scoring}
    return pd.Series(means)


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare evolved trees with C4.5.")
    parser.add_argument("data_dir", type=Path)
    folder = parser.parse_args().data_dir
    results = pd.DataFrame({name: measure(read(folder, name)) for name in TABLES}).T
    results.loc["mean"] = results.mean()
    print(results.round(1))
    lead = results["c45"] - results["evolved"]
    passed = lead.loc["mean", "accuracy"] <= MARGIN and (lead["leaves"] > 0).all()
    print("passed" if passed else "FAILED")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
