import numpy as np
import pandas as pd
import pytest

from bakeoff.plugins.classifiers.oner.estimator import OneRClassifier
from textbook import NUMERIC_WEATHER, PLAY, WEATHER


@pytest.mark.parametrize("weather", [WEATHER, NUMERIC_WEATHER])
def test_the_weather_rule_is_on_outlook(weather):
    assert str(OneRClassifier().fit(weather, PLAY)).splitlines() == [
        "outlook:",
        "    overcast -> yes (4 of 4)",
        "    rainy -> yes (3 of 5)",
        "    sunny -> no (3 of 5)",
        "",
        "10 of 14 training rows right",
    ]


def test_buckets_of_three_cut_temperature_where_the_textbook_does():
    model = OneRClassifier(min_bucket=3).fit(NUMERIC_WEATHER[["temperature"]], PLAY)
    assert model.thresholds_.tolist() == [77.5]
    assert model.predict(pd.DataFrame({"temperature": [77.5, 78]})).tolist() == ["yes", "no"]


def test_buckets_of_three_prefer_the_textbooks_humidity_rule():
    model = OneRClassifier(min_bucket=3).fit(NUMERIC_WEATHER, PLAY)
    assert (model.column_, model.thresholds_.tolist()) == (2, [82.5, 95.5])
    assert model.score(NUMERIC_WEATHER, PLAY) == pytest.approx(11 / 14)


def test_the_minimum_bucket_keeps_a_row_number_from_winning():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    X = np.column_stack([np.arange(400), y ^ (rng.random(400) < 0.2)])
    assert OneRClassifier().fit(X, y).column_ == 1
    assert OneRClassifier(min_bucket=1).fit(X, y).column_ == 0


def test_a_blank_is_a_value_of_its_own():
    X = np.array([[1.0]] * 8 + [[np.nan]] * 3)
    model = OneRClassifier().fit(X, ["a"] * 8 + ["b"] * 3)
    assert model.predict([[np.nan], [5]]).tolist() == ["b", "a"]
    assert "(blank) -> b (3 of 3)" in str(model)


def test_an_unseen_level_gets_the_commonest_class():
    model = OneRClassifier().fit(WEATHER, PLAY)
    assert model.predict(WEATHER[:1].assign(outlook="foggy")).tolist() == ["yes"]
