"""Linear discriminant analysis, with a shrunk covariance."""

from typing import Any

from bakeoff import Classifier, Float, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SPLINES, SQUASHED
from bakeoff.plugins.classifiers._linear import describe_weights
from bakeoff.plugins.classifiers._size import LARGE, quick_cost, rows_within_memory


def build(params: Params, task: Task) -> Any:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    solver = "lsqr" if params.get("shrinkage") else "svd"
    return LinearDiscriminantAnalysis(**{"solver": solver} | params)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "lda",
            build,
            {"shrinkage": Float(1e-4, 1.0, log=True)},
            description="Linear discriminant analysis",
            preprocessors=(SCALED, SQUASHED, RANKED, SPLINES),
            starts=(
                Start({"shrinkage": 0.05}, SQUASHED, order=19, rows=(0, LARGE)),
                Start({"shrinkage": 0.05}, SQUASHED, order=55, rows=(LARGE, float("inf"))),
            ),
            cost=quick_cost,
            describe=describe_weights,
            max_rows=rows_within_memory,
        )
    ]
