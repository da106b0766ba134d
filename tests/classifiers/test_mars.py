import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.special import expit
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff import Feature, InputError, Task
from bakeoff.contract.space import with_defaults
from bakeoff.plugins.classifiers import mars
from bakeoff.plugins.classifiers.mars.estimator import MARSClassifier
from bakeoff.plugins.classifiers.mars.forward import Limits, Training, forward_pass
from bakeoff.plugins.classifiers.mars.knots import Spans, sort_inputs
from bakeoff.plugins.classifiers.mars.least_squares import LeastSquares, gcv
from bakeoff.plugins.classifiers.mars.terms import ABOVE, BELOW, Factor, unpack


def hinge(x):
    return np.maximum(x, 0)


def rss_of(columns, responses):
    basis = np.column_stack(columns)
    return np.square(responses.T - basis @ np.linalg.lstsq(basis, responses.T)[0]).sum()


def training_on(X, weights):
    return Training(sort_inputs(X.T), np.arange(X.shape[1]), X.shape[1], weights)


@parametrize_with_checks([MARSClassifier(), MARSClassifier(2, multinomial=True)])
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)


def test_recovers_known_knots_from_labels():
    rng = np.random.default_rng(0)
    X = rng.random((20_000, 5))
    chance = 0.02 + 1.2 * hinge(X[:, 0] - 0.6) + 1.5 * hinge(0.3 - X[:, 1])
    factors = MARSClassifier().fit(X, rng.random(len(X)) < chance).factors_
    assert set(factors["input"]) == {0, 1}
    assert factors["knot"] == pytest.approx(np.array([0.6, 0.3])[factors["input"]], abs=0.03)


def test_recovers_the_exact_knots_of_a_noiseless_product():
    X = np.mgrid[0:21, 0:21].reshape(2, -1).T.astype(float)
    response = hinge(X[:, 0] - 12) * (30 + hinge(7 - X[:, 1]))
    limits = Limits(2, 21, 1e-6, 3, Spans(1, 1), None)
    terms, fit = forward_pass(training_on(X, np.ones(len(X))), response[None], limits, bool)
    kept = next(kept for kept, rss in fit.eliminate() if rss < 1e-9)
    first, second = Factor(0, ABOVE, 12), Factor(1, BELOW, 7)
    assert [terms[at] for at in kept] == [(), (first,), (first, second)]


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_fast_updates_choose_as_well_as_refitting_at_every_knot(degree):
    rng = np.random.default_rng(degree)
    X = np.column_stack([rng.normal(size=(50, 2)).round(1), rng.integers(2, size=50)])
    weights = rng.integers(1, 4, size=50).astype(float)
    responses = np.array([np.abs(X[:, 0]) * X[:, 2], np.sin(2 * X[:, 1]) * X[:, 0]])
    training, weighted = training_on(X, weights), responses * np.sqrt(weights)

    def grown(steps):
        limits = Limits(degree, 2 * steps + 1, 0, 2, Spans(1, 1), None)
        return forward_pass(training, responses, limits, bool)

    def candidates(parent):
        counts = np.where(training.weighted(parent) != 0, weights, 0).astype(int)
        end = 3 if parent else 1
        for at in {0, 1, 2} - {factor.input for factor in parent}:
            for knot in {X[:, at].min(), *np.sort(X[:, at].repeat(counts))[end:-end]}:
                sides = (ABOVE, BELOW)
                yield [training.weighted((*parent, Factor(at, side, knot))) for side in sides]

    for steps in (0, 1, 2, 11):
        terms, _ = grown(steps)
        basis = [training.weighted(term) for term in terms]
        pairs = (pair for term in terms if len(term) < degree for pair in candidates(term))
        best = min(rss_of(basis + pair, weighted) for pair in pairs)
        assert grown(steps + 1)[1].rss == pytest.approx(best, rel=1e-6)


def test_pruning_drops_the_term_that_refitting_would():
    rng = np.random.default_rng(0)
    columns = [np.ones(40), *(rng.normal(size=(7, 40)) + rng.normal(size=40))]
    responses = rng.normal(size=(2, 40))
    fit = LeastSquares(responses, 8)
    assert all(fit.add(column) for column in columns)
    assert not fit.add(columns[1] - columns[2])
    models = fit.eliminate()
    for (_, rss), (larger, _) in zip(models, models[1:], strict=False):
        rests = ([columns[at] for at in larger if at != gone] for gone in larger[1:])
        assert rss == pytest.approx(min(rss_of(rest, responses) for rest in rests))


