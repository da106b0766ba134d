"""A multilayer perceptron in NumPy."""

import math
from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RANKED, SCALED, SPLINES, SQUASHED, WHITENED
from bakeoff.plugins.classifiers._delegation import fit_with_watch
from bakeoff.plugins.classifiers._size import LARGE, NOT_LARGE, rows_within_memory, width


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.mlp.estimator import MLP

    return MLP(**{"random_state": task.seed} | params)


def cost(params: Params, task: Task) -> float:
    units = params["width"]
    weights = units * (width(task) + (params["layers"] - 1) * units + task.classes)
    per_row = 5e-11 * weights + 2e-9 * units * params["layers"]
    steps = math.ceil(task.rows / min(max(task.rows // 16, 32), 256))
    return 0.005 + params["epochs"] * (task.rows * per_row + steps * (6e-5 + 1e-9 * weights))


def net(layers: int, units: int, epochs: int, rate: float, decay: float, **more: float) -> Params:
    shape = {"layers": layers, "width": units, "epochs": epochs}
    return shape | {"learning_rate": rate, "weight_decay": decay} | more


def starts(task: Task) -> list[Start]:
    # On a large table, the epochs that show the network about a million rows.
    epochs = min(max(1_000_000 // task.rows, 3), 70)
    wide = net(3, 192, epochs, 0.008, 0.1, label_smoothing=0.02)
    bent = net(3, 128, epochs, 0.01, 0.3, label_smoothing=0.03) | {"spline.knots": 8}
    soft = {"dropout": 0.12, "label_smoothing": 0.05}
    return [
        Start(net(2, 96, 40, 0.02, 0.4, **soft), WHITENED, order=15, rows=NOT_LARGE),
        Start(net(2, 96, 40, 0.015, 0.5, **soft), SPLINES, order=17, rows=NOT_LARGE),
        Start(net(1, 128, 30, 0.015, 0.5, dropout=0.3), RANKED, order=20, rows=NOT_LARGE),
        Start(net(2, 128, 60, 0.006, 0.1), WHITENED, order=26, rows=NOT_LARGE),
        Start(wide, WHITENED, order=11, rows=LARGE),
        Start(bent, SPLINES, order=14.5, rows=LARGE),
        Start(
            wide | {"width": 256, "epochs": 2 * epochs, "dropout": 0.1},
            WHITENED,
            order=26,
            rows=LARGE,
        ),
    ]


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "mlp",
            build,
            {
                "layers": Int(1, 4, default=2),
                "width": Int(32, 256, default=128, log=True),
                "epochs": Int(3, 150, default=40, log=True),
                "learning_rate": Float(1e-3, 3e-2, default=6e-3, log=True),
                "weight_decay": Float(1e-3, 1.0, default=0.05, log=True),
                "dropout": Float(0.0, 0.4, default=0.0),
                "label_smoothing": Float(0.0, 0.1, default=0.0),
            },
            description="A multilayer perceptron, trained with AdamW and stopped early",
            preprocessors=(SCALED, SQUASHED, RANKED, SPLINES, WHITENED),
            starts=starts,
            cost=cost,
            max_rows=rows_within_memory,
            fit=fit_with_watch,
            stops_early=True,
        )
    ]
