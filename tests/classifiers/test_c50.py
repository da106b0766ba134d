import numpy as np
import pandas as pd
import pytest

from bakeoff.plugins.classifiers.c45.estimator import C45Classifier
from bakeoff.plugins.classifiers.c50.boosting import _shifted
from bakeoff.plugins.classifiers.c50.estimator import C50Classifier
from families import OutOfTime, fitted
from textbook import NUMERIC_WEATHER, PLAY


def diagonal(rows, seed):
    X = np.random.default_rng(seed).normal(size=(rows, 5))
    return X, X.sum(axis=1) > 0


def endgames(rows, seed):
    """Like the chess table: flags, and a win that any of a few patterns gives."""
    X = np.random.default_rng(seed).random((rows, 16)) < 0.5
    win = X[:, 0:3].all(axis=1) | X[:, 3:6].all(axis=1) | X[:, 6:9].all(axis=1)
    return pd.DataFrame(X).add_prefix("flag"), win


def test_the_weather_tree_is_that_of_c45():
    assert str(C50Classifier().fit(NUMERIC_WEATHER, PLAY)) == str(
        C45Classifier().fit(NUMERIC_WEATHER, PLAY)
    )


def test_levels_that_behave_alike_share_a_branch():
    X = pd.DataFrame({"letter": list("abcdef") * 20})
    y = X["letter"].map(dict(zip("abcdef", "xyxzyx", strict=True)))
    assert sorted(str(C50Classifier().fit(X, y)).splitlines()[:3]) == [
        "letter = d: z (20)",
        "letter in {a, c, f}: x (60)",
        "letter in {b, e}: y (40)",
    ]
    assert C50Classifier(subset=False).fit(X, y).models_[0].leaves == 6


def test_sibling_leaves_of_one_class_are_joined():
    X = pd.DataFrame({"letter": np.repeat(list("abcd"), 200)})
    y = ["x"] * 340 + ["y"] * 460
    y[400:600] = ["z"] * 200
    assert sorted(str(C50Classifier().fit(X, y)).splitlines()[:3]) == [
        "letter = c: z (200)",
        "letter = d: y (200)",
        "letter in {a, b}: x (400/60)",
    ]


@pytest.mark.parametrize("levels", [60, 200, 1000])
def test_many_levels_are_grouped_too(levels):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(40 * levels, 1))
    truth = X[:, 0] % 3 == 0
    model = C50Classifier(categorical=[0]).fit(X, truth ^ (rng.random(len(X)) < 0.1))
    assert model.models_[0].leaves == 2
    assert model.score(X, truth) == 1


def test_a_column_that_names_each_row_is_passed_over():
    X, y = diagonal(300, 0)
    with_ids = C50Classifier(categorical=[5]).fit(np.column_stack([X, np.arange(300)]), y)
    assert str(with_ids) == str(C50Classifier().fit(X, y))


def test_global_pruning_costs_at_most_one_standard_error():
    X, y = diagonal(4000, 0)
    y[::8] = ~y[::8]
    local, both = (C50Classifier(global_pruning=on).fit(X, y) for on in (False, True))
    before, after = ((model.predict(X) != y).sum() for model in (local, both))
    assert both.models_[0].leaves < local.models_[0].leaves
    assert before < after <= before + np.sqrt(before)


@pytest.mark.parametrize("rules", [False, True])
def test_boosting_beats_one_model(rules):
    one, ten = (C50Classifier(trials=n, rules=rules).fit(*diagonal(600, 0)) for n in (1, 10))
    assert len(ten.models_) == 10
    assert ten.score(*diagonal(3000, 1)) > one.score(*diagonal(3000, 1)) + 0.04
    assert "Trial 10:" in str(ten)


def test_wrong_cases_gain_equal_amounts_up_to_half_way_to_a_half():
    weights = np.array([0.5, 1.5] + [1.0] * 8)
    shifted = _shifted(weights, np.ones(10), np.arange(10) < 2)
    assert shifted == pytest.approx([1.25, 2.25] + [6.5 / 8] * 8)


def test_boosting_ends_at_a_perfect_tree():
    X = np.arange(40.0)[:, None]
    assert len(C50Classifier(trials=10).fit(X, X[:, 0] > 20).models_) == 1


def test_boosting_ends_when_told_to_stop():
    answers = iter([False, False, True])
    model = C50Classifier(trials=50).fit(*diagonal(300, 0), stop=lambda: next(answers))
    assert len(model.models_) == 3


def test_the_family_boosts_no_further_once_its_time_is_up():
    assert len(fitted("c50", *diagonal(300, 0), {"trials": 50}, watch=OutOfTime()).models_) == 1


def test_winnowing_drops_noise_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 22))
    y = ((X[:, 0] > 0) & (X[:, 1] > -0.5)) ^ (rng.random(1000) < 0.03)
    model = C50Classifier(winnow=True, trials=5).fit(X, y)
    dropped = set(model.winnowed_.tolist())
    assert len(dropped) >= 17
    assert not dropped & {0, 1}
    assert not any(dropped & set(tree.columns().tolist()) for tree in model.models_)
    assert str(model).startswith("Winnowed: x")


def test_a_rule_set_is_smaller_than_its_tree_and_as_accurate():
    tree, rules = (C50Classifier(rules=on).fit(*endgames(3000, 0)) for on in (False, True))
    assert len(rules.models_[0].labels) < tree.models_[0].leaves
    assert rules.score(*endgames(3000, 1)) >= tree.score(*endgames(3000, 1)) > 0.99
    # The tree repeats each pattern under the others' branches; the rules state it once.
    rule_set = rules.models_[0]
    assert np.diff(rule_set.offsets)[rule_set.labels == 1].tolist() == [3, 3, 3]


def test_rules_are_printed_with_their_cover_lift_and_confidence():
    X = pd.DataFrame({"age": np.arange(40)})
    model = C50Classifier(rules=True).fit(X, np.where(X["age"] < 10, "child", "adult"))
    assert str(model).split("\n\n") == [
        "Rule 1: (30), lift 1.3\n    age > 9\n    -> adult [0.969]",
        "Rule 2: (10), lift 3.7\n    age <= 9\n    -> child [0.917]",
        "Default class: adult",
        "2 rules",
    ]
    rows = pd.DataFrame({"age": [3, np.nan]})
    assert model.predict(rows).tolist() == ["child", "adult"]
    assert model.predict_proba(rows)[0] == pytest.approx([1 / 12, 11 / 12])
