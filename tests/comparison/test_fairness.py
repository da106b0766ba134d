from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from bakeoff import Classifier, Float
from bakeoff.comparison import session
from comparing import compare, events, no_pictures  # noqa: F401
from customers import customers

RIDGE = Classifier(
    "ridge", lambda params, task: RidgeClassifier(**params), {"alpha": Float(0.1, 1e4, log=True)}
)


@pytest.mark.parametrize("metric", ["accuracy", "f1", "log_loss"])
def test_the_labels_of_a_test_fold_change_nothing_that_is_chosen_for_it(metric, monkeypatch):
    frame, kept = customers(150), []

    def same_splits(dataset, settings, split=session.outer_splits):
        kept.append(split(dataset, settings))
        return kept[0]

    monkeypatch.setattr(session, "outer_splits", same_splits)
    options = {"classifiers": ["svm", "cart"], "trials": 6, "folds": 2, "positive": "left"}
    before = compare(frame, metric=metric, **options)
    frame.loc[before.splits("data")[0][1], "y"] = np.resize(["left", "left", "stayed"], 75)
    after = compare(frame, metric=metric, **options)

    def choices(comparison, split):
        fields = "classifier", "params", "preprocessors", "decision", "calibration", "inner_score"
        scores = (each for each in events(comparison, "score") if each["split"] == split)
        return sorted([str(score[name]) for name in fields] for score in scores)

    assert choices(before, 0) == choices(after, 0)
    assert choices(before, 1) != choices(after, 1)
    first, second = (c.predictions("data").query("split == 0") for c in (before, after))
    pd.testing.assert_frame_equal(first.drop(columns="label"), second.drop(columns="label"))
    assert not first["label"].equals(second["label"])


def test_tuned_families_score_at_chance_on_noise():
    def noise(seed):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(80, 5))).add_prefix("x")
        return frame.assign(y=rng.permutation(80) % 2)

    comparison = compare([noise(seed) for seed in range(6)], ["knn", "cart"], trials=10, folds=2)
    assert comparison.scores.groupby("classifier")["accuracy"].mean().between(0.44, 0.55).all()
    # The search does find noise to fit, which the outer folds must not be fooled by.
    inner = np.mean([score["inner_score"] for score in events(comparison, "score")])
    assert inner > comparison.scores["accuracy"].mean() + 0.04


def test_every_family_gets_the_same_splits_and_trials():
    comparison = compare(customers(120), ["cart", RIDGE], trials=4, folds=2, repeats=2)
    cells = [tuple(run["cell"]) for run in events(comparison, "run") if "trial" in run]
    assert pd.Series(cells).value_counts().tolist() == [4] * 8
    rows = comparison.predictions("data").groupby("classifier")["row"].apply(list)
    assert rows["cart"] == rows["ridge"]
    assert sorted(rows["cart"]) == sorted([*range(120)] * 2)


def test_one_trial_fits_the_defaults_once_a_split():
    def build(params, task):
        with open("fits", "a") as log:
            print(task.rows, file=log)
        return LogisticRegression(**params)

    family = Classifier("counted", build, {"C": Float(1, 9, default=2.0)})
    comparison = compare(customers(90), [family])
    assert Path("fits").read_text().split() == ["60"] * 3
    assert {params["C"] for params in comparison.split_scores["params"]} == {2.0}


def test_holdouts_are_scikit_learns_and_so_are_the_scores():
    frame = customers(200).drop(columns="plan")
    frame = pd.concat([frame, frame[:40]], ignore_index=True)
    comparison = compare(frame, ["svm"], holdout=0.3, repeats=4, seed=7)
    X, y = frame[["noise", "signal"]], frame["y"]
    splitter = StratifiedShuffleSplit(4, test_size=0.3, random_state=7)
    copied = []
    for ours, theirs in zip(comparison.splits("data"), splitter.split(X, y), strict=True):
        assert [sorted(side) for side in theirs] == [side.tolist() for side in ours]
        copied += X["noise"][theirs[1]].isin(X["noise"][theirs[0]]).tolist()
    plain = cross_val_score(make_pipeline(StandardScaler(), SVC()), X, y, cv=splitter)
    assert comparison.split_scores["accuracy"].tolist() == pytest.approx(plain)
    assert comparison.summary["datasets"]["data"]["copies"] == pytest.approx(np.mean(copied))
    assert any("have a copy in training" in note for note in comparison.warnings)


def test_a_holdout_still_leaves_out_a_row_number_that_gives_the_label_away():
    frame = customers(200, slope=0).drop(columns="plan")
    frame = pd.concat([frame, frame[:20]]).sort_values("y").assign(id=range(220))
    assert compare(frame, ["cart"], holdout=0.3).scores["accuracy"][0] < 0.9


def test_a_family_with_no_probabilities_is_calibrated():
    scores = compare(customers(400), [RIDGE, "logistic"]).scores.set_index("classifier")
    assert scores.at["ridge", "log_loss"] < 1.1 * scores.at["logistic", "log_loss"]


@pytest.mark.parametrize("splits", [{"folds": 3}, {"holdout": 0.3, "repeats": 2}])
def test_groups_stay_on_one_side(splits):
    frame = customers(120).assign(patient=np.arange(120) // 4)
    for train, test in compare(frame, group="patient", **splits).splits("data"):
        assert not set(frame["patient"][train]) & set(frame["patient"][test])


def test_time_trains_on_the_past():
    frame = customers(120).assign(day=np.random.default_rng(0).permutation(120))
    for train, test in compare(frame, time="day", trials=2).splits("data"):
        assert frame["day"][train].max() < frame["day"][test].min()


def test_a_failure_on_one_split_leaves_no_score():
    def build(params, task):
        if task.rows % 2:
            raise RuntimeError("odd rows")
        return RidgeClassifier()

    skipping = replace(RIDGE, name="picky", skip=lambda task: "too few rows")
    comparison = compare(customers(100), ["logistic", Classifier("odd", build), skipping], folds=3)
    reasons = {failure["classifier"]: failure["reason"] for failure in comparison.failures}
    assert reasons == {"odd": "RuntimeError: odd rows", "picky": "skipped: too few rows"}
    assert comparison.scores["classifier"].tolist() == ["logistic"]
    assert [failure["status"] for failure in comparison.failures] == ["failed", "skipped"]


def test_it_says_when_a_table_has_fewer_splits_than_were_asked_for():
    frame = customers(60).assign(patient=np.arange(60) // 15)
    assert "allow only 4 of the 6 splits" in compare(frame, group="patient", folds=6).warnings[-1]
