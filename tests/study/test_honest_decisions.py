"""What a study promises about its metric and its threshold holds on new rows."""

import numpy as np
import pytest
from sklearn import metrics

import bakeoff
from bakeoff.scoring.metrics import METRICS
from customers import customers, tune


def rare(rows, seed=0):
    """About one row in ten has left."""
    return customers(rows, seed, slope=1.5, shift=-2.2)


def three_classes(rows, seed):
    frame = customers(rows, seed)
    blurred = frame.signal + np.random.default_rng(seed + 9).normal(0, 0.6, rows)
    return frame.assign(y=np.array(["left", "paused", "stayed"])[np.digitize(blurred, [-1, 0])])


def reference(metric, model, frame):
    predicted, probabilities = model.predict(frame), model.predict_proba(frame)
    flags = frame.y.to_numpy(object)[:, None] == model.classes_
    scored = (flags[:, 0], probabilities[:, 0]) if flags.shape[1] == 2 else (flags, probabilities)
    average = {"pos_label": "left"} if flags.shape[1] == 2 else {"average": "macro"}
    return {
        "log_loss": lambda: metrics.log_loss(frame.y, probabilities),
        "accuracy": lambda: metrics.accuracy_score(frame.y, predicted),
        "balanced_accuracy": lambda: metrics.balanced_accuracy_score(frame.y, predicted),
        "roc_auc": lambda: metrics.roc_auc_score(*scored),
        "average_precision": lambda: metrics.average_precision_score(*scored),
        "f1": lambda: metrics.f1_score(frame.y, predicted, **average),
        "mcc": lambda: metrics.matthews_corrcoef(frame.y, predicted),
        "scorer": lambda: metrics.cohen_kappa_score(frame.y, predicted),
    }[metric]()


@pytest.mark.parametrize("table", [customers, three_classes])
@pytest.mark.parametrize("metric", [*METRICS, "scorer"])
def test_every_metrics_estimate_foretells_new_rows(metric, table):
    given = metrics.make_scorer(metrics.cohen_kappa_score) if metric == "scorer" else metric
    study = tune(table(500, 2), metric=given)
    estimate, truth = study.estimate, reference(metric, study.model, table(4000, 1))
    assert estimate.low < truth < estimate.high < estimate.low + 0.25
    assert estimate.beats_baseline


def recall(model, frame):
    return (model.predict(frame)[frame.y == "left"] == "left").mean()


@pytest.mark.parametrize("wanted", [0.7, 0.9])
def test_a_minimum_recall_holds_on_new_rows(wanted):
    new = rare(20_000, seed=9)
    found = [recall(tune(rare(2000, seed), min_recall=wanted).model, new) for seed in range(4)]
    assert wanted <= np.mean(found) < wanted + 0.08
    assert min(found) > wanted - 2 * np.sqrt(wanted * (1 - wanted) / 200)


@pytest.mark.parametrize("metric", ["f1", "mcc", "balanced_accuracy"])
def test_predict_uses_the_tuned_threshold(metric):
    study, new = tune(rare(1500), metric=metric), rare(3000, seed=1)
    model, threshold = bakeoff.load(study.name), study.summary["threshold"]
    assert threshold < 0.4
    assert np.array_equal(model.predict(new) == "left", model.predict_proba(new)[:, 0] >= threshold)


def test_a_cost_is_lower_on_new_rows_than_without_it():
    def cost(model):
        wrong = new.y[model.predict(new) != new.y]
        return np.where(wrong == "left", 10, 1).sum()

    new = rare(5000, seed=1)
    assert cost(tune(rare(1500), cost="10:1").model) < 0.7 * cost(tune(rare(1500)).model)


def test_the_positive_class_is_the_rarer_unless_it_is_named():
    plain, named = (tune(rare(1500), min_recall=0.99, positive=p) for p in (None, "stayed"))
    assert (plain.summary["positive"], named.summary["positive"]) == ("left", "stayed")
    new = rare(5000, seed=1)
    assert (named.model.predict(new)[new.y == "stayed"] == "stayed").mean() > 0.98
    assert recall(named.model, new) < 0.5 < 0.95 < recall(plain.model, new)


def test_weights_decide_between_rows_that_disagree():
    frame = customers(600)
    frame["w"] = np.where(np.arange(600) % 3, 0.02, 1.0)
    frame.loc[frame.w < 1, "signal"] *= -1
    study, new = tune(frame, weight="w", metric="accuracy"), customers(2000, seed=1)
    assert (study.model.predict(new) == new.y).mean() > 0.8
    assert study.estimate.value > 0.75
    assert (tune(frame, drop="w").model.predict(new) == new.y).mean() < 0.6
