import numpy as np
import pytest

from bakeoff import Feature
from bakeoff.plugins.preprocessors.dates.parts import DateParts


def seconds(*columns):
    stamps = np.array(columns, "datetime64[s]").T
    return np.where(np.isnat(stamps), np.nan, stamps.astype(float))


def named_parts(X):
    parts = DateParts()
    values = parts.fit_transform(X)
    np.testing.assert_array_equal(values, parts.transform(X))
    features = parts.describe([Feature(name, "date") for name in "ab"[: X.shape[1]]])
    return {feature.name: column for feature, column in zip(features, values.T, strict=True)}


def test_calendar_fields_are_right_before_and_after_1970_and_blank_for_a_blank():
    parts = named_parts(seconds(["2024-02-29T18:30", "1969-07-20T20:00", "NaT"]))
    fields = ("year", "month", "day of month", "weekday", "hour")
    leap_day, landing, blank = np.array([parts[f"a ({field})"] for field in fields]).T
    assert list(leap_day) == [2024, 2, 29, 3, 18.5]
    assert list(landing) == [1969, 7, 20, 6, 20]
    assert np.isnan(blank).all()


def test_what_is_constant_in_training_is_dropped():
    parts = named_parts(seconds(["2024-01-01", "2024-03-05", "NaT"]))
    assert "a (month)" in parts
    assert not [name for name in parts if "hour" in name or "year" in name]


def test_two_dates_give_the_days_between_them():
    parts = named_parts(seconds(["2024-01-01", "2024-03-01"], ["2024-01-11", "2024-02-28"]))
    assert list(parts["days from a to b"]) == [10, -2]


def test_a_single_date_that_is_sometimes_blank_keeps_its_blanks():
    parts = named_parts(seconds(["2024-01-01", "2024-03-01"], ["2024-01-11", "NaT"]))
    assert [name for name in parts if name.startswith("b")] == ["b (days since 1970)"]


@pytest.mark.parametrize("date", ["NaT", "2024-01-01"])
def test_a_constant_column_still_gives_a_matrix(date):
    parts = DateParts().fit(seconds([date, date]))
    assert parts.transform(np.array([[np.inf], [0.0]])).shape == (2, 1)
    assert parts.transform(np.empty((0, 1))).shape == (0, 1)
