from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from bakeoff import InputError
from bakeoff.plugins.classifiers.c45.estimator import C45Classifier
from bakeoff.plugins.classifiers.quinlan.pruning import _upper_errors
from textbook import NUMERIC_WEATHER, PLAY, WEATHER


def noisy(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(rows, 6)).astype(float)
    return X, ((X[:, 0] > 0) & (X[:, 1] < 2)) ^ (rng.random(rows) < 0.15)


def test_the_weather_tree_is_quinlans():
    assert str(C45Classifier().fit(NUMERIC_WEATHER, PLAY)).splitlines() == [
        "outlook = overcast: yes (4)",
        "outlook = rainy",
        "|   windy = False: yes (3)",
        "|   windy = True: no (2)",
        "outlook = sunny",
        "|   humidity <= 75: yes (2)",
        "|   humidity > 75: no (3)",
        "",
        "5 leaves",
    ]


def test_a_training_row_with_a_blank_is_divided_as_in_the_book():
    X = NUMERIC_WEATHER.copy()
    X.loc[11, "outlook"] = None
    text = str(C45Classifier(prune=False).fit(X[["outlook", "windy"]], PLAY))
    assert "outlook = overcast: yes (3.23)" in text
    assert "|   windy = True: no (2.38/0.38)" in text


def test_a_row_with_a_blank_takes_every_branch():
    model = C45Classifier().fit(NUMERIC_WEATHER, PLAY)
    row = NUMERIC_WEATHER[:1].assign(outlook="sunny", humidity=np.nan)
    assert model.predict_proba(row)[0] == pytest.approx([3 / 5, 2 / 5])
    unseen = NUMERIC_WEATHER[:1].assign(outlook="foggy", humidity=90, windy=False)
    assert model.predict_proba(unseen)[0] == pytest.approx([5 / 14, 9 / 14])


def test_gain_ratio_passes_over_a_column_of_many_levels():
    y = np.arange(80) // 40
    X = np.column_stack([np.arange(80) // 4, y])
    assert C45Classifier(categorical=[0, 1]).fit(X, y).tree_.columns().tolist() == [1]


@pytest.mark.parametrize(("size", "rate"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_the_limits_for_flawless_leaves_are_the_books(size, rate):
    limit = _upper_errors(float(size), 0.0, 0.25, NormalDist().inv_cdf(0.75))
    assert limit / size == pytest.approx(rate, abs=5e-4)


def test_the_books_subtree_of_sixteen_votes_becomes_a_leaf():
    X = pd.DataFrame({"spending": ["n"] * 6 + ["y"] * 9 + ["u"]})
    y = ["democrat"] * 15 + ["republican"]
    assert C45Classifier(prune=False).fit(X, y).tree_.leaves == 3
    assert str(C45Classifier().fit(X, y)) == "democrat (16/1)\n\n1 leaf"


def test_pruning_finds_the_rule_under_the_noise():
    X, y = noisy(2000)
    assert C45Classifier(prune=False).fit(X, y).tree_.leaves > 30
    assert C45Classifier(confidence=0.1).fit(X, y).tree_.leaves == 3


def test_a_raised_subtree_is_recounted_with_all_its_new_rows():
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(2000, 8))
    y = X[:, :4].sum(axis=1) + 2 * rng.normal(size=2000) > 6
    raised, plain = (
        C45Classifier(subtree_raising=raising, categorical=[0, 1, 4, 5]).fit(X, y)
        for raising in (True, False)
    )
    assert str(raised) != str(plain)
    errors = raised.tree_.errors()[raised.tree_.nodes["branches"] == 0].sum()
    assert errors == (raised.predict(X) != y).sum()


@pytest.mark.parametrize("levels", [3, 2000])
def test_no_weight_is_lost_to_blanks(levels):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(levels, size=20_000), rng.normal(size=20_000)])
    y = (X[:, 0] % 2 == 1) ^ (X[:, 1] > 1.5)
    X[rng.random(X.shape) < 0.3] = np.nan
    tree = C45Classifier(categorical=[0]).fit(X, y).tree_
    assert 0 in tree.columns()
    assert tree.counts[tree.nodes["branches"] == 0].sum(axis=0) == pytest.approx(np.bincount(y))


def test_laplace_adds_a_case_of_each_class():
    model = C45Classifier(laplace=True).fit(WEATHER, PLAY)
    assert model.predict_proba(WEATHER[2:3])[0] == pytest.approx([1 / 6, 5 / 6])


@pytest.mark.parametrize(("field", "value"), [("first_child", 0), ("column", 99), ("links", 10**6)])
def test_a_damaged_tree_raises(field, value):
    model = C45Classifier().fit(WEATHER, PLAY)
    model.tree_.nodes[field][0] = value
    with pytest.raises((InputError, IndexError)):
        model.predict(WEATHER)
