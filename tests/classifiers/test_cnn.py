import sys

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from bakeoff import InputError
from families import family, fitted, reloaded

pytest.importorskip("torch")


def test_it_beats_logistic_regression_on_shifted_digits():
    digits, rng = load_digits(), np.random.default_rng(0)
    canvas = np.zeros((len(digits.images), 14, 14))
    for image, digit in zip(canvas, digits.images, strict=True):
        top, left = rng.integers(7, size=2)
        image[top : top + 8, left : left + 8] = digit / 16
    X, y = canvas.reshape(len(canvas), -1), digits.target
    linear = LogisticRegression(max_iter=500).fit(X[:1300], y[:1300]).score(X[1300:], y[1300:])
    model = fitted("cnn", X[:1300], y[:1300], {"epochs": 15}, image_shape=(14, 14, 1))
    assert reloaded("cnn", model).score(X[1300:], y[1300:]) > linear + 0.3


def test_it_finds_a_pattern_anywhere_along_the_columns():
    rng = np.random.default_rng(0)
    X, y = rng.normal(0, 0.2, (600, 40)), rng.integers(2, size=600)
    for row, label in zip(X, y, strict=True):
        start = rng.integers(38)
        row[start : start + 3] += [1, -2, 1] if label else [-1, 2, -1]
    assert fitted("cnn", X[:400], y[:400], {"epochs": 8}).score(X[400:], y[400:]) > 0.95


@pytest.mark.parametrize("shape", [(1, 1, 3), (5, 33, 3)])
def test_it_reads_the_colours_of_an_image_of_any_shape(shape):
    y = np.arange(48) % 3
    X = np.tile(np.eye(3)[y], shape[0] * shape[1])
    assert fitted("cnn", X, y, {"epochs": 10, "blocks": 3}, image_shape=shape).score(X, y) == 1


def test_it_passes_scikit_learns_checks():
    from bakeoff.plugins.classifiers.cnn.estimator import ConvolutionalClassifier

    reason = "random batches make a weight differ from a repeated row"
    check_estimator(
        ConvolutionalClassifier(epochs=4, channels=4, learning_rate=0.02, batch_size=32),
        expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason},
        on_skip=None,
    )


def test_loading_without_pytorch_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match="pip install torch"):
        family("cnn").load(b"")
