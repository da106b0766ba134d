import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse
from scipy.special import xlogy
from sklearn.utils.estimator_checks import parametrize_with_checks

from bakeoff import Feature, Task
from bakeoff.contract.space import with_defaults
from bakeoff.plugins.classifiers import genetic_programming
from bakeoff.plugins.classifiers.genetic_programming.estimator import EvolvedTreeClassifier
from bakeoff.plugins.classifiers.genetic_programming.fitness import LEAF
from bakeoff.plugins.classifiers.genetic_programming.variation import Breeder


def evolved(X, y, weights=None, **params):
    params = {"generations": 100, "random_state": 0, **params}
    return EvolvedTreeClassifier(**params).fit(X, y, weights)


def is_a_padded_tree(genes):
    open_branches = 1 + np.cumsum(np.where(genes == LEAF, -1, 1))
    return (open_branches == 0).any() and (genes[np.argmax(open_branches == 0) :] == LEAF).all()


@pytest.fixture
def noisy():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 4))
    return X, np.digitize(X[:, 0] + X[:, 1] + rng.normal(size=600), [-1, 1])


@parametrize_with_checks([EvolvedTreeClassifier(population=50, generations=15)])
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(3))
def test_finds_the_smallest_xor_tree_among_noise_columns(seed):
    X = np.random.default_rng(seed).integers(2, size=(500, 20))
    y = X[:, 3] ^ X[:, 11]
    model = EvolvedTreeClassifier(random_state=seed).fit(X, y)
    assert model.get_n_leaves() == 4
    assert set(model.inputs_.column) == {3, 11}
    assert model.score(X, y) == 1


def test_finds_xor_of_two_thresholds():
    X = np.random.default_rng(0).integers(40, size=(2000, 6))
    y = (X[:, 0] >= 20) ^ (X[:, 4] >= 20)
    model = evolved(X, y)
    assert list(model.thresholds_) == [19.5] * 3
    assert model.score(X, y) == 1


def test_fitness_is_the_leaves_entropy_plus_a_charge_for_each_test(noisy):
    X, y = noisy
    weights = 1 + np.arange(len(y)) % 3
    model = evolved(X, y, weights, max_thresholds=10)
    counts = model.counts_
    entropy = -xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()
    charge = np.log(4 * 10 + 1) * (len(counts) - 1)
    assert model.fitness_[-1] == pytest.approx((entropy + charge) / weights.sum())
    assert (np.diff(model.fitness_) <= 0).all()
    assert counts.sum(axis=1).all()


def test_parsimony_and_max_leaves_give_smaller_trees(noisy):
    sizes = [evolved(*noisy, parsimony=each).get_n_leaves() for each in (0.2, 1, 5, 1000)]
    assert sizes[0] > sizes[1] > sizes[2] > sizes[3] == 1
    assert evolved(*noisy, parsimony=0, max_leaves=3).get_n_leaves() == 3


@pytest.mark.parametrize("crossover", [0, 1])
def test_mutation_and_crossover_each_improve_on_the_first_generation(noisy, crossover):
    fitness = evolved(*noisy, crossover=crossover).fitness_
    assert fitness[-1] < fitness[0] - 0.03


@pytest.mark.parametrize("width", [3, 5, 31])
def test_every_offspring_is_a_whole_tree_within_the_limit(width):
    breeder = Breeder(np.arange(40) // 8, np.ones(40), np.random.default_rng(0))
    trees = breeder.first_generation(60, width)
    for _ in range(30):
        crossed = breeder.cross(trees, trees[::-1])
        trees = breeder.mutate(crossed)
        assert trees.shape == (60, width)
        assert trees.max() < 40
        assert all(map(is_a_padded_tree, [*crossed, *trees]))


def test_the_seed_decides_the_tree(noisy):
    first, again, other = (str(evolved(*noisy, random_state=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_finds_the_few_telling_terms_of_a_large_vocabulary():
    rng = np.random.default_rng(0)
    terms = sparse.random_array((2000, 8000), density=0.003, rng=rng).tolil()
    telling = [17, 4000, 7999]
    terms[:, telling] = rng.uniform(0.2, 1, (2000, 3)) * (rng.random((2000, 3)) < 0.05)
    age = rng.integers(1, 10, size=2000)
    y = (terms[:, telling].sum(axis=1) > 0) | (age == 9)
    X = sparse.hstack([terms, age[:, None]], format="csr")
    model = evolved(X[:1500], y[:1500])
    assert set(model.inputs_.column) == {*telling, 8000}
    assert model.score(X[1500:], y[1500:]) > 0.99


def test_learns_many_classes():
    X = np.random.default_rng(0).integers([5, 4, 9], size=(1000, 3))
    y = 4 * X[:, 0] + X[:, 1]
    assert evolved(X, y, generations=200).score(X, y) == 1


def test_follows_weights_that_are_all_different():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, 2))
    heavy = np.arange(1000) < 200
    y = np.where(heavy, X[:, 0], X[:, 1])
    model = evolved(X, y, np.where(heavy, 50, 1) * rng.uniform(1, 2, 1000), max_leaves=2)
    assert list(model.inputs_.column) == [0]


@pytest.fixture(scope="module")
def parcels():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "code": [f"p{row}" for row in range(2000)],
            "route": rng.choice(["air", "road", "sea"], 2000),
            "kilos": rng.choice([1, 2, 3, 4, np.nan], 2000),
        }
    )
    y = np.where(X["kilos"].isna() | ((X["route"] == "sea") & (X["kilos"] > 3)), "late", "on time")
    return X, y, evolved(X, y)


def test_prints_a_tree_of_categories_numbers_and_blanks(parcels):
    X, y, model = parcels
    assert model.score(X, y) == 1
    assert len(str(model).splitlines()) == 6
    for part in ("kilos is blank: late", "route = sea", "route != sea: on time", "kilos > 3.5"):
        assert part in str(model)


def test_an_unseen_level_is_none_of_the_known_ones(parcels):
    new = pd.DataFrame({"code": "new", "route": ["rail", None, "sea"], "kilos": 4})
    assert list(parcels[2].predict(new)) == ["on time", "on time", "late"]


def test_round_trips_through_skops(parcels):
    X, _, model = parcels
    saved = skops.io.dumps(model)
    trusted = skops.io.get_untrusted_types(data=saved)
    assert all(name.startswith("bakeoff.plugins.") for name in trusted)
    loaded = skops.io.loads(saved, trusted=trusted)
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_constant_columns_give_a_single_leaf():
    model = evolved(np.ones((4, 2)), list("abbb"))
    assert str(model) == "all rows: b (3 of 4)"
    assert model.predict_proba([[0, 0]])[0] == pytest.approx([0.25, 0.75])


def test_the_family_has_the_estimators_defaults_and_stops_on_time(noisy):
    class Clock:
        looks = 0

        def used(self):
            self.looks += 1
            return self.looks / 4

    (family,) = genetic_programming.bakeoff_classifiers()
    task = Task(600, 3, tuple(map(Feature, "abcd")), seed=5)
    model = family.build(with_defaults(family.space), task)
    for name in [*family.space, "random_state"]:
        assert getattr(model, name) == getattr(EvolvedTreeClassifier(random_state=5), name)
    family.fit(model, *noisy, None, Clock())
    assert len(model.fitness_) == 4
