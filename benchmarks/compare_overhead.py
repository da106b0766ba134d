"""Races `bakeoff compare --trials 1` against a plain serial scikit-learn loop over the same fits.

    python benchmarks/compare_overhead.py DATA_FOLDER

Each runs as a whole process, on five tables and ten 70:30 holdouts. Bakeoff's time includes a new
MLflow store, the SVM's calibration, and its tables and pictures. The loop prints accuracies.
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

TABLES = ("debrecen.arff", "pima.arff", "chess.arff", "car.arff", "bupa.csv")
FAMILIES = "zeror,cart,lda,logistic,knn,svm,random_forest,extra_trees,gbm,adaboost"


def estimators() -> dict:
    from sklearn import discriminant_analysis, dummy, ensemble, linear_model, neighbors, svm, tree

    return {
        "zeror": dummy.DummyClassifier(),
        "cart": tree.DecisionTreeClassifier(
            ccp_alpha=0.005, min_samples_split=20, min_samples_leaf=7
        ),
        "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        "logistic": linear_model.LogisticRegression(),
        "knn": neighbors.KNeighborsClassifier(),
        "svm": svm.SVC(gamma="auto"),
        "random_forest": ensemble.RandomForestClassifier(),
        "extra_trees": ensemble.ExtraTreesClassifier(),
        "gbm": ensemble.GradientBoostingClassifier(),
        "adaboost": ensemble.AdaBoostClassifier(),
    }


def plain_loop(folder: Path, families: list[str]) -> None:
    import arff
    import pandas as pd
    from sklearn.model_selection import StratifiedShuffleSplit
    from sklearn.preprocessing import StandardScaler

    models = estimators()
    for path in (folder / name for name in TABLES):
        is_csv = path.suffix == ".csv"
        frame = pd.read_csv(path) if is_csv else pd.DataFrame(arff.loads(path.read_text())["data"])
        X = pd.get_dummies(frame.iloc[:, :-1]).to_numpy(float)
        y = frame.iloc[:, -1].astype("category").cat.codes.to_numpy()
        for train, test in StratifiedShuffleSplit(10, test_size=0.3, random_state=0).split(X, y):
            scaled = StandardScaler().fit(X[train]).transform(X)
            for family in families:
                model = models[family].fit(scaled[train], y[train])
                print(path.stem, family, model.score(scaled[test], y[test]))


def timed(command: list[str], folder: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *command], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--classifiers", default=FAMILIES)
    parser.add_argument("--loop", action="store_true", help="run only the loop, in this process")
    arguments = parser.parse_args()
    folder, families = arguments.folder.absolute(), ["--classifiers", arguments.classifiers]
    if arguments.loop:
        plain_loop(folder, arguments.classifiers.split(","))
        return
    protocol = "--target selector --trials 1 --holdout 0.3 --repeats 10 --name race"
    tables = [str(folder / name) for name in TABLES]
    with TemporaryDirectory() as scratch:
        loop = timed([str(Path(__file__).absolute()), str(folder), "--loop", *families], scratch)
        ours = timed(["-m", "bakeoff", "compare", *tables, *families, *protocol.split()], scratch)
        lines = Path(scratch, "mlruns/studies/race/journal.jsonl").read_text().splitlines()
    events = {event["event"]: event for event in map(json.loads, lines)}
    result = events["result"]
    busy = (
        result["busy_seconds"]
        / result["workers"]
        / (events["score"]["time"] - events["start"]["time"])
    )
    print(f"scikit-learn loop {loop:.1f} s, bakeoff compare {ours:.1f} s: {ours / loop:.2f} times")
    print(f"From the first fit to the last, the workers were busy {busy:.0%} of the time.")
    sys.exit(ours > loop)


if __name__ == "__main__":
    main()
