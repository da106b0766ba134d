"""A saved booster or forest predicts without its engine, and must give the engine's answers."""

import numpy as np
import pytest

from bakeoff.model.archive import pack, unpack
from bakeoff.plugins.classifiers import _trees
from bakeoff.plugins.classifiers._tree_sum import TreeSum
from families import family, fitted, reloaded

KINDS = ["number", "number", "number", "category", "category"]


def table(classes, seed=0):
    """Blanks in the first and fourth columns, and a category that needs several words of bits."""
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(1500, 3)).round(1), random.integers(6, size=1500)])
    X = np.column_stack([X, random.integers(70, size=1500)])
    score = X[:, 0] + X[:, 1] * X[:, 2] + X[:, 3] % 2 + X[:, 4] % 3 + random.normal(size=1500)
    X[random.random(1500) < 0.2, 0] = X[random.random(1500) < 0.1, 3] = np.nan
    return X, np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)


def probes(model):
    """New rows with blanks and unseen levels anywhere, and rows that lie on thresholds."""
    X, random = table(2, seed=1)[0], np.random.default_rng(0)
    X[:500, :3] = random.choice(model.trees.threshold.clip(-9, 9), (500, 3))
    X[500:600, 3:] = random.integers(-1, 200, (100, 2))
    X[random.random(X.shape) < 0.05] = np.nan
    return X


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("lightgbm", {"min_data_per_group": 5, "cat_smooth": 1}),
        ("lightgbm", {"min_gain_to_split": 12, "colsample_bytree": 0.3}),
        ("xgboost", {}),
        ("xgboost", {"gamma": 20, "num_parallel_tree": 2}),
    ],
)
def test_both_walks_answer_as_the_engine_does(name, params, classes, monkeypatch):
    engine = fitted(name, *table(classes), params | {"n_estimators": 25}, kinds=KINDS)
    saved = reloaded(name, engine)
    assert isinstance(saved, TreeSum)
    X, answers = probes(saved), []
    for compiled_from in (np.inf, 0):
        monkeypatch.setattr(_trees, "COMPILED_FROM", compiled_from)
        answers.append(saved.predict_proba(X))
    np.testing.assert_array_equal(*answers)
    np.testing.assert_allclose(answers[0], engine.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("lightgbm", {"linear_tree": True}),
        ("lightgbm", {"zero_as_missing": True}),
        ("lightgbm", {"objective": "multiclassova"}),
        ("lightgbm", {"min_child_samples": 5000}),
        ("xgboost", {"booster": "dart", "rate_drop": 0.3}),
        ("xgboost", {"multi_strategy": "multi_output_tree"}),
    ],
)
def test_an_unusual_booster_keeps_its_answers_too(name, params):
    X, y = table(3)
    engine = fitted(name, X, y, params | {"n_estimators": 5}, kinds=KINDS)
    found = reloaded(name, engine).predict_proba(X)
    np.testing.assert_allclose(found, engine.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize(
    ("array", "value"),
    [("children", 0), ("children", 10**7), ("roots", -1), ("label", 2), ("subset", 10**7)],
)
def test_a_stray_index_is_refused(array, value):
    engine = fitted("lightgbm", *table(2), {"n_estimators": 3}, kinds=KINDS)
    settings, arrays = unpack(family("lightgbm").save(engine))
    arrays[array][1] = value
    with pytest.raises(ValueError, match="out of range"):
        family("lightgbm").load(pack(settings, arrays))


@pytest.mark.parametrize("name", ["extra_trees", "adaboost"])
def test_both_walks_agree_where_a_tree_votes_for_many_classes(name, monkeypatch):
    X, y = table(3)
    saved, answers = reloaded(name, fitted(name, np.nan_to_num(X), y, {"n_estimators": 5})), []
    for compiled_from in (np.inf, 0):
        monkeypatch.setattr(_trees, "COMPILED_FROM", compiled_from)
        answers.append(saved.predict_proba(np.nan_to_num(X[:603])))
    np.testing.assert_array_equal(*answers)


def test_too_few_columns_are_refused():
    X, y = table(2)
    saved = reloaded("xgboost", fitted("xgboost", X, y, {"n_estimators": 3}))
    with pytest.raises(ValueError, match="more columns than 1"):
        saved.predict_proba(X[:, :1])
