import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

import bakeoff
from customers import command, customers, tune


def refit(model, data, **options):
    return bakeoff.refit(model, data, jobs=0, **options)


def accuracy(model, frame):
    return (model.predict(frame) == frame.y).mean()


def test_the_model_follows_changed_data_and_gets_its_own_estimate():
    old = tune(customers(slope=8), ["logistic", "lda"], metric="accuracy").model
    new, later = refit(old, customers(800, seed=1, slope=-2)), customers(3000, seed=2, slope=-2)
    assert accuracy(old, later) < 0.4 < 0.75 < accuracy(new.model, later)
    assert new.estimate.low < accuracy(new.model, later) < new.estimate.high
    assert new.model.about["estimate"] == new.estimate.to_json() != old.about["estimate"]


def test_probabilities_follow_changed_class_shares_and_the_positive_class_stays():
    old = tune(customers(slope=0.5, shift=-1), min_recall=0.8).model
    new = refit(old, customers(1500, seed=1, slope=0.5, shift=3)).model
    later = customers(3000, seed=2, slope=0.5, shift=3)
    left = later.y == "left"
    assert new.predict_proba(later)[:, 0].mean() == pytest.approx(left.mean(), abs=0.03)
    assert new.decision.positive == old.decision.positive == 0
    assert (new.predict(later)[left] == "left").mean() >= 0.8


def test_new_levels_and_classes_are_learned_and_old_spellings_kept():
    newer = customers(seed=1).replace({"left": "LEFT"})
    newer.loc[:79, ["plan", "y"]] = "annual", "paused"
    new = refit(tune(customers(), cost="3:1").model, newer)
    assert list(new.model.classes_) == ["left", "paused", "stayed"]
    assert set(new.model.predict(newer[:80])) == {"paused"}
    assert "New classes: 'paused'." in new.warnings
    assert any("cost" in line for line in new.warnings)


def test_a_vanished_class_goes_and_integer_labels_stay_integers():
    frame = customers().assign(y=lambda rows: np.digitize(rows.signal, [-0.5, 0.5]))
    frame[frame.y != 1].to_csv("newer.csv", index=False)
    new = refit(tune(frame).model, "newer.csv")
    assert new.model.classes_.tolist() == [0, 2]
    assert any("'1'" in line for line in new.warnings)


def test_the_decisions_about_columns_stand():
    def dated(frame, days):
        day, code = np.resize(days, len(frame)), np.arange(len(frame)) % 3
        return frame.assign(day=[f"{each:02}/03/2024" for each in day], code=code)

    old = tune(dated(customers(), range(1, 29)), drop="noise", types={"code": "category"}).model
    newer = dated(customers(seed=1), range(1, 12)).assign(extra=lambda rows: rows.y)
    used = {column.name: column for column in refit(old, newer).model.schema.used}
    assert set(used) == {"signal", "plan", "day", "code"}
    assert used["code"].kind == "category"
    assert pd.Timestamp(used["day"].usual[1], unit="s") == pd.Timestamp("2024-03-11")


def test_a_model_by_time_is_scored_by_time_and_then_sees_every_row():
    frame = customers().assign(week=np.arange(400) // 10)
    old = tune(frame, time="week").model
    frame.loc[380:, ["plan", "y"]] = "annual", "left"
    new = refit(old, frame)
    assert "by time" in new.validation
    assert new.model.predict_proba(frame[380:])[:, 0].mean() > 0.7
    with pytest.raises(bakeoff.InputError, match="'week'"):
        refit(old, frame.drop(columns="week"))


def test_the_old_model_is_never_replaced(capsys):
    tune(customers(), out="model.bakeoff")
    before = Path("model.bakeoff").read_bytes()
    customers(seed=1).to_csv("newer.csv", index=False)
    arguments = "refit", "model.bakeoff", "newer.csv", "--jobs", 0
    written = [json.loads(command(capsys, *arguments, "--json")[1])["model"] for _ in range(2)]
    assert written == ["model-refit.bakeoff", "model-refit-2.bakeoff"]
    assert command(capsys, *arguments, "--out", "model.bakeoff")[0] == 2
    assert Path("model.bakeoff").read_bytes() == before
    assert accuracy(bakeoff.load(written[0]), customers(seed=2)) > 0.8


@pytest.mark.parametrize("family", ["oner", "c45", "cart", "logistic", "lda"])
def test_one_simple_model_prints_in_the_users_words(capsys, family):
    frame = customers().rename(columns={"signal": "[b]Signal (€)"})
    frame.to_csv("rows.csv", index=False)
    tune(frame, name="first")
    arguments = "refit", "first", "rows.csv", "--classifier", family, "--jobs", 0
    code, out, err = command(capsys, *arguments, "--out", "simple.bakeoff")
    rules = out.partition("Expect on new rows")[0]
    assert code == 0 and "[b]Signal (€)" in rules and "left" in rules and "stayed" in rules
    assert ("best configuration in the study" if family == "logistic" else "its defaults") in err
    (member,) = bakeoff.load("simple.bakeoff").members
    assert (member.classifier, len(member.pipelines)) == (family, 1)


def test_printed_weights_are_what_the_model_predicts_by():
    frame = customers()[["signal", "y"]]
    new = refit(tune(frame).model, frame, classifier="logistic")
    bias, weight = (float(line.split()[0]) for line in new.rules.splitlines()[1:3])
    odds = bias + weight * (frame.signal - frame.signal.mean()) / frame.signal.std(ddof=0)
    assert new.rules.startswith("Log odds of 'stayed' against 'left'")
    assert np.allclose(new.model.predict_proba(frame)[:, 1], 1 / (1 + np.exp(-odds)), atol=1e-3)


def test_one_model_takes_the_familys_best_trial():
    fixed = [bakeoff.Variant("logistic", f"C {C}", params={"C": C}) for C in (1e-9, 3.0)]
    study = tune(customers(), fixed)
    new = refit(study.name, customers(seed=1), classifier="logistic")
    assert new.model.members[0].params == study.leaderboard.params[0]


def test_an_estimator_of_the_users_own_must_be_given_again():
    study = tune(customers(), [RidgeClassifier()])
    with pytest.raises(bakeoff.InputError, match="own="):
        refit(study.name, customers(seed=1))
    new = refit(study.name, customers(seed=1), own=[RidgeClassifier()])
    assert accuracy(new.model, customers(seed=2)) > 0.8
