import numpy as np
import pandas as pd
import pytest

from bakeoff.plugins.classifiers.id3.estimator import ID3Classifier
from bakeoff.plugins.classifiers.quinlan.gain import FREE, GAIN, SPLIT_INFO, score_columns
from textbook import PLAY, WEATHER


def test_the_weather_tree_is_quinlans():
    assert str(ID3Classifier().fit(WEATHER, PLAY)).splitlines() == [
        "outlook = overcast: yes (4)",
        "outlook = rainy",
        "|   windy = False: yes (3)",
        "|   windy = True: no (2)",
        "outlook = sunny",
        "|   humidity = high: no (3)",
        "|   humidity = normal: yes (2)",
        "",
        "5 leaves",
    ]


def test_the_gains_at_the_root_are_the_textbooks():
    table, cases = ID3Classifier()._training_cases(WEATHER, PLAY, None)
    scores = score_columns(cases, table.labels, np.array([5.0, 9.0]), table.levels, 1.0, FREE)
    assert scores[:, GAIN] == pytest.approx([0.247, 0.029, 0.152, 0.048], abs=5e-4)
    assert scores[:, SPLIT_INFO] == pytest.approx([1.577, 1.557, 1.0, 0.985], abs=5e-4)


def test_gain_prefers_a_column_that_names_each_row():
    model = ID3Classifier().fit(WEATHER.assign(day=list("abcdefghijklmn")), PLAY)
    assert (model.tree_.columns().tolist(), model.tree_.leaves) == ([4], 14)


def test_it_splits_until_pure_even_where_the_first_test_gains_nothing():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert ID3Classifier().fit(X, y).predict(X).tolist() == y


def test_a_number_is_cut_half_way():
    model = ID3Classifier().fit([[1], [2], [4], [5]], [0, 0, 1, 1])
    assert str(model).startswith("x0 <= 3: 0 (2)\nx0 > 3: 1 (2)")


def test_max_depth_limits_the_tests_on_a_path():
    assert ID3Classifier(max_depth=1).fit(WEATHER, PLAY).tree_.leaves == 3


def test_a_level_that_never_reached_a_node_gets_that_nodes_classes():
    X = pd.DataFrame({"first": list("aaabbbb"), "second": list("xxyxxzz")})
    model = ID3Classifier().fit(X, [0, 0, 1, 2, 2, 2, 2])
    row = pd.DataFrame({"first": ["a"], "second": ["z"]})
    assert model.predict_proba(row)[0] == pytest.approx([2 / 3, 1 / 3, 0])


def test_a_tree_may_be_deeper_than_pythons_stack():
    X, y = np.arange(1500.0)[:, None], np.arange(1500) % 2
    model = ID3Classifier().fit(X, y)
    assert model.score(X, y) == 1
    assert str(model).endswith("1500 leaves")
