import json
from dataclasses import replace

import numpy as np
import pytest

from bakeoff.data.rows import Rows
from bakeoff.scoring.estimate import Estimate, cross_decide, estimate
from bakeoff.scoring.metrics import METRICS
from bakeoff.scoring.objective import Objective
from scoring.simulation import draw

PRIORS = [(0.8, 0.2), (0.5, 0.3, 0.2)]


def estimated(metric, rows, probabilities):
    objective = Objective.create(metric, rows, np.arange(rows.classes))
    return estimate(objective, rows, probabilities, probabilities.argmax(axis=1), rows.prior(), 0)


def coverage(estimates, truth):
    return np.mean([found.low <= truth <= found.high for found in estimates])


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("metric", METRICS)
def test_intervals_cover_the_truth_and_are_not_much_wider_than_they_must_be(metric, prior):
    rng = np.random.default_rng(0)
    truth = estimated(metric, *draw(rng, 50_000, prior)).value
    estimates = [estimated(metric, *draw(rng, 300, prior)) for _ in range(150)]
    assert coverage(estimates, truth) >= 0.93
    needed = 2 * 1.96 * np.std([found.value for found in estimates])
    assert np.mean([found.high - found.low for found in estimates]) < 1.5 * needed


@pytest.mark.parametrize("count", [100, 1000, 20_000])
def test_accuracy_has_a_little_more_than_the_binomial_width(count):
    found = estimated("accuracy", *draw(np.random.default_rng(0), count))
    binomial = 2 * 1.96 * np.sqrt(found.value * (1 - found.value) / count)
    assert 1.05 < (found.high - found.low) / binomial < 1.25


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc", "log_loss"])
@pytest.mark.parametrize("link", ["groups", "times"])
def test_rows_that_share_their_luck_widen_the_interval(metric, link):
    rng = np.random.default_rng(0)
    truth = estimated(metric, *draw(rng, 50_000, (0.6, 0.4))).value
    source = np.repeat(np.arange(80), 10)
    estimates = []
    for _ in range(100):
        rows, probabilities = draw(rng, 80, (0.6, 0.4))
        rows = replace(rows.take(source), **{link: source})
        estimates.append(estimated(metric, rows, probabilities[source]))
    assert coverage(estimates, truth) >= 0.92


@pytest.mark.parametrize("metric", [*METRICS, "recall"])
def test_a_perfect_score_still_has_an_interval(metric):
    y = np.arange(100) % 2
    found = estimated(metric, Rows(y, 2), np.eye(2)[y])
    assert found.low <= found.value <= found.high <= 1
    assert 0.02 < found.high - found.low < 0.2
    assert found.beats_baseline


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("metric", METRICS)
def test_noise_does_not_beat_the_baseline_and_signal_does(metric, prior):
    rng = np.random.default_rng(0)
    noise = [
        estimated(metric, draw(rng, 400, prior)[0], draw(rng, 400, prior, 2)[1]) for _ in range(40)
    ]
    assert np.mean([found.beats_baseline for found in noise]) <= 0.05
    assert estimated(metric, *draw(rng, 400, prior, 2)).beats_baseline


def test_the_baseline_is_the_best_single_answer():
    rows, probabilities = draw(np.random.default_rng(0), 500)
    share = rows.y.mean()
    expected = {"accuracy": 1 - share, "roc_auc": 0.5, "f1": 2 * share / (1 + share), "mcc": 0}
    found = {metric: estimated(metric, rows, probabilities).baseline for metric in expected}
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("count", "copies"), [(500, 1), (40_000, 1), (200, 10)])
def test_a_scorer_gets_about_the_interval_of_the_same_built_in_metric(count, copies):
    rows, probabilities = draw(np.random.default_rng(0), count, signal=1.5)
    source = np.repeat(np.arange(count), copies)
    rows = replace(rows.take(source), groups=source if copies > 1 else None)
    own, scorer = (estimated(m, rows, probabilities[source]) for m in ("mcc", "matthews_corrcoef"))
    assert scorer.value == pytest.approx(own.value) and scorer.beats_baseline
    assert 0.6 < (scorer.high - scorer.low) / (own.high - own.low) < 1.8


def test_a_scorers_interval_is_steady():
    for seed in range(8):
        rows, probabilities = draw(np.random.default_rng(seed), 500, signal=1.5)
        own, scorer = (estimated(m, rows, probabilities) for m in ("mcc", "matthews_corrcoef"))
        assert 0.75 < (scorer.high - scorer.low) / (own.high - own.low) < 1.3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", [*METRICS, "recall_macro"])
def test_tiny_tables_give_an_ordered_interval_or_none(metric):
    rng = np.random.default_rng(0)
    for trial in range(40):
        count = trial % 5 + 1
        rows, probabilities = draw(rng, count, PRIORS[trial % 2])
        groups, times = (rng.integers(3, size=count) if rng.random() < 0.5 else None for _ in "gt")
        found = estimated(metric, replace(rows, groups=groups, times=times), probabilities)
        assert np.isnan(found.low) or found.low <= found.value <= found.high


def test_no_row_informs_its_own_threshold():
    rows, probabilities = draw(np.random.default_rng(0), 300)
    objective, parts = Objective("f1", 1), np.arange(300) % 3
    flipped = Rows(np.where(parts == 0, 1 - rows.y, rows.y), 2)
    before, after = (cross_decide(objective, r, probabilities, parts) for r in (rows, flipped))
    assert (before == after)[parts == 0].all() and (before != after).any()
    alone = cross_decide(objective, rows, probabilities, np.zeros(300, int))
    assert (alone == probabilities.argmax(axis=1)).all()


def test_an_estimate_reads_well_and_survives_json():
    found = Estimate("accuracy", 0.81234, 0.78, 0.84, 0.8, False)
    assert str(found).startswith(
        "accuracy 0.812 (95% interval 0.780 to 0.840; baseline 0.800), not"
    )
    assert float(found) == 0.81234
    assert Estimate.from_json(json.loads(json.dumps(found.to_json()))) == found
    undefined = json.dumps(replace(found, value=np.nan).to_json(), allow_nan=False)
    assert "undefined" in str(Estimate.from_json(json.loads(undefined)))
