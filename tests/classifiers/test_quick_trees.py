import numpy as np
import pytest
from sklearn.datasets import load_digits, make_moons
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff.plugins.classifiers.quick_trees.estimators import QuickBoost, QuickForest
from bakeoff.plugins.classifiers.quick_trees.growing import Grower
from families import OutOfTime, fitted, reloaded

X, Y = make_moons(600, noise=0.25, random_state=0)
BOTH = pytest.mark.parametrize("name", ["quick_forest", "quick_boost"])


@parametrize_with_checks(
    [QuickForest(n_estimators=10), QuickBoost(n_estimators=30)],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "a repeated row changes the random cuts"
    },
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rows", [1, 2, 7, 300])
def test_a_leaf_sums_the_rows_that_a_plain_walk_brings_to_it(rows):
    random = np.random.default_rng(rows)
    cells = random.integers(-2, 3, (rows, 5)).astype(np.float32)
    values, every = random.normal(size=(6, rows)).astype(np.float32), np.arange(rows)
    grower = Grower(cells, 11, 0.5, random)
    tree = grower.grow(every, every, values, np.ones(rows, "f4"), values, (4, 1.0, 0.5))
    expected = np.zeros((6, len(tree.left)))
    for row in every:
        node = 0
        while tree.left[node]:
            node = tree.left[node] + (cells[row, tree.feature[node]] > tree.threshold[node])
        expected[:, node] += values[:, row]
    np.testing.assert_allclose(tree.sums, expected[:, tree.left == 0], atol=1e-4)


def test_a_forest_grows_until_its_leaves_are_pure_or_small():
    assert (QuickForest(random_state=0).fit(X, Y).predict_proba(X)[np.arange(600), Y] > 0.95).all()
    stumps = QuickForest(min_samples_leaf=301, random_state=0).fit(X, Y)
    np.testing.assert_allclose(stumps.predict_proba(X), 0.5)


def test_a_forest_with_no_time_left_still_gives_a_model():
    hurried, whole = fitted("quick_forest", X, Y, watch=OutOfTime()), fitted("quick_forest", X, Y)
    # On the training rows, one pure tree answers as a hundred do.
    new = X + 0.1
    np.testing.assert_allclose(hurried.predict_proba(new).sum(axis=1), 1, atol=1e-6)
    assert not np.allclose(hurried.predict_proba(new), whole.predict_proba(new), atol=0.01)


@BOTH
def test_it_learns_ten_classes_and_is_saved_as_it_is(name):
    pixels, digits = load_digits(return_X_y=True)
    model = fitted(name, pixels[::2], digits[::2])
    assert model.score(pixels[1::2], digits[1::2]) > 0.93
    np.testing.assert_array_equal(
        reloaded(name, model).predict_proba(pixels), model.predict_proba(pixels)
    )


@BOTH
@pytest.mark.parametrize("scale", [1e-20, 1, 1e29])
def test_it_finds_a_rare_flag_on_any_scale(name, scale):
    labels = (np.arange(400) % 40 == 0).astype(int)
    columns = np.column_stack([1 - labels, np.ones(400), X[:400, 0]]) * scale
    assert fitted(name, columns[:200], labels[:200]).score(columns[200:], labels[200:]) == 1


@BOTH
def test_weights_set_the_shares_of_rows_that_are_alike(name):
    labels = np.arange(200) % 2
    model = fitted(name, np.zeros((200, 2)), labels, weights=1.0 + 2 * labels)
    assert model.predict_proba(np.zeros((1, 2)))[0, 1] == pytest.approx(0.75, abs=0.04)


def test_focus_finds_two_columns_among_hundreds():
    wide = np.hstack([X, np.random.default_rng(0).normal(size=(600, 300))])

    def doubt(focus):
        model = QuickForest(focus=focus, random_state=0).fit(wide[:400], Y[:400])
        return 1 - model.predict_proba(wide[400:])[np.arange(200), Y[400:]].mean()

    assert doubt(0.8) < 0.9 * doubt(0.0)
