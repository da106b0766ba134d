"""What OneR and the three trees have in common."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff import Feature, InputError, Task
from bakeoff.contract.registry import installed
from bakeoff.contract.space import with_defaults
from bakeoff.model.serial import Unpacker, pack
from bakeoff.plugins.classifiers.c45.estimator import C45Classifier
from bakeoff.plugins.classifiers.c50.estimator import C50Classifier
from bakeoff.plugins.classifiers.id3.estimator import ID3Classifier
from bakeoff.plugins.classifiers.oner.estimator import OneRClassifier
from textbook import NUMERIC_WEATHER, PLAY, WEATHER

PLAIN = [OneRClassifier(), ID3Classifier(), C45Classifier(), C50Classifier()]
ALL = [*PLAIN, C50Classifier(trials=4), C50Classifier(rules=True, winnow=True, trials=3)]


def messy(rows, seed=0, classes=4, blanks=0.15):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    X = pd.DataFrame(
        {
            "size": (y + rng.normal(size=rows)).round(1),
            "colour": [f"c{code}" for code in y + rng.integers(3, size=rows)],
            "town": pd.Categorical(rng.integers(max(rows // 5, 1), size=rows)),
            "flag": pd.array(rng.random(rows) < 0.5, dtype="boolean"),
            "count": pd.array(rng.integers(5, size=rows), dtype="Int64"),
            "constant": 1.0,
            "empty": None,
        }
    )
    return X.mask(rng.random(X.shape) < blanks), y


def expected_failures(estimator):
    reason = "winnowing halves the rows, so a repeated row differs from a heavier one"
    winnows = getattr(estimator, "winnow", False)
    return {"check_sample_weight_equivalence_on_dense_data": reason} if winnows else {}


@parametrize_with_checks(
    [*ALL, C50Classifier(rules=True)], expected_failed_checks=expected_failures
)
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ALL, ids=repr)
def test_a_saved_model_answers_alike_for_a_row_alone(estimator):
    model, (new, _) = clone(estimator).fit(*messy(400)), messy(12, seed=1, classes=6)
    loaded = Unpacker().unpack(pack(model)[1])
    alone = np.vstack([loaded.predict_proba(new[row : row + 1]) for row in range(len(new))])
    assert alone == pytest.approx(model.predict_proba(new), abs=1e-12)
    assert str(loaded) == str(model)


@given(
    estimator=st.sampled_from(ALL),
    rows=st.integers(1, 150),
    classes=st.integers(1, 9),
    blanks=st.sampled_from([0, 0.3, 0.9]),
    spread=st.sampled_from([0, 4]),
)
def test_any_table_gives_probabilities(estimator, rows, classes, blanks, spread):
    X, y = messy(rows, rows, classes, blanks)
    weights = np.random.default_rng(rows).lognormal(0, spread, rows)
    shares = clone(estimator).fit(X, y, weights).predict_proba(messy(50, 1, 12, blanks)[0])
    assert shares.min() >= 0
    assert shares.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("estimator", PLAIN, ids=repr)
def test_learns_a_hundred_classes_from_thousands_of_levels(estimator):
    X = np.random.default_rng(0).integers(3000, size=(30_000, 1))
    assert clone(estimator).set_params(categorical=[0]).fit(X, X[:, 0] % 100).score(
        X, X[:, 0] % 100
    ) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("estimator", PLAIN, ids=repr)
def test_weights_that_sum_to_one_count_as_whole_rows(estimator):
    light = clone(estimator).fit(NUMERIC_WEATHER, PLAY, np.full(14, 1 / 14))
    assert str(light) == str(clone(estimator).fit(NUMERIC_WEATHER, PLAY))


@pytest.mark.parametrize("name", ["oner", "id3", "c45", "c50"])
def test_a_family_prints_the_tasks_names_and_has_the_estimators_defaults(name):
    family = installed().find("classifier", name)
    columns = (Feature("age"), Feature("plan", "category", ("basic", "unused", "gold")))
    model = family.build(with_defaults(family.space), Task(20, 2, columns))
    defaults = type(model)().get_params()
    assert all(defaults[key] == value for key, value in with_defaults(family.space).items())
    model.fit(np.array([[30.0, 0], [30.0, 2]] * 10), [0, 1] * 10)
    lines = model.describe(class_names=["stays", "leaves"]).splitlines()
    assert any("gold" in line and "leaves" in line for line in lines)
    assert "plan" in lines[0]


def test_categories_are_matched_by_value_whatever_their_dtype():
    model = C45Classifier().fit(WEATHER.astype("category"), PLAY)
    reordered = pd.Categorical(WEATHER["outlook"], ["sunny", "rainy", "overcast", "foggy"])
    for X in (WEATHER, WEATHER.astype(object), WEATHER.assign(outlook=reordered)):
        assert model.predict(X).tolist() == PLAY.tolist()


def test_the_callers_table_is_left_alone():
    X, (frame, y) = np.array([[10.0], [30.0]] * 5), messy(50)
    before = frame.copy()
    C45Classifier(categorical=[0]).fit(X, [0, 1] * 5).predict(X)
    C45Classifier().fit(frame, y).predict(frame)
    assert X[:2].tolist() == [[10], [30]]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({"categorical": [4]}, WEATHER, "positions from 0 to 3"),
        ({"categorical": ["outlook"]}, WEATHER, "positions from 0 to 3"),
        ({"feature_names": ["one"]}, WEATHER, "1 feature_names for 4 columns"),
        ({}, WEATHER.assign(day=pd.Timestamp("2020-01-01")), "'day' holds dates"),
    ],
)
def test_bad_columns_are_named(params, X, message):
    with pytest.raises(InputError, match=message):
        C45Classifier(**params).fit(X, PLAY)
