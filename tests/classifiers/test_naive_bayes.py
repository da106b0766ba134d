import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.utils.estimator_checks import check_estimator

from bakeoff.plugins.classifiers.naive_bayes.estimator import NaiveBayes
from families import fitted

KINDS = ["number"] * 2 + ["category"] * 2 + ["term"] * 5


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    numbers = rng.normal(y[:, None], 1 + y[:, None], (300, 2))
    codes = rng.binomial(3, 0.2 + 0.2 * y[:, None], (300, 2))
    counts = rng.poisson(1 + np.eye(5)[y])
    return np.hstack([numbers, codes, counts]), y


def test_it_multiplies_the_evidence_of_scikit_learns_three_models(table):
    X, y = table
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    parts = [(GaussianNB(), X[:, :2]), (CategoricalNB(), X[:, 2:4]), (MultinomialNB(), X[:, 4:])]
    joint = sum(m.fit(part, y, weights).predict_joint_log_proba(part) for m, part in parts)
    expected = softmax(joint - 2 * np.log(np.bincount(y, weights)), axis=1)
    for matrix in (X, sparse.csr_matrix(X)):
        model = fitted("naive_bayes", matrix, y, kinds=KINDS, weights=weights)
        np.testing.assert_allclose(model.predict_proba(matrix), expected, atol=1e-6)


def test_a_blank_or_an_unseen_level_is_no_evidence(table):
    X, y = table
    model = fitted("naive_bayes", X, y, kinds=KINDS)
    row = [[np.nan, np.nan, np.nan, 99, 0, 0, 0, 0, 0]]
    np.testing.assert_allclose(model.predict_proba(row)[0], np.bincount(y) / len(y))


def test_constant_and_empty_columns_change_nothing(table):
    X, y = table[0][:, :2], table[1]
    padded = np.column_stack([X, np.full(len(y), 0.1), np.full(len(y), np.nan)])
    model = fitted("naive_bayes", padded, y)
    padded[:, 2:] = 7
    expected = fitted("naive_bayes", X, y).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(padded), expected)


def test_a_columns_unit_does_not_matter(table):
    X, y = table[0][:, :2], table[1]
    rescaled = X * [1e-6, 1e6] + [0, 1.7e9]
    expected = fitted("naive_bayes", X, y).predict_proba(X)
    found = fitted("naive_bayes", rescaled, y).predict_proba(rescaled)
    np.testing.assert_allclose(found, expected, atol=1e-8)


def test_it_passes_scikit_learns_checks():
    check_estimator(NaiveBayes(), on_skip=None)
