import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression

from bakeoff import Classifier, Preprocessor, Variant
from bakeoff.contract.registry import Origin, installed
from samples import churn, quick

FITS = []


class Spy(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        FITS.append(X.copy())
        return self

    def transform(self, X):
        return X


class Vandal(LogisticRegression):
    def fit(self, X, y):
        super().fit(X, y)
        X[:], y[:] = 0, 0
        return self


@pytest.fixture
def install(monkeypatch):
    def add(step):
        monkeypatch.setitem(installed().preprocessors, step.name, step)
        origin = Origin("spies", "1", __name__)
        monkeypatch.setitem(installed().origins, ("preprocessor", step.name), origin)

    FITS.clear()
    return add


def test_a_step_is_fitted_once_a_fold_on_its_training_rows(install):
    install(Preprocessor("spy", lambda params, task: Spy(), takes=("number",), use="named"))
    chain = ["spy+impute+standardize+one_hot"]
    families = [Variant(name, preprocessors=chain) for name in ("logistic", "lda")]
    assert quick(churn(300), classifiers=families, trials=8, folds=3).summary["trials"] == 8
    assert [len(X) for X in FITS] == [200, 200, 200]


def test_an_installed_preprocessor_takes_part_unasked_on_a_finite_matrix(install):
    install(Preprocessor("spy", lambda params, task: Spy()))
    table = churn()
    table.loc[::7, "tenure"] = None
    assert quick(table, trials=3).trials["preprocessors"].str.endswith("+spy").any()
    assert np.isfinite(FITS[0]).all() and FITS[0].shape[1] == 6


def test_a_broken_optional_preprocessor_costs_no_family_its_place(install):
    install(Preprocessor("broken", lambda params, task: 1 / 0))
    study = quick(trials=25)
    assert all("in the preprocessor broken" in each["reason"] for each in study.failures)
    assert study.failures and study.leaderboard["trials"].sum() >= 20


def test_a_plugin_that_overwrites_its_input_spoils_no_other_trial():
    vandal = Classifier(
        "vandal", lambda params, task: Vandal(), preprocessors="impute+standardize+one_hot"
    )
    alone = quick(classifiers=["lda"], trials=1).leaderboard.set_index("classifier")["score"]
    beside = quick(classifiers=[vandal, "lda"], trials=2).leaderboard.set_index("classifier")[
        "score"
    ]
    assert beside["lda"] == alone["lda"]
