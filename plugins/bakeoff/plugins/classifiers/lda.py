"""Linear discriminant analysis, with a shrunk covariance."""

from typing import Any

from bakeoff import Classifier, Float, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SPLINES, SQUASHED
from bakeoff.plugins.classifiers._linear import describe_weights, load_weights, save_weights
from bakeoff.plugins.classifiers._size import (
    LARGE,
    NOT_LARGE,
    SMALL,
    quick_cost,
    rows_within_memory,
)


def build(params: Params, task: Task) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    # With no shrinkage at all, a column that separates the classes exactly would be ignored.
    return LinearDiscriminantAnalysis(**{"solver": "lsqr"} | params)


STARTS = (
    Start({"shrinkage": 0.05}, SQUASHED, order=23, rows=NOT_LARGE),
    Start({"shrinkage": 0.1}, SPLINES, order=28, rows=SMALL),
    Start({"shrinkage": 0.05}, SQUASHED, order=55, rows=LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "lda",
            build,
            {"shrinkage": Float(1e-4, 1.0, default=1e-4, log=True)},
            description="Linear discriminant analysis",
            preprocessors=(SCALED, SQUASHED, RANKED, SPLINES),
            starts=STARTS,
            cost=quick_cost,
            steady=True,
            save=save_weights,
            load=load_weights,
            describe=describe_weights,
            max_rows=rows_within_memory,
        )
    ]
