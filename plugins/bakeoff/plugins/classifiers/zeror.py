"""ZeroR: the class shares, whatever the row. Every other score is read against it."""

from typing import Any

from bakeoff import Classifier, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._linear import load_weights


def build(params: Params, task: Task) -> Any:
    from sklearn.dummy import DummyClassifier

    return DummyClassifier(**{"strategy": "prior"} | params)


def save(estimator: Any) -> bytes:
    import numpy as np

    from bakeoff.model.archive import pack

    return pack({}, {"classes": estimator.classes_, "intercept": np.log(estimator.class_prior_)})


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "zeror",
            build,
            description="The class shares, whatever the row: the baseline",
            preprocessors=("",),
            sparse=True,
            starts=(Start(order=10.5),),
            cost=lambda params, task: 2e-8 * task.rows * task.features,
            save=save,
            load=load_weights,
            baseline=True,
        )
    ]
