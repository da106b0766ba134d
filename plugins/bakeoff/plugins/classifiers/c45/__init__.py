"""Quinlan's C4.5: gain ratio, thresholds, fractional rows for blanks, error-based pruning."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import describe_itself
from bakeoff.plugins.classifiers.quinlan import max_rows, tree_seconds


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.c45.estimator import C45Classifier

    return C45Classifier(**{**layout(task), **params})


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="c45",
            description="Quinlan's pruned tree, by gain ratio, as in Weka's J48",
            build=build,
            describe=describe_itself,
            space={
                "confidence": Float(0.01, 0.5, default=0.25, log=True),
                "min_cases": Int(1, 50, default=2, log=True),
                "subtree_raising": Choice([True, False]),
                "laplace": Choice([False, True]),
            },
            preprocessors=("",),
            starts=(Start(order=85),),
            cost=lambda params, task: tree_seconds(task),
            startup=1.0,
            max_rows=max_rows,
        )
    ]
