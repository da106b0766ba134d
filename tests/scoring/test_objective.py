from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as reference

from bakeoff.data.rows import Rows
from bakeoff.errors import InputError
from bakeoff.scoring.metrics import METRICS
from bakeoff.scoring.objective import Objective, check_metric, parse_cost
from scoring.simulation import draw

LABELS = np.array(["stay", "leave"], object)
ROWS, PROBABILITIES = draw(np.random.default_rng(0), 400)
PREDICTED = PROBABILITIES.argmax(axis=1)


def test_the_positive_class_is_the_rarer_unless_named():
    assert Objective.create("f1", ROWS, LABELS).positive == 1
    assert Objective.create("f1", Rows(1 - ROWS.y, 2), LABELS).positive == 0
    assert Objective.create("f1", ROWS, LABELS, positive=0).positive == 0


@pytest.mark.parametrize("metric", [*METRICS, "neg_brier_score"])
def test_better_probabilities_have_a_lower_loss_and_broken_ones_the_highest(metric):
    objective = Objective.create(metric, ROWS, LABELS)
    good, flat, broken = (
        objective.loss(objective.score(ROWS, probabilities))
        for probabilities in (PROBABILITIES, np.tile([0.8, 0.2], (400, 1)), PROBABILITIES * np.nan)
    )
    assert good < flat < broken


def test_all_scores_adds_the_rates_for_two_classes_only():
    two = Objective("f1", 1).all_scores(ROWS, PROBABILITIES, PREDICTED)
    assert list(two) == [*METRICS, "precision", "recall", "specificity"]
    many = Objective("f1").all_scores(Rows(np.arange(3), 3), np.eye(3), np.arange(3))
    assert many == pytest.approx(dict.fromkeys(METRICS, 1) | {"log_loss": 0})


@pytest.mark.parametrize(
    ("scorer", "labels"),
    [
        (reference.make_scorer(reference.recall_score, pos_label="leave"), LABELS),
        (reference.make_scorer(reference.recall_score, pos_label=3), np.array([7, 3], object)),
        (reference.make_scorer(reference.recall_score), LABELS),
        ("recall", LABELS),
    ],
)
def test_a_scorer_sees_the_labels_the_positive_class_and_the_weights(scorer, labels):
    rows = replace(ROWS, weight=np.linspace(0.1, 1.9, 400))
    expected = reference.recall_score(rows.y, PREDICTED, sample_weight=rows.weight)
    assert Objective.create(scorer, rows, labels).score(rows, PROBABILITIES) == expected


def test_a_scorer_of_probabilities_copes_with_unsorted_labels_and_an_absent_class():
    rows, probabilities = draw(np.random.default_rng(0), 300, (0.4, 0.3, 0.2, 0.1))
    scorer = reference.get_scorer("neg_log_loss")
    objective = Objective.create(scorer, rows, np.array(list("dbca")))
    assert objective.name == "neg_log_loss"
    assert objective.score(rows, probabilities) == pytest.approx(
        -reference.log_loss(rows.y, probabilities)
    )
    assert objective.score(rows.take(rows.y < 3), probabilities[rows.y < 3]) < 0


@pytest.mark.parametrize(
    ("classes", "options", "cause"),
    [
        (3, {"cost": (5, 1)}, "needs two classes"),
        (3, {"positive": 0}, "needs two classes"),
        (2, {"min_recall": 90}, "at most 1"),
        (2, {"metric": reference.f1_score}, "make_scorer"),
        (3, {"metric": "precision"}, "cannot score this table"),
    ],
)
def test_options_that_do_not_fit_the_table_are_refused(classes, options, cause):
    table = {"rows": Rows(np.arange(classes), classes), "labels": np.arange(classes)}
    with pytest.raises(InputError, match=cause):
        Objective.create(**{"metric": "f1"} | table | options)


def test_a_misspelt_metric_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'log_loss'"):
        check_metric("logloss")


def test_a_cost_is_two_positive_numbers():
    assert parse_cost(" 5 : 0.5") == parse_cost((5, 0.5)) == (5, 0.5)
    for wrong in ("5", "5:0", "a:b", "1:2:3", "nan:1", "inf:1", 5):
        with pytest.raises(InputError, match="FN:FP"):
            parse_cost(wrong)
