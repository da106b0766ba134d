import json
from dataclasses import replace

import numpy as np
import pytest

from bakeoff.data.rows import Rows
from bakeoff.errors import InputError
from bakeoff.scoring.decision import TUNED, Decision, tune_decision
from bakeoff.scoring.metrics import measure, rates
from scoring.simulation import draw

RARE = (0.95, 0.05)


def test_a_threshold_applies_to_the_positive_class_and_can_be_replaced():
    probabilities = np.array([[0.1, 0.9], [0.3, 0.7], [0.8, 0.2]])
    decision = Decision(positive=0, threshold=0.3)
    assert list(decision.apply(probabilities)) == [1, 0, 0]
    assert list(decision.apply(probabilities, 0.9)) == [1, 1, 1]
    with pytest.raises(InputError, match="from 0 to 1"):
        decision.apply(probabilities, 30)
    with pytest.raises(InputError, match="two classes"):
        Decision().apply(np.eye(3), 0.3)


@pytest.mark.parametrize("prior", [RARE, (0.8, 0.15, 0.05)])
def test_a_tuned_decision_survives_json(prior):
    rows, probabilities = draw(np.random.default_rng(0), 300, prior)
    decision = tune_decision("f1", rows, probabilities, 1 if len(prior) == 2 else None)
    assert Decision.from_json(json.loads(json.dumps(decision.to_json()))) == decision


@pytest.mark.parametrize("metric", TUNED)
@pytest.mark.parametrize("distortion", [1, 0.2])
def test_a_tuned_threshold_is_nearly_the_best_on_new_rows(metric, distortion):
    rng = np.random.default_rng(0)

    def distorted(count):
        rows, probabilities = draw(rng, count, RARE)
        odds = probabilities * [1, distortion]
        return rows, odds / odds.sum(axis=1, keepdims=True)

    new, unseen = distorted(30_000)

    def on_new(decision):
        return measure(metric, new, unseen, decision.apply(unseen), 1).value

    best = max(on_new(Decision(1, threshold)) for threshold in np.geomspace(0.005, 0.6, 40))
    tuned = [on_new(tune_decision(metric, *distorted(2000), 1)) for _ in range(20)]
    assert np.mean(tuned) > best - 0.015


@pytest.mark.parametrize("metric", TUNED)
def test_separable_classes_are_separated_however_poor_the_probabilities(metric):
    y = np.arange(200) < 12
    scores = np.where(y, 0.2, 0.1) + np.random.default_rng(0).uniform(0, 0.05, 200)
    probabilities = np.column_stack([1 - scores, scores])
    decision = tune_decision(metric, Rows(y.astype(int), 2), probabilities, 1)
    assert (decision.apply(probabilities) == y).all()


@pytest.mark.parametrize("count", [3000, 300_000])
def test_many_classes_are_reweighted_for_balanced_accuracy(count):
    rows, probabilities = draw(np.random.default_rng(0), count, (0.85, 0.1, 0.03, 0.02))
    decision = tune_decision("balanced_accuracy", rows, probabilities, None)
    tuned, plain = (
        measure("balanced_accuracy", rows, probabilities, predicted, None).value
        for predicted in (decision.apply(probabilities), None)
    )
    assert decision.threshold is None and tuned > plain + 0.1


def test_a_cost_sets_the_bayes_threshold():
    rows, probabilities = draw(np.random.default_rng(0), 2000)
    decision = tune_decision("log_loss", rows, probabilities, 1, cost=(5, 1))
    assert decision.threshold == pytest.approx(1 / 6, abs=0.03)


def test_weights_move_the_threshold():
    rows, probabilities = draw(np.random.default_rng(0), 5000)
    heavy = replace(rows, weight=np.where(rows.y == 1, 3.0, 0.5))
    plain, weighted = (tune_decision("f1", r, probabilities, 1).threshold for r in (rows, heavy))
    assert weighted < plain / 2


@pytest.mark.parametrize("copies", [1, 5])
def test_a_minimum_recall_holds_on_new_rows_with_fifty_positives(copies):
    rng = np.random.default_rng(0)
    new, unseen = draw(rng, 10_000, RARE)
    recalls = []
    for _ in range(100):
        rows, probabilities = draw(rng, 1000, RARE)
        groups = np.repeat(np.arange(1000), copies)
        rows = replace(rows.take(groups), groups=groups)
        noisy = probabilities[groups] * rng.uniform(0.999, 1, (len(groups), 1))
        decision = tune_decision("log_loss", rows, noisy, 1, min_recall=0.9)
        recalls.append(rates(new, decision.apply(unseen), 1)["recall"])
    assert np.mean(np.array(recalls) >= 0.9) >= 0.8
    assert np.mean(recalls) < 0.97
