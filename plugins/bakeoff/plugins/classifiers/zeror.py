"""ZeroR: the class shares, whatever the row. Every other score is read against it."""

from typing import Any

from bakeoff import Classifier, Start, Task, hookimpl
from bakeoff.contract.space import Params


def build(params: Params, task: Task) -> Any:
    from sklearn.dummy import DummyClassifier

    return DummyClassifier(**{"strategy": "prior"} | params)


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
            baseline=True,
        )
    ]
