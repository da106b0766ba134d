import time

import numpy as np
from sklearn.dummy import DummyClassifier

from bakeoff import Classifier
from bakeoff.comparison.outer_splits import sampled
from bakeoff.workers.job import Fold
from comparing import compare, no_pictures  # noqa: F401
from customers import customers


def learner(name, power, fewest=0):
    """Real time is too noisy on a busy machine, so a fit moves the clock by what it would cost."""

    def fit(estimator, X, y, weights, watch):
        if len(y) < fewest:
            raise ValueError("too few rows")
        time.perf_counter.ahead += 3 + 100 * (len(y) / 400) ** power
        estimator.fit(X, y)

    return Classifier(name, lambda params, task: DummyClassifier(), fit=fit)


def test_scaling_tells_a_linear_learner_from_a_quadratic_one(monkeypatch):
    def clock(real=time.perf_counter):
        return real() + clock.ahead

    clock.ahead = 0.0
    monkeypatch.setattr(time, "perf_counter", clock)
    families = [learner("linear", 1), learner("quadratic", 2, fewest=30), "logistic"]
    comparison = compare(customers(601), families, scaling=True, progress=False)
    exponents = {row["classifier"]: row["fit_exponent"] for row in comparison.summary["scaling"]}
    assert abs(exponents["linear"] - 1) < 0.1 and abs(exponents["quadratic"] - 2) < 0.1
    curves = comparison.tables["scaling"].groupby("classifier")
    assert curves.size().to_dict() == {"linear": 5, "logistic": 5, "quadratic": 4}
    learning = curves.get_group("logistic")["score"].tolist()
    assert learning[-1] > learning[0]


def test_samples_are_nested_stratified_and_of_training_rows():
    y = (np.arange(500) % 10 == 0).astype(int)
    fold = Fold.of(np.arange(400), np.arange(400, 500))
    small, large = (sampled(fold, y, size, seed=0) for size in (50, 200))
    assert set(small.train) < set(large.train) < set(fold.train)
    assert (y[small.train].sum(), y[large.train].sum()) == (5, 20)
    assert small.test_bits == fold.test_bits
