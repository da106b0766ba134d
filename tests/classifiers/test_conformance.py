"""Every built-in plugin passes the suite that third parties get."""

import pytest

from bakeoff.contract.registry import installed
from bakeoff.testing import check_classifier, check_loader, check_preprocessor

FAMILIES = """zeror oner naive_bayes id3 c45 c50 cart lda qda logistic knn svm kernel_ridge
random_forest extra_trees quick_forest quick_boost gbm adaboost xgboost lightgbm catboost mars
genetic_programming mlp h2o_deep_learning rnn cnn"""
SHORTER = {
    "catboost": {"iterations": 40},
    "h2o_deep_learning": {"epochs": 2},
    "rnn": {"epochs": 8},
    "cnn": {"epochs": 8},
}


def built_in(wanted):
    return [plugin.name for kind, plugin, origin in installed() if kind == wanted and origin.own]


def test_the_built_in_families_are_the_documented_ones():
    assert sorted(built_in("classifier")) == sorted(FAMILIES.split())


@pytest.mark.parametrize("name", FAMILIES.split())
def test_a_family_conforms(name):
    if reason := installed().classifiers[name].unavailable():
        pytest.skip(reason)
    claims = check_classifier(name, SHORTER.get(name))
    # None may get by with a `skip`.
    for table in ("two classes", "many classes", "categories", "blanks", "text"):
        assert f"learns with {table}" in claims


@pytest.mark.parametrize("name", built_in("preprocessor"))
def test_a_preprocessor_conforms(name):
    check_preprocessor(name)


@pytest.mark.parametrize("name", built_in("loader"))
def test_a_loader_is_declared_well(name):
    check_loader(name)
