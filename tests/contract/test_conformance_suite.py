"""The suite finds each fault, and says what to fix."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.naive_bayes import GaussianNB

from bakeoff import Choice, Classifier, Float, Loader, Preprocessor, RawTable, Start
from bakeoff.testing import ConformanceError, check_classifier, check_loader, check_preprocessor


class Reversed(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, ::-1]


class OnlyBinary(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X)[:, :2]


class Unnormalised(GaussianNB):
    def predict_proba(self, X):
        return 2 * super().predict_proba(X)


class Unseeded(GaussianNB):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X + np.random.default_rng().normal(0, 0.1, X.shape), y, sample_weight)


class Batchwise(GaussianNB):
    def predict_proba(self, X):
        return super().predict_proba(X - X.mean(axis=0))


class Unweighted(GaussianNB):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y)


class Centring(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        return self

    def transform(self, X):
        return X - X.mean(axis=0)


class Logarithm(Centring):
    def transform(self, X):
        return np.log(X)


def family(estimator=GaussianNB, **fields):
    return Classifier(
        "trial", lambda params, task: estimator(**params), trusted=[__name__], **fields
    )


def plain_fit(estimator, X, y, weights, watch):
    estimator.fit(X, y, weights)


def timely_fit(estimator, X, y, weights, watch):
    estimator.fit(X, y, weights)
    watch.used()


def test_a_sound_family_passes():
    assert "follows row weights" in check_classifier(family(fit=timely_fit))


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (family(Reversed), "learns with two classes: no"),
        (family(OnlyBinary), "learns with many classes: no"),
        (family(preprocessors=""), "learns with blanks: no"),
        (family(sparse=True), "learns with text: no"),
        (family(Unnormalised), "valid probabilities: no"),
        (family(Unseeded), "same seed: no"),
        (family(Batchwise), "alone as in a batch: no"),
        (family(Unweighted), "row weights: no"),
        (family(space={"depth": Float(0, 1, default=1)}), "unexpected keyword argument 'depth'"),
        (family(space={"var_smoothing": Choice([1e-9, -1])}), "with {'var_smoothing': -1}"),
        (family(space={"var_smoothing": (0, 1)}), "well-formed space: no"),
        (family(starts=[Start({"priors": "x"}, rows=(10_000, 10**9))]), "with {'priors': 'x'}"),
        (family(save=pickle.dumps, load=pickle.loads), "writes a pickle"),
        (family(save=lambda _: b"", load=lambda _: GaussianNB()), "saving and loading: no"),
        (family(fit=plain_fit), "never calls `watch.used"),
        (family(fit=timely_fit, stops_early=True), "never calls `watch.report"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_family_is_told_what_to_fix(faulty, message):
    with pytest.raises(ConformanceError, match=f"(?s){message}.*Fix: "):
        check_classifier(faulty)


def test_a_family_may_skip_what_it_cannot_do():
    binary = family(OnlyBinary, skip=lambda task: "binary only" if task.classes > 2 else None)
    assert "learns with many classes" not in check_classifier(binary)


@pytest.mark.parametrize(
    ("transformer", "message"), [(Centring, "alone as in a batch: no"), (Logarithm, "gives NaN")]
)
def test_a_faulty_preprocessor_is_told_what_to_fix(transformer, message):
    step = Preprocessor("trial", lambda params, task: transformer(), trusted=[__name__])
    with pytest.raises(ConformanceError, match=message):
        check_preprocessor(step)


FRAME = pd.DataFrame({"x": [1, 2]})
LOADER = Loader("trial", lambda source: source == "mine", lambda source: RawTable(FRAME))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"accepts": lambda source: source.endswith("ne")}, "declines what is not its own: no"),
        ({"options": ["sheet"]}, "takes the options that it names: no"),
        ({"load": lambda source: RawTable(FRAME, target="y")}, "no column 'y'"),
        ({"batches": lambda source: iter([RawTable(FRAME[:1])])}, "batches differ"),
    ],
)
def test_a_faulty_loader_is_told_what_to_fix(fields, message):
    assert "reads mine" in check_loader(LOADER, "mine")
    with pytest.raises(ConformanceError, match=message):
        check_loader(replace(LOADER, **fields), "mine")


@pytest.mark.parametrize("field", [{"use": "optinal"}, {"takes": ["numbers"]}])
def test_a_preprocessor_that_could_never_run_is_refused(field):
    with pytest.raises(ValueError, match="is none of"):
        Preprocessor("mine", lambda params, task: None, **field)
