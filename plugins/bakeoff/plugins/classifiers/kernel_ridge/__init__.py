"""Kernel ridge regression on class indicators."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RAMPS, RANKED, SCALED, SPLINES, SQUASHED, WHITENED
from bakeoff.plugins.classifiers._size import FAIRLY_LARGE, MEDIUM, SMALL, width

CELL_ROWS = 2000
SMALL_CELLS = {"cell_rows": 800}


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.kernel_ridge.estimator import KernelRidgeClassifier

    return KernelRidgeClassifier(cell_rows=CELL_ROWS, random_state=task.seed).set_params(**params)


def cost(params: Params, task: Task) -> float:
    def solve(rows: float) -> float:
        return rows**2 * (5e-9 + 3e-11 * width(task) + 5e-12 * rows)

    cell = min(task.rows, params.get("cell_rows", CELL_ROWS))
    cells = 1 if cell == task.rows else 2 * task.rows / cell
    return 0.003 + cells * solve(cell) + 1.5 * params["adaptations"] * solve(cell)


def laplace(gamma: float, alpha: float, adaptations: int) -> Params:
    return {"kernel": "laplace", "gamma": gamma, "alpha": alpha, "adaptations": adaptations}


STARTS = (
    Start({"gamma": 2.0, "alpha": 0.1}, order=11, rows=SMALL),
    Start(laplace(1.0, 0.1, 0), RANKED, order=14, rows=SMALL),
    Start({"gamma": 0.5, "alpha": 0.01}, order=16, rows=SMALL),
    Start(laplace(1.0, 0.003, 1), order=17, rows=SMALL),
    Start(laplace(2.0, 0.3, 2), RANKED, order=20, rows=SMALL),
    Start(laplace(1.0, 0.1, 1), SPLINES, order=25, rows=SMALL),
    Start(laplace(0.5, 0.03, 2) | SMALL_CELLS, SQUASHED, order=11, rows=MEDIUM),
    Start(laplace(1.0, 0.03, 1) | SMALL_CELLS, RAMPS, order=15, rows=MEDIUM),
    Start(laplace(1.0, 0.1, 0) | SMALL_CELLS, RANKED, order=19, rows=MEDIUM),
    Start(laplace(1.0, 0.03, 2) | {"ramps.steps": 12}, RAMPS, order=24, rows=MEDIUM),
    Start(laplace(1.0, 0.003, 1), order=24, rows=MEDIUM),
    Start(laplace(1.0, 0.01, 2), SQUASHED, order=15, rows=FAIRLY_LARGE),
    Start({"gamma": 5.0, "alpha": 0.02, "adaptations": 1}, SQUASHED, order=12, rows=FAIRLY_LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "kernel_ridge",
            build,
            {
                "kernel": Choice(["rbf", "laplace"]),
                "gamma": Float(0.05, 20, default=1.0, log=True),
                "alpha": Float(1e-3, 10, default=1.0, log=True),
                "adaptations": Int(0, 3, default=0),
            },
            description="Kernel ridge regression, with a metric that it can learn",
            preprocessors=(SCALED, SQUASHED, RANKED, SPLINES, WHITENED, RAMPS),
            starts=STARTS,
            cost=cost,
            steady=True,
            max_rows=lambda task: min(100_000, 10_000_000 // width(task)),
            holds_rows=True,
        )
    ]