def test_gcv_charges_for_each_term_and_each_knot():
    assert gcv(50, terms=5, rows=100, penalty=2) == pytest.approx(0.5 / (1 - 9 / 100) ** 2)
    assert gcv(50, terms=5, rows=9, penalty=2) == np.inf


def test_spans_follow_friedmans_formulas():
    ranks = Spans(None, None).ranks(1000, inputs=10, interaction=False)
    assert set(np.diff(ranks)) == {7}
    assert 10 < ranks[0] <= 17
    assert 983 < ranks[-1] <= 990


def test_only_a_higher_degree_learns_an_interaction():
    X = np.random.default_rng(0).uniform(-1, 1, (3000, 4))
    y = (X[:, 0] - 0.2) * (X[:, 1] + 0.2) > 0
    additive, products = (MARSClassifier(degree).fit(X[:2000], y[:2000]) for degree in (1, 2))
    assert {len(term) for term in unpack(additive.factors_)} == {1}
    assert additive.score(X[2000:], y[2000:]) < 0.8 < 0.95 < products.score(X[2000:], y[2000:])


def test_probabilities_are_logistic():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (10_000, 1))
    chance = expit(3 * X[:, 0])
    model = MARSClassifier().fit(X, rng.random(len(X)) < chance)
    assert np.abs(model.predict_proba(X)[:, 1] - chance).mean() < 0.015


@pytest.mark.parametrize("multinomial", [False, True])
def test_learns_many_classes_one_of_them_from_a_single_row(multinomial):
    y = np.append(np.arange(1200) % 20, 20)
    X = np.column_stack([y, np.random.default_rng(0).random(len(y))])
    model = MARSClassifier(multinomial=multinomial, categorical=[0]).fit(X, y)
    assert model.score(X, y) > 0.99


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "id": [f"c{row}" for row in range(3000)],
            "plan": rng.choice(["basic", "plus", "pro"], 3000),
            "age": np.where(rng.random(3000) < 0.2, np.nan, rng.uniform(20, 70, 3000)),
            "empty": np.nan,
        }
    )
    y = np.where((X["plan"] == "pro") | X["age"].isna() | (X["age"] > 60), "leaves", "stays")
    return X, y, MARSClassifier(2).fit(X, y)


def test_learns_from_categories_and_blanks_and_prints_them(customers):
    X, y, model = customers
    assert model.score(X, y) > 0.99
    for part in ("stays", "(intercept)", "[plan = pro]", "[age is blank]", "h(age - "):
        assert part in str(model)


def test_predicts_for_unseen_levels(customers):
    new = pd.DataFrame({"id": "new", "plan": ["gold", None], "age": [30, 68], "empty": 1.0})
    assert list(customers[2].predict(new)) == ["stays", "leaves"]


def test_round_trips_through_skops(customers):
    X, _, model = customers
    saved = skops.io.dumps(model)
    trusted = skops.io.get_untrusted_types(data=saved)
    assert all(name.startswith("bakeoff.plugins.") for name in trusted)
    loaded = skops.io.loads(saved, trusted=trusted)
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert str(loaded) == str(model)


def test_units_of_columns_and_weights_do_not_matter():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    y = np.abs(X[:, 0]) + X[:, 1] > rng.normal(size=400)
    moved = X * [1e-9, 1e5] + [0, 1.7e9]
    other = MARSClassifier(2).fit(moved, y, np.full(400, 1 / 400)).predict_proba(moved)
    assert other == pytest.approx(MARSClassifier(2).fit(X, y).predict_proba(X), abs=1e-5)


def test_constant_columns_give_the_class_shares():
    model = MARSClassifier().fit(np.ones((10, 2)), list("aaaaabbbcc"))
    assert model.predict_proba([[1, 2]])[0] == pytest.approx([0.5, 0.3, 0.2])


def test_names_a_column_too_large_to_square():
    with pytest.raises(InputError, match="'x1' holds numbers beyond"):
        MARSClassifier().fit([[0, 0], [1, 1e300]], [0, 1])


def test_the_family_has_the_estimators_defaults_and_stops_on_time():
    class Late:
        def used(self):
            return 1.0

    (family,) = mars.bakeoff_classifiers()
    model = family.build(with_defaults(family.space), Task(500, 2, (Feature("a"), Feature("b"))))
    for name in family.space:
        assert getattr(model, name) == getattr(MARSClassifier(), name)
    X = np.random.default_rng(0).normal(size=(500, 2))
    family.fit(model, X, np.hypot(*X.T) > 1, None, Late())
    assert len(set(model.factors_["knot"])) == 1
