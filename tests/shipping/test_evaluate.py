import json

import numpy as np
import pytest
from sklearn import metrics

import bakeoff
from customers import command, customers, tune


def test_scores_agree_with_scikit_learn_on_the_models_own_predictions():
    model, new = tune(customers(), metric="f1").model, customers(seed=1)
    found = bakeoff.evaluate(model, new)
    predicted, probabilities = model.predict(new), model.predict_proba(new)
    assert found.estimate.metric == "f1"
    assert found.estimate.low < found.estimate.value < found.estimate.high
    assert found.scores["f1"] == pytest.approx(metrics.f1_score(new.y, predicted, pos_label="left"))
    assert found.scores["log_loss"] == pytest.approx(metrics.log_loss(new.y, probabilities))
    assert np.array_equal(found.confusion, metrics.confusion_matrix(new.y, predicted))
    assert found.warnings == []


def test_the_command_takes_a_studys_name_and_reading_options(capsys):
    study = tune(customers(), name="first")
    customers(seed=1).rename(columns={"y": "truth"}).to_csv("new.csv", sep=";", decimal=",")
    arguments = "evaluate", "first", "new.csv", "--target", "truth", "--decimal", ","
    code, out, _ = command(capsys, *arguments, "--metric", "roc_auc", "--json")
    result = json.loads(out)
    assert code == 0
    assert result["estimate"]["metric"] == "roc_auc" and result["estimate"]["value"] > 0.85
    assert result["expected"] == study.estimate.to_json()
    assert result["classes"] == ["left", "stayed"] and np.sum(result["confusion"]) == 400
    assert "specificity" in command(capsys, *arguments)[1]


def test_scoring_the_training_rows_is_called_out():
    customers().to_csv("train.csv", index=False)
    assert "was trained on" in bakeoff.evaluate(tune("train.csv").model, "train.csv").warnings[0]


def test_rows_of_an_unknown_class_are_counted():
    new = customers(seed=1)
    new.loc[:199, "y"] = "paused"
    found = bakeoff.evaluate(tune(customers()).model, new)
    assert found.rows == 200
    assert "'paused'" in found.warnings[-2]
    assert f"{found.scores['accuracy'] / 2:.1%}" in found.warnings[-1]


def test_a_scorer_that_no_file_can_hold_gives_way_to_log_loss():
    scorer = metrics.make_scorer(metrics.cohen_kappa_score)
    model, new = tune(customers(), metric=scorer).model, customers(seed=1)
    assert bakeoff.evaluate(model, new).estimate.metric == "log_loss"
    kappa = metrics.cohen_kappa_score(new.y, model.predict(new))
    assert bakeoff.evaluate(model, new, metric=scorer).estimate.value == pytest.approx(kappa)


def test_a_table_without_labels_is_refused(capsys):
    tune(customers(), name="first")
    customers().drop(columns="y").to_csv("new.csv", index=False)
    code, out, err = command(capsys, "evaluate", "first", "new.csv")
    assert (code, out) == (2, "") and "'y'" in err
