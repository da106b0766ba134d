import os

import numpy as np
import pytest

from families import OutOfTime, fitted, reloaded, watching

KINDS = ["number", "category"]


def table(classes):
    """A noisy label that follows a category's code in no order."""
    rng = np.random.default_rng(0)
    codes = rng.integers(30, size=600)
    y = np.where(rng.random(600) < 0.3, rng.integers(classes, size=600), codes % classes)
    X = np.column_stack([rng.normal(size=600), codes])
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


def test_categories_are_native_and_may_be_blank_or_unseen():
    X, y = table(2)
    model = fitted("catboost", X[:400], y[:400], {"iterations": 40}, kinds=KINDS)
    assert model.booster_.get_cat_feature_indices() == [1]
    assert model.score(X[400:], y[400:]) > 0.75
    assert np.isfinite(model.predict_proba(np.array([[np.nan, np.nan], [0, 999]]))).all()
    assert os.listdir() == []


@pytest.mark.parametrize("classes", [2, 3])
def test_it_stops_early_and_keeps_its_best_round(classes):
    X, y = table(classes)
    watch = watching(X[300:], y[300:])
    model = fitted("catboost", X[:300], y[:300], {"learning_rate": 0.3}, kinds=KINDS, watch=watch)
    assert model.booster_.tree_count_ < 200
    found = reloaded("catboost", model).predict_proba(X[300:])
    np.testing.assert_allclose(found, watch.best, atol=1e-5)


def test_it_stops_at_the_deadline():
    X, y = table(2)
    assert fitted("catboost", X, y, kinds=KINDS, watch=OutOfTime()).booster_.tree_count_ == 1
