import numpy as np
import pytest
from scipy.stats import skew
from sklearn.model_selection import KFold

from bakeoff import Feature, Task
from bakeoff.contract.registry import installed
from bakeoff.contract.space import with_defaults

RANDOM = np.random.default_rng(0)


def step(name, X, kind="number", levels=()):
    plugin, columns = installed().preprocessors[name], [Feature("x", kind, levels)] * X.shape[1]
    task = Task(len(X), 2, tuple(columns), inner_folds=lambda: list(KFold(5).split(X)))
    return plugin.build(with_defaults(plugin.space), task)


def test_blanks_take_the_training_median_and_raise_a_flag():
    X = np.array([[1, 5, np.nan], [3, 6, np.nan], [np.nan, 7, np.nan], [100, 8, np.nan]])
    filler = step("impute", X).fit(X)
    assert filler.transform(np.full((1, 3), np.nan)).tolist() == [[3, 6.5, 0, 1, 1]]


@pytest.mark.parametrize("name", ["standardize", "squash", "quantile", "whiten", "spline", "ramps"])
def test_output_is_bounded_for_huge_values_and_constant_columns(name):
    X = np.column_stack([RANDOM.lognormal(size=200), np.full(200, 0.1), RANDOM.random(200) < 0.1])
    output = step(name, X).fit(X).transform(np.vstack([X, [[1e30, -1e30, 5]]]))
    assert np.abs(output).max() <= 30


@pytest.mark.parametrize("name", ["squash", "quantile"])
def test_a_long_tail_is_pulled_in_and_the_order_kept(name):
    X = np.sort(RANDOM.lognormal(0, 2, (500, 1)), axis=0)
    output = step(name, X).fit_transform(X)[:, 0]
    assert (np.diff(output) >= 0).all() and skew(output) < skew(X[:, 0]) / 3


def test_splines_sum_to_one_and_can_draw_a_curve():
    X = RANDOM.uniform(-1, 1, (300, 1))
    basis = step("spline", X).fit_transform(X)
    np.testing.assert_allclose(basis.sum(axis=1), 1)
    assert np.linalg.lstsq(basis, X[:, 0] ** 2)[1][0] / 300 < 1e-3


def test_ramps_rise_in_turn_and_a_common_value_takes_only_one_step():
    X = np.append(np.zeros(900), np.arange(1.0, 101))[:, None]
    ramps = step("ramps", X).fit_transform(X)
    assert ramps.shape[1] >= 3 and (np.diff(ramps, axis=0) >= 0).all()
    np.testing.assert_allclose(ramps[-1] - ramps[0], 1)


def test_arithmetic_finds_the_ratio_that_the_label_follows():
    X = RANDOM.lognormal(size=(2000, 6))
    y = (X[:, 1] / X[:, 4] > 1.5).astype(int)
    transformer = step("arithmetic", X).fit(X, y)
    columns = transformer.describe([Feature(name) for name in "abcdef"])
    assert columns[0].name in ("b / e", "e / b")

    odd = transformer.transform(np.array([[0.0] * 6, [1e30] * 6, [np.nan] * 6]))
    assert np.isfinite(odd[:2].astype(np.float32)).all() and np.isnan(odd[2]).all()


def test_one_hot_flags_only_the_levels_of_training():
    X = np.array([[0.0], [1], [np.nan], [1]])
    encoder = step("one_hot", X, "category").fit(X)
    assert encoder.transform(np.array([[2.0], [np.nan], [1]])).tolist() == [
        [0, 0, 0],
        [1, 0, 0],
        [0, 0, 1],
    ]
    names = [f.name for f in encoder.describe([Feature("c", "category", ("a", "b", "z"))])]
    assert names == ["c is blank", "c = a", "c = b"]


def test_target_encoding_never_shows_a_row_its_own_label():
    X, y = np.arange(200.0)[:, None], RANDOM.integers(2, size=200)
    encoder = step("target", X, "category")
    assert not encoder.fit_transform(X, y).any()
    assert (np.sign(encoder.transform(X)[:, 0]) == 2 * y - 1).all()
    assert encoder.transform(np.array([[999.0], [np.nan]])).tolist() == [[0], [0]]


def test_crosses_find_a_pair_that_matters_only_together():
    X = RANDOM.integers(12, size=(6000, 5)).astype(float)
    y = RANDOM.integers(2, size=(12, 12))[X[:, 1].astype(int), X[:, 3].astype(int)]
    crosses = step("crosses", X)
    encoded = crosses.fit_transform(X, y)
    assert sorted(crosses.crosses_[0]) == [1, 3]
    assert np.corrcoef(encoded[:, 0], y)[0, 1] > 0.95
    assert not crosses.transform(np.full((1, 5), np.nan)).any()


def test_crosses_add_nothing_to_noise():
    X = RANDOM.integers(12, size=(20_000, 4)).astype(float)
    assert step("crosses", X).fit_transform(X, RANDOM.integers(2, size=20_000)).shape[1] == 0
