"""Quinlan's C5.0: C4.5 with groups of levels, boosting, winnowing and rule sets."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, Watch, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import describe_itself
from bakeoff.plugins.classifiers.quinlan import max_rows, tree_seconds


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.c50.estimator import C50Classifier

    return C50Classifier(**{**layout(task), **params})


def fit(model: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    model.fit(X, y, weights, stop=lambda: watch.used() >= 1)


def cost(params: Params, task: Task) -> float:
    # Every candidate rule is tried on every row, and more rows give more candidates.
    rules = 0.02 + 1e-5 * task.rows + 1e-9 * task.rows**2 if params.get("rules") else 0
    return params.get("trials", 1) * (1.5 * tree_seconds(task) + rules)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="c50",
            description="Quinlan's C5.0 trees and rule sets, with boosting, as in R's C50",
            build=build,
            describe=describe_itself,
            space={
                "trials": Int(1, 100, default=1, log=True),
                "rules": Choice([False, True]),
                "winnow": Choice([False, True]),
                "subset": Choice([True, False]),
                "confidence": Float(0.01, 0.5, default=0.25, log=True),
                "min_cases": Int(1, 50, default=2, log=True),
            },
            preprocessors=("",),
            starts=(Start(order=80), Start({"trials": 20}, order=82)),
            fit=fit,
            cost=cost,
            startup=1.5,
            max_rows=max_rows,
        )
    ]
