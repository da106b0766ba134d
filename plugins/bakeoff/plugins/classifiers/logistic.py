"""Multinomial logistic regression with a ridge penalty."""

from typing import Any

from bakeoff import Classifier, Float, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RAMPS, RANKED, SCALED, SPLINES, SQUASHED
from bakeoff.plugins.classifiers._linear import describe_weights, load_weights, save_weights
from bakeoff.plugins.classifiers._size import (
    LARGE,
    MEDIUM,
    NOT_LARGE,
    SMALL,
    outputs,
    rows_within_memory,
    width,
)

NEWTON_UNKNOWNS = 300
"""Up to this many coefficients, Newton's method is cheap, and bad conditioning cannot slow it."""


def build(params: Params, task: Task) -> Any:
    from sklearn.linear_model import LogisticRegression

    small = not task.sparse and task.features * outputs(task) <= NEWTON_UNKNOWNS
    solver = "newton-cholesky" if small and task.classes == 2 else "lbfgs"
    return LogisticRegression(**{"solver": solver, "max_iter": 150, "tol": 3e-4} | params)


def cost(params: Params, task: Task) -> float:
    per_row = width(task) * (8e-8 + 1e-8 * outputs(task)) + 1e-6 * outputs(task)
    return 0.003 + task.rows * per_row


def starts(task: Task) -> list[Start]:
    # With many classes the last iterations are dear, and a blend gains nothing from them.
    brief = {"max_iter": 40} if task.classes > 2 else {}
    return [
        Start(order=1, rows=SMALL),
        Start(brief, order=1, rows=(MEDIUM[0], LARGE[1])),
        Start({"C": 300.0}, order=12, rows=SMALL),
        Start({"C": 300.0}, order=15, rows=MEDIUM),
        Start({"C": 0.3}, SPLINES, order=18, rows=SMALL),
        Start({"C": 0.3, "ramps.steps": 12}, RAMPS, order=18, rows=MEDIUM),
        Start({"C": 0.1}, RANKED, order=16, rows=NOT_LARGE),
        Start({"C": 0.3, "ramps.steps": 24}, RAMPS, order=16, rows=LARGE),
    ]


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "logistic",
            build,
            {"C": Float(1e-3, 1e4, default=1.0, log=True)},
            description="Logistic regression, on scaled numbers or on splines",
            preprocessors=(SCALED, SQUASHED, RANKED, SPLINES, RAMPS),
            sparse=True,
            starts=starts,
            cost=cost,
            steady=True,
            save=save_weights,
            load=load_weights,
            describe=describe_weights,
            max_rows=rows_within_memory,
        )
    ]
