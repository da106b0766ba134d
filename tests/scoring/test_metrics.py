from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as reference

from bakeoff.data.rows import Rows
from bakeoff.scoring.metrics import METRICS, confusion_matrix, measure, rates


def scored(classes, weighted=True, absent=0):
    """Rows, probabilities with many ties, and predictions."""
    rng = np.random.default_rng(classes)
    y = rng.integers(classes - absent, size=300)
    votes = rng.integers(1, 6, (300, classes)) + 2 * np.eye(classes)[y]
    weight = rng.uniform(0.2, 2, 300) if weighted else None
    return Rows(y, classes, weight), votes / votes.sum(axis=1, keepdims=True), votes.argmax(axis=1)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("classes", "positive", "absent"), [(2, 0, 0), (2, 1, 0), (5, None, 0), (5, None, 2)]
)
def test_metrics_agree_with_scikit_learn(classes, positive, absent, weighted):
    rows, probabilities, predicted = scored(classes, weighted, absent)
    y, weight = rows.y, {"sample_weight": rows.weight}
    each = np.unique(y) if positive is None else [positive]

    def against_rest(area):
        return np.mean([area(y == label, probabilities[:, label], **weight) for label in each])

    averaging = {"average": "macro"} if positive is None else {"pos_label": positive}
    expected = {
        "log_loss": reference.log_loss(y, probabilities, labels=range(classes), **weight),
        "accuracy": reference.accuracy_score(y, predicted, **weight),
        "balanced_accuracy": reference.balanced_accuracy_score(y, predicted, **weight),
        "roc_auc": against_rest(reference.roc_auc_score),
        "average_precision": against_rest(reference.average_precision_score),
        "f1": reference.f1_score(y, predicted, **averaging, **weight),
        "mcc": reference.matthews_corrcoef(y, predicted, **weight),
    }
    found = {
        name: measure(name, rows, probabilities, predicted, positive).value for name in METRICS
    }
    assert found == pytest.approx(expected)
    assert confusion_matrix(rows, predicted) == pytest.approx(
        reference.confusion_matrix(y, predicted, labels=range(classes), **weight)
    )


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (4, None)])
def test_slopes_are_the_derivatives_by_each_weight(metric, classes, positive):
    rows, *guesses = scored(classes)
    measured = measure(metric, rows, *guesses, positive)
    for row in range(12):
        nudged = replace(rows, weight=rows.weight + 1e-4 * (np.arange(300) == row))
        change = measure(metric, nudged, *guesses, positive).value - measured.value
        assert measured.slopes()[row] == pytest.approx(change / 1e-4, rel=1e-3, abs=1e-7)


def test_rates_are_those_of_the_positive_class():
    rows = Rows(np.array([0, 0, 0, 1, 1]), 2, np.array([1.0, 1, 2, 1, 4]))
    assert rates(rows, np.array([0, 0, 1, 0, 1]), 0) == pytest.approx(
        {"precision": 2 / 3, "recall": 1 / 2, "specificity": 4 / 5}
    )


def test_one_class_has_no_auc_and_a_certain_mistake_has_a_finite_loss():
    rows, probabilities = Rows(np.zeros(3, int), 2), np.tile(np.float32([0, 1]), (3, 1))
    assert np.isnan(measure("roc_auc", rows, probabilities, None, 1).value)
    assert measure("log_loss", rows, probabilities, None, 1).value == pytest.approx(36.04, abs=0.01)
    assert measure("mcc", rows, probabilities, None, 1).value == 0
