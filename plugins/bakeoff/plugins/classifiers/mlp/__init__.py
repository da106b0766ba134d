"""A multilayer perceptron in NumPy."""

import math
from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._chains import RAMPS, RANKED, SCALED, SPLINES, SQUASHED, WHITENED
from bakeoff.plugins.classifiers._delegation import fit_with_watch
from bakeoff.plugins.classifiers._size import (
    LARGE,
    MEDIUM,
    NOT_LARGE,
    SMALL,
    rows_within_memory,
    width,
)

CROSSED = "crosses+impute+squash+one_hot"
COMPUTED = "target_many+impute+arithmetic+squash+one_hot"


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.mlp.estimator import MLP

    return MLP(random_state=task.seed).set_params(**params)


def cost(params: Params, task: Task) -> float:
    units, layers, soap = params["width"], params["layers"], params["optimiser"] == "soap"
    weights = units * (width(task) + (layers - 1) * units + task.classes)
    per_row = 5e-11 * weights + 2e-9 * units * layers
    batch = min(max(task.rows // 16, 32), 512 if soap else 256)
    steps = params["epochs"] * math.ceil(task.rows / batch)
    turning = steps * (6e-5 + 5e-11 * weights * units) + (8 + steps / 40) * 1e-7 * layers * units**2
    learning = params["epochs"] * task.rows * per_row + steps * (6e-5 + 1e-9 * weights)
    return 0.005 + 1.6 * (learning + soap * turning)


def net(layers: int, units: int, epochs: int, rate: float, decay: float, **more: Any) -> Params:
    shape = {"layers": layers, "width": units, "epochs": epochs}
    return shape | {"learning_rate": rate, "weight_decay": decay} | more


def soap(layers: int, units: int, epochs: int, decay: float, dropout: float = 0.0) -> Params:
    more = {"optimiser": "soap", "dropout": dropout, "label_smoothing": 0.02}
    return net(layers, units, epochs, 0.02, decay, **more)


def starts(task: Task) -> list[Start]:
    # On a large table, the epochs that show the network about 350,000 rows.
    epochs = min(max(350_000 // task.rows, 3), 30)
    soft = {"dropout": 0.1, "label_smoothing": 0.05}
    return [
        Start(net(2, 48, 20, 0.03, 0.5, **soft), WHITENED, order=13, rows=SMALL),
        Start(soap(2, 48, 12, 0.7, 0.1), SQUASHED, order=16, rows=SMALL),
        Start(soap(2, 48, 10, 0.5, 0.05), SQUASHED, order=14, rows=MEDIUM),
        Start(soap(2, 64, 12, 0.5, 0.1) | {"ramps.steps": 12}, RAMPS, order=20, rows=MEDIUM),
        Start(net(1, 128, 30, 0.015, 0.5, dropout=0.3), RANKED, order=27, rows=SMALL),
        Start(net(2, 96, 40, 0.015, 0.5, **soft), SPLINES, order=23, rows=SMALL),
        Start(soap(3, 96, 20, 0.5), order=19, rows=SMALL),
        Start(soap(3, 96, 20, 0.5), order=24, rows=MEDIUM),
        Start(net(2, 96, 40, 0.02, 0.4, **soft), WHITENED, order=26, rows=NOT_LARGE),
        Start(net(2, 96, 30, 0.015, 0.7, dropout=0.2), RAMPS, order=27, rows=NOT_LARGE),
        Start(soap(3, 128, epochs, 0.3), order=11, rows=LARGE),
        Start(soap(2, 96, max(epochs // 2, 3), 0.5, 0.1), CROSSED, order=12.2, rows=LARGE),
        Start(soap(3, 128, epochs, 0.3) | {"ramps.steps": 16}, RAMPS, order=14.5, rows=LARGE),
        Start(soap(3, 192, 2 * epochs, 0.3, 0.08), order=15.5, rows=LARGE),
        Start(soap(3, 128, epochs, 0.5, 0.1), COMPUTED, order=18, rows=LARGE),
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
                "optimiser": Choice(["adamw", "soap"]),
            },
            description="A multilayer perceptron, trained with AdamW or SOAP and stopped early",
            preprocessors=(SCALED, SQUASHED, RANKED, SPLINES, WHITENED, RAMPS, CROSSED, COMPUTED),
            starts=starts,
            cost=cost,
            max_rows=rows_within_memory,
            fit=fit_with_watch,
            stops_early=True,
        )
    ]
