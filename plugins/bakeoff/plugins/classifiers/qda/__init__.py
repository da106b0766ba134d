"""Quadratic discriminant analysis, regularised as in Friedman (1989)."""

from typing import Any

from bakeoff import Classifier, Float, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SQUASHED
from bakeoff.plugins.classifiers._size import LARGE, quick_cost, rows_within_memory, width


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.qda.estimator import RegularizedDiscriminant

    return RegularizedDiscriminant(**params)


def skip(task: Task) -> str | None:
    too_large = task.classes * width(task) ** 2 > 2e7
    return "a covariance matrix for each class would be too large" if too_large else None


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "qda",
            build,
            {
                "pooling": Float(0.0, 1.0, default=0.0),
                "shrinkage": Float(1e-4, 1.0, 1e-4, log=True),
            },
            description="Quadratic discriminant analysis",
            preprocessors=(SCALED, SQUASHED, RANKED),
            starts=(
                Start({"pooling": 0.1, "shrinkage": 0.003}, order=16, rows=(0, LARGE)),
                Start({"pooling": 0.4, "shrinkage": 0.2}, SQUASHED, order=26, rows=(0, LARGE)),
                Start({"pooling": 0.1, "shrinkage": 0.01}, order=50, rows=(LARGE, float("inf"))),
            ),
            skip=skip,
            cost=quick_cost,
            max_rows=rows_within_memory,
        )
    ]
