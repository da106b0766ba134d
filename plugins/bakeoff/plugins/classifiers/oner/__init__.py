"""Holte's 1R: a rule on the one best column."""

from typing import Any

from bakeoff import Classifier, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import describe_itself


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.oner.estimator import OneRClassifier

    return OneRClassifier(**{**layout(task), **params})


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="oner",
            description="Holte's rule on the one best column, as in Weka's OneR",
            build=build,
            describe=describe_itself,
            space={"min_bucket": Int(2, 200, default=6, log=True)},
            preprocessors=("",),
            starts=(Start(order=98),),
            cost=lambda params, task: 0.003 + task.features * (5e-5 + 7e-8 * task.rows),
            startup=0.5,
        )
    ]
