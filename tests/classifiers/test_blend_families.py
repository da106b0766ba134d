"""The families that `tune` starts with."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, make_moons
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff.model.archive import pack, unpack
from bakeoff.plugins.classifiers.kernel_ridge.estimator import KernelRidgeClassifier
from bakeoff.plugins.classifiers.mlp.estimator import MLP
from bakeoff.plugins.classifiers.mlp.network import Network, count_weights
from bakeoff.plugins.classifiers.qda.estimator import RegularizedDiscriminant
from families import OutOfTime, family, fitted, reloaded, watching

X, Y = make_moons(600, noise=0.25, random_state=0)


@parametrize_with_checks(
    [
        RegularizedDiscriminant(),
        KernelRidgeClassifier(),
        MLP(width=16, epochs=20),
        MLP(width=16, epochs=10, learning_rate=0.02, optimiser="soap"),
    ],
    expected_failed_checks=lambda estimator: (
        {"check_sample_weight_equivalence_on_dense_data": "rounding turns the axes"}
        if getattr(estimator, "optimiser", None) == "soap"
        else {}
    ),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_unregularised_qda_is_scikit_learns():
    flowers, species = load_iris(return_X_y=True)
    ours = RegularizedDiscriminant(shrinkage=0).fit(flowers, species).predict_proba(flowers)
    theirs = QuadraticDiscriminantAnalysis().fit(flowers, species).predict_proba(flowers)
    np.testing.assert_allclose(ours, theirs, atol=0.01)


def test_kernel_ridge_is_scikit_learns_on_centred_indicators():
    signs, gamma = 2.0 * Y - 1, 1 / (2 * X.var(axis=0).sum())
    theirs = KernelRidge(kernel="rbf", gamma=gamma).fit(X, signs - signs.mean()).predict(X)
    ours = KernelRidgeClassifier().fit(X, Y).decision_function(X)
    np.testing.assert_allclose(ours, theirs + signs.mean(), atol=1e-3)


def test_kernel_ridge_in_cells_agrees_with_the_exact_solution():
    exact = KernelRidgeClassifier(gamma=5).fit(X, Y)
    cut = KernelRidgeClassifier(gamma=5, cell_rows=150, random_state=0).fit(X, Y)
    assert len(cut.cells_) > 4 and (cut.predict(X) == exact.predict(X)).mean() > 0.97


def test_adaptation_learns_to_ignore_noise_columns():
    noisy = np.hstack([X / X.std(axis=0), np.random.default_rng(0).normal(size=(600, 15))])

    def accuracy(adaptations):
        model = KernelRidgeClassifier("laplace", alpha=0.1, adaptations=adaptations)
        return model.fit(noisy[:400], Y[:400]).score(noisy[400:], Y[400:])

    assert accuracy(3) > accuracy(0)


def test_the_networks_gradient_matches_finite_differences():
    sizes, random = [2, 5, 4, 2], np.random.default_rng(0)
    network, gradient = (Network(sizes, np.empty(count_weights(sizes))) for _ in range(2))
    network.initialise(random, np.ones(2))
    network.scale[:] = 0.7, 1.4

    def loss(flat):
        return -np.log(Network(sizes, flat).forward(X)[-1][np.arange(600), Y]).sum()

    values = network.forward(X)
    network.backward(values, values[-1] - np.eye(2)[Y], 1.0, gradient)
    steps = 1e-7 * np.eye(len(network.flat))
    numeric = [(loss(network.flat + h) - loss(network.flat - h)) / 2e-7 for h in steps]
    np.testing.assert_allclose(gradient.flat, numeric, atol=1e-4)


def test_soap_learns_what_correlated_columns_hide_from_adamw():
    random = np.random.default_rng(0)
    signal = random.normal(size=(1600, 8))
    mixed = random.normal(size=(1600, 1)) + 0.02 * signal
    labels = signal[:, 0] - signal[:, 1] > 0

    def accuracy(optimiser):
        model = MLP(1, 32, 10, 0.02, optimiser=optimiser, random_state=0)
        return model.fit(mixed[:1200], labels[:1200]).score(mixed[1200:], labels[1200:])

    assert accuracy("soap") > accuracy("adamw") + 0.1


@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "mlp", "quick_boost"])
def test_an_iterative_fit_ends_as_its_best_round(name):
    watch = watching(X[400:], Y[400:])
    model = fitted(name, X[:400], Y[:400], watch=watch)
    assert 1 < watch.rounds < 200
    np.testing.assert_allclose(model.predict_proba(X[400:]), watch.best, atol=1e-4)
    assert model.score(X[400:], Y[400:]) > 0.88


@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "mlp", "random_forest", "quick_boost"])
def test_a_fit_with_no_time_left_still_gives_a_model(name):
    hurried, whole = fitted(name, X, Y, watch=OutOfTime()), fitted(name, X, Y)
    np.testing.assert_allclose(hurried.predict_proba(X).sum(axis=1), 1, atol=1e-6)
    assert not np.allclose(hurried.predict_proba(X), whole.predict_proba(X), atol=0.01)


def test_lightgbm_uses_no_more_bins_than_it_is_given():
    model = reloaded("lightgbm", fitted("lightgbm", X[:, :1], Y, {"max_bin": 5}))
    assert len(np.unique(model.predict_proba(X[:, :1])[:, 1])) <= 5


@pytest.mark.parametrize("name", ["random_forest", "extra_trees"])
def test_a_flat_forest_answers_as_scikit_learns_does_even_at_thresholds(name):
    forest = fitted(name, X, Y, {"min_samples_leaf": 3})
    thresholds = forest.estimators_[0].tree_.threshold
    probes = np.vstack([X, np.column_stack([thresholds, thresholds])])
    flat = reloaded(name, forest).predict_proba(probes)
    np.testing.assert_allclose(flat, forest.predict_proba(probes), atol=1e-6)


def test_a_forest_with_a_stray_index_is_refused():
    settings, arrays = unpack(family("random_forest").save(fitted("random_forest", X, Y)))
    arrays["to_right"] = arrays["to_right"].astype(np.int32)
    arrays["to_right"][0] = 10**6
    with pytest.raises(ValueError, match="out of range"):
        family("random_forest").load(pack(settings, arrays))
