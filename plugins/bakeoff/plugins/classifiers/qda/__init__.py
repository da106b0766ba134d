"""Quadratic discriminant analysis, regularised as in Friedman (1989)."""

from typing import Any

from bakeoff import Classifier, Float, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SQUASHED
from bakeoff.plugins.classifiers._size import (
    LARGE,
    MEDIUM,
    NOT_LARGE,
    SMALL,
    quick_cost,
    rows_within_memory,
    width,
)


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.qda.estimator import RegularizedDiscriminant

    return RegularizedDiscriminant(**params)


def skip(task: Task) -> str | None:
    too_large = task.classes * width(task) ** 2 > 2e7
    return "a covariance matrix for each class would be too large" if too_large else None


STARTS = (
    Start({"pooling": 0.7, "shrinkage": 0.02}, order=11.5, rows=SMALL),
    Start({"pooling": 0.2, "shrinkage": 0.03}, RANKED, order=11.5, rows=MEDIUM),
    Start({"pooling": 0.4, "shrinkage": 0.2}, SQUASHED, order=12, rows=NOT_LARGE),
    Start({"pooling": 0.1, "shrinkage": 0.003}, order=19, rows=NOT_LARGE),
    Start({"pooling": 0.1, "shrinkage": 0.01}, order=50, rows=LARGE),
)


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
            starts=STARTS,
            skip=skip,
            cost=quick_cost,
            max_rows=rows_within_memory,
        )
    ]
