"""No row informs the prediction that it is scored by: through a group, the future or `test`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import bakeoff
from customers import customers, tune


def patients(name):
    """Five near-copies of each patient's row, under a label that is a coin toss."""
    rng = np.random.default_rng(0)
    patient = rng.permutation(np.repeat(np.arange(150), 5))
    values = rng.normal(size=(150, 6))[patient] + rng.normal(0, 0.05, (750, 6))
    frame = pd.DataFrame(values).add_prefix("x")
    frame[name] = [f"K{number:04}" for number in patient]
    return frame.assign(y=rng.permutation(np.arange(150) % 2)[patient])


@pytest.mark.parametrize(
    "name, group", [("patient", "patient"), ("patient", None), ("unhelpful", None)]
)
def test_noise_with_similar_rows_for_each_patient_scores_at_chance(name, group):
    study = tune(patients(name), ["knn", "extra_trees"], metric="accuracy", group=group)
    assert study.estimate.low < 0.5 and study.estimate.value < 0.6
    assert not study.estimate.beats_baseline
    assert study.estimate.high - study.estimate.low > 0.14, "there are 150 patients, not 750"
    assert group or any(f"grouped by {name!r}" in line for line in study.warnings)


def test_the_same_rows_fool_folds_that_know_no_patient():
    study = tune(patients("patient").drop(columns="patient"), ["extra_trees"], metric="accuracy")
    assert study.estimate.value > 0.9


class Spy(DummyClassifier):
    """Notes the rows that it is shown. Their times are the matrix's first column."""

    def predict_proba(self, X):
        self.shown["predicted"] = X.copy()
        return super().predict_proba(X)


def spying(chain):
    def fit(spy, X, y, weights, watch):
        spy.shown = {"trained": X.copy(), "watched": watch.X}
        spy.fit(X, y)
        shown.append(spy.shown)

    shown = []
    own_format = {"save": lambda spy: b"spy", "load": lambda _: None}
    family = bakeoff.Classifier(
        "spy", lambda *_: Spy(), preprocessors=chain, fit=fit, stops_early=True, **own_format
    )
    return family, shown


@pytest.fixture
def spy(monkeypatch):
    """Installs the spy, since a family that is passed in would be copied, notes and all."""

    def install(chain):
        family, shown = spying(chain)
        monkeypatch.setattr("bakeoff.workers.fitting.classifier_of", lambda job: family)
        return family, shown

    return install


def diary(rows=300):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"when": rng.integers(0, 100, rows) + 0.5})
    return frame.assign(shop=rng.choice(list("abcde"), rows), y=rng.integers(0, 2, rows))


@pytest.mark.parametrize("folds", [1, 4])
def test_neither_training_nor_early_stopping_by_time_looks_back_from_a_later_row(spy, folds):
    family, shown = spy("ordinal")
    tune(diary(), [family], time="when", folds=folds)
    *scored, final = shown
    assert len(scored) == folds
    for fit in scored:
        latest = fit["trained"][:, 0].max()
        assert latest < fit["predicted"][:, 0].min() and latest < fit["watched"][:, 0].min()
    assert final["trained"][:, 0].max() < final["watched"][:, 0].min()


def test_target_encoding_by_time_uses_no_later_label(spy):
    def encoded(frame):
        family, shown = spy("target")
        tune(frame, [family], time="when", folds=1)
        return shown[0]["trained"]

    frame = diary()
    before, after = encoded(frame), encoded(frame.assign(y=frame.y ^ (frame.when > 50)))
    early = before[:, 0] < 50
    assert before[early, 1].any() and np.array_equal(before[early], after[early])
    assert not np.array_equal(before[~early], after[~early])


@pytest.mark.parametrize("family", ["logistic", "xgboost", "mlp"])
def test_a_model_by_time_has_seen_the_latest_rows(family):
    frame = customers(600, shift=-1).assign(week=np.arange(600) // 10)
    frame.loc[540:, ["plan", "y"]] = "annual", "left"
    model = bakeoff.load(tune(frame, [family], time="week", drop="week").name)
    assert model.predict_proba(frame[540:])[:, 0].mean() > 0.7


def test_the_latest_rows_show_drift_that_random_folds_hide():
    frame = pd.concat([customers(800, slope=5), customers(200, 1, slope=-5)], ignore_index=True)
    frame["day"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(1000) // 4, "D")
    study = tune(frame.sample(frac=1, random_state=0), ["cart"], metric="accuracy")
    latest = study.summary["latest"]
    assert latest["score"] < 0.35 and study.estimate.value > 0.7
    assert any(f"{latest['score']:.4f}" in note and "--time day" in note for note in study.warnings)


def test_a_test_table_changes_no_choice():
    options = {"classifiers": ["logistic", "lda"], "trials": 6, "metric": "f1"}
    tests = None, customers(seed=1), customers(seed=1, slope=-3)
    plain, alike, contrary = (tune(customers(), test=test, **options) for test in tests)
    for study in (alike, contrary):
        assert study.estimate == plain.estimate and study.model.decision == plain.model.decision
        assert list(study.trials.params) == list(plain.trials.params)
        assert np.allclose(*(s.model.predict_proba(tests[1]) for s in (study, plain)), rtol=1e-12)
    assert contrary.summary["test"]["scores"]["f1"] < 0.3 < alike.summary["test"]["scores"]["f1"]


def test_rows_and_groups_that_a_test_table_shares_are_counted():
    train = customers().assign(home=np.arange(400) // 4)
    test = pd.concat([train[:8], customers(40, seed=1).assign(home=97 + np.arange(40) // 4)])
    study = tune(train, test=test, group="home")
    assert (study.summary["test"]["shared_rows"], study.summary["test"]["shared_groups"]) == (8, 5)
    assert any("8 rows and 5 groups" in line for line in study.warnings)
