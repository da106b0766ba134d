import json
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import bakeoff
from samples import churn, quick

OWN_CLASSIFIER = """
import bakeoff
from sklearn.base import BaseEstimator, ClassifierMixin

class Centroids(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.direction_ = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        return self

    def decision_function(self, X):
        return X @ self.direction_

print("ran")
study = bakeoff.tune("churn.csv", "Churn", trials=1, classifiers=[Centroids()], out="m.bakeoff", record=False)
print(list(study.leaderboard["classifier"]), len(bakeoff.load("m.bakeoff").predict("churn.csv")))
"""  # noqa: E501


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "bakeoff", *arguments], capture_output=True, text=True
    )


@pytest.fixture
def table():
    churn().to_csv("churn.csv", index=False)


def test_the_command_tunes_saves_and_predicts(table):
    done = command(
        "tune", "churn.csv", "--target", "Churn", "--trials", "5", "--out", "m", "--json"
    )
    result = json.loads(done.stdout)
    assert (result["model"], result["trials"], result["failures"]) == ("m", 5, [])
    estimate, scores = result["estimate"], [row["score"] for row in result["leaderboard"]]
    assert estimate["low"] < estimate["value"] < estimate["high"] < estimate["baseline"]
    assert scores == sorted(scores) and result["leaderboard"][-1]["classifier"] == "zeror"
    lines = command("predict", "m", "churn.csv").stdout.splitlines()
    assert lines[0] == "customerID,prediction,p_No,p_Yes" and len(lines) == 301


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        (["churn.csv", "--target", "Chrun"], "Churn"),
        (["one.csv", "--target", "Churn"], "class"),
        (["churn.csv", "--target", "Churn", "--out", "./churn.csv"], "would replace an input"),
        (["churn.csv", "--classifiers", "lightgmb"], "'lightgbm'"),
        (["churn.csv", "--budget", "soon"], "such as 30s"),
        (["churn.csv", "--metric", "acuracy"], "accuracy"),
    ],
)
def test_bad_input_exits_2_with_a_few_plain_lines_and_leaves_no_study(table, arguments, cause):
    churn().assign(Churn="No").to_csv("one.csv", index=False)
    done = command("tune", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and len(done.stderr.splitlines()) <= 4
    assert not list(Path().glob("mlruns/studies/*"))


def test_a_seed_gives_the_same_result_on_any_number_of_workers():
    def outcome(jobs):
        study = quick(classifiers=None, trials=14, folds=2, jobs=jobs)
        board = study.leaderboard.drop(columns="seconds").to_dict("records")
        return board, study.estimate, study.model.predict_proba(churn(20, seed=1)).tolist()

    assert outcome(1) == outcome(3)


@pytest.mark.parametrize("classifiers", [None, ["zeror", "lda"]])
def test_a_budget_that_start_up_exceeds_still_gives_a_real_model(classifiers):
    study = quick(classifiers=classifiers, trials=None, budget=0.01, jobs=1)
    assert study.estimate.beats_baseline and "zeror" not in repr(study.model)
    assert any("used up the budget" in line for line in study.warnings)


def test_a_study_whose_only_family_fails_gives_the_reason():
    with pytest.raises(bakeoff.BakeoffError, match="decision_tree_classifier: .*max_depth"):
        quick(classifiers=[DecisionTreeClassifier(max_depth=-1)])


def test_families_that_hold_rows_are_announced_and_can_be_left_out():
    assert any("holds training rows" in line for line in quick(classifiers=["knn"]).warnings)
    study = quick(classifiers=None, trials=8, folds=2, hold_rows=False)
    assert not {"knn", "kernel_ridge", "svm"} & set(study.leaderboard["classifier"])


def test_a_class_of_one_row_does_not_stop_a_study():
    table = churn()
    table.loc[0, "Churn"] = "Maybe"
    study = quick(table, classifiers=None, trials=16, folds=3)
    assert study.failures == [] and list(study.model.classes_) == ["Maybe", "No", "Yes"]
    np.testing.assert_allclose(study.model.predict_proba(table).sum(axis=1), 1)


def test_a_script_needs_no_main_guard_and_may_define_its_own_classifier(table):
    Path("script.py").write_text(OWN_CLASSIFIER)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.stdout == "ran\n['centroids'] 300\n", done.stderr
    assert "__main__.Centroids" in command("predict", "m.bakeoff", "churn.csv").stderr


def test_a_notebook_can_tune_and_show_a_study(table):
    cells = [nbformat.v4.new_code_cell(code) for code in (OWN_CLASSIFIER, "study")]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, timeout=120).execute()
    assert "['centroids'] 300" in "".join(out.get("text", "") for out in notebook.cells[0].outputs)
    assert "centroids" in notebook.cells[1].outputs[0].data["text/html"]


@parametrize_with_checks(
    [bakeoff.AutoClassifier(trials=2, classifiers="logistic,lda", jobs=0, record=False)]
)
def test_auto_classifier_passes_scikit_learns_checks(estimator, check):
    check(estimator)
