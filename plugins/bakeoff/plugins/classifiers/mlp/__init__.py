"""A multilayer perceptron in NumPy."""

import math
from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SPLINES, SQUASHED, WHITENED
from bakeoff.plugins.classifiers._delegation import fit_with_watch
from bakeoff.plugins.classifiers._size import LARGE, rows_within_memory, width

SMALL, BIG = (0, LARGE), (LARGE, math.inf)


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.mlp.estimator import MLP

    return MLP(**{"random_state": task.seed} | params)


def cost(params: Params, task: Task) -> float:
    units = params["width"]
    weights = units * (width(task) + (params["layers"] - 1) * units + task.classes)
    per_row = 7e-11 * weights + 3e-9 * units * params["layers"]
    steps = math.ceil(task.rows / min(max(task.rows // 16, 32), 256))
    return 0.005 + params["epochs"] * (task.rows * per_row + steps * (6e-5 + 1e-9 * weights))


DEEP = {"layers": 3, "width": 192, "epochs": 60}
STARTS = (
    Start({}, SQUASHED, order=11, rows=SMALL),
    Start({"epochs": 60, "weight_decay": 0.1}, WHITENED, order=17, rows=SMALL),
    Start({"width": 64, "dropout": 0.2, "epochs": 20}, SPLINES, order=28, rows=SMALL),
    Start(DEEP | {"label_smoothing": 0.01}, WHITENED, order=11, rows=BIG),
    Start(DEEP | {"epochs": 30, "spline.knots": 10}, SPLINES, order=13, rows=BIG),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "mlp",
            build,
            {
                "layers": Int(1, 4, default=2),
                "width": Int(32, 256, default=128, log=True),
                "epochs": Int(10, 150, default=40, log=True),
                "learning_rate": Float(1e-3, 3e-2, default=6e-3, log=True),
                "weight_decay": Float(1e-3, 1.0, default=0.05, log=True),
                "dropout": Float(0.0, 0.4, default=0.0),
                "label_smoothing": Float(0.0, 0.1, default=0.0),
            },
            description="A multilayer perceptron, trained with AdamW and stopped early",
            preprocessors=(SCALED, SQUASHED, RANKED, SPLINES, WHITENED),
            starts=STARTS,
            cost=cost,
            max_rows=rows_within_memory,
            fit=fit_with_watch,
            stops_early=True,
        )
    ]
