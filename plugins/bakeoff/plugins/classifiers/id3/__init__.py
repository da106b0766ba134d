"""Quinlan's ID3: information gain, a branch for each level, and no pruning."""

from typing import Any

from bakeoff import Classifier, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import describe_itself
from bakeoff.plugins.classifiers.quinlan import max_rows, tree_seconds


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.id3.estimator import ID3Classifier

    return ID3Classifier(**{**layout(task), **params})


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="id3",
            description="Quinlan's unpruned tree, by information gain",
            build=build,
            describe=describe_itself,
            space={"min_cases": Int(1, 50, default=1, log=True), "max_depth": Int(2, 30, log=True)},
            preprocessors=("",),
            starts=(Start(order=95),),
            cost=lambda params, task: tree_seconds(task),
            startup=1.0,
            max_rows=max_rows,
        )
    ]
