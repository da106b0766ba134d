"""Kernel ridge regression on class indicators."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SQUASHED, WHITENED
from bakeoff.plugins.classifiers._size import LARGE, width

CELL_ROWS = 2000


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.kernel_ridge.estimator import KernelRidgeClassifier

    return KernelRidgeClassifier(cell_rows=CELL_ROWS, random_state=task.seed).set_params(**params)


def cost(params: Params, task: Task) -> float:
    def solve(rows: float) -> float:
        return rows**2 * (4e-9 + 3e-11 * width(task) + 5e-12 * rows)

    cell = min(task.rows, CELL_ROWS)
    cells = 1 if cell == task.rows else 2 * task.rows / cell
    return 0.003 + cells * solve(cell) + 1.5 * params["adaptations"] * solve(cell)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    laplace = {"kernel": "laplace", "gamma": 0.5, "alpha": 0.03}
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
            preprocessors=(SCALED, SQUASHED, RANKED, WHITENED),
            starts=(
                Start({"gamma": 2.0, "alpha": 0.1}, order=12, rows=(0, LARGE)),
                Start(laplace | {"adaptations": 2}, SQUASHED, order=15, rows=(0, LARGE)),
                Start({"gamma": 0.3, "alpha": 0.3}, SQUASHED, order=25, rows=(0, LARGE)),
                Start(laplace | {"adaptations": 2}, SQUASHED, order=15, rows=(LARGE, 60_000)),
            ),
            cost=cost,
            max_rows=lambda task: min(100_000, 10_000_000 // width(task)),
            holds_rows=True,
        )
    ]
