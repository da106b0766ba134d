import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from families import OutOfTime, fitted, reloaded, watching

pytest.importorskip("torch")


@pytest.mark.parametrize("cell", ["gru", "lstm", "elman"])
def test_it_learns_which_of_two_values_comes_first(cell):
    rng = np.random.default_rng(0)
    X = np.array([rng.permutation([1, 2, 0, 0, 0, 0, 0, 0]) for _ in range(600)], dtype=float)
    y = (np.argmax(X == 1, axis=1) < np.argmax(X == 2, axis=1)).astype(int)
    linear = LogisticRegression().fit(X[:400], y[:400]).score(X[400:], y[400:])
    model = fitted("rnn", X[:400], y[:400], {"cell": cell, "epochs": 12})
    assert model.score(X[400:], y[400:]) > 0.95 > linear


def test_it_keeps_the_weights_of_its_best_epoch():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(120, 4)), rng.integers(2, size=120)
    watch = watching(X[80:], y[80:])
    model = reloaded("rnn", fitted("rnn", X[:80], y[:80], watch=watch))
    assert watch.rounds < 15
    np.testing.assert_allclose(model.predict_proba(X[80:]), watch.best, atol=1e-5)


def test_it_stops_at_the_deadline_and_reads_a_wide_table_in_few_steps():
    X = np.random.default_rng(0).normal(size=(40, 1000))
    model = fitted("rnn", X, np.arange(40) % 2, {"epochs": 10**6}, watch=OutOfTime())
    assert len(model.weights_["gain"]) <= 64


def test_it_passes_scikit_learns_checks():
    from bakeoff.plugins.classifiers.rnn.estimator import RecurrentClassifier

    reason = "random batches make a weight differ from a repeated row"
    check_estimator(
        RecurrentClassifier(epochs=4, hidden_size=8, learning_rate=0.05, batch_size=32),
        expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason},
        on_skip=None,
    )
