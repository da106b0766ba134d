import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs, make_circles
from sklearn.svm import SVC, LinearSVC

from bakeoff.model.serial import Unpacker, pack
from bakeoff.plugins.classifiers import svm
from families import fitted


def circles(rows):
    return make_circles(rows, noise=0.05, factor=0.4, random_state=0)


def test_the_default_is_libsvms_and_gives_scores_only():
    X, y = circles(200)
    model = fitted("svm", X, y)
    expected = SVC(kernel="rbf", C=1, gamma=1 / 2).fit(X, y).decision_function(X)
    np.testing.assert_allclose(model.decision_function(X), expected)
    assert not hasattr(model, "predict_proba")


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_every_kernel_separates_three_blobs(kernel):
    X, y = make_blobs(150, centers=[(1, 0), (-1, 1), (-1, -1)], cluster_std=0.3, random_state=0)
    assert fitted("svm", X, y, {"kernel": kernel}).score(X, y) > 0.95


def test_sparse_or_large_input_gets_the_linear_solver(monkeypatch):
    X, y = circles(200)
    assert isinstance(fitted("svm", sparse.csr_matrix(X), y, sparse=True), LinearSVC)
    monkeypatch.setattr(svm, "EXACT_ROWS", 100)
    assert isinstance(fitted("svm", X, y), LinearSVC)


def test_a_kernel_on_large_input_is_approximated_and_can_be_saved(monkeypatch):
    monkeypatch.setattr(svm, "EXACT_ROWS", 100)
    X, y = circles(600)
    model = fitted("svm", X, y, {"kernel": "rbf"}, weights=np.ones(600))
    assert isinstance(model.linear_, LinearSVC)
    assert Unpacker().unpack(pack(model)[1]).score(X, y) > 0.98
