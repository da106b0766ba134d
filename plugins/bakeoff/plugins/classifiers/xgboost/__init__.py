"""XGBoost (Chen and Guestrin, 2016), with histograms."""

import math
from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._size import LARGE, outputs, rows_within_memory, width

ONE_HOT, ENCODED = "target_many+one_hot", "target_many+ordinal"


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.xgboost.estimator import XGBoost

    return XGBoost({"seed": task.seed, "nthread": task.threads} | params)


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers.xgboost.estimator import XGBoost

    return XGBoost.from_bytes(data)


def cost(params: Params, task: Task) -> float:
    columns, depth = width(task), params["max_depth"]
    nodes = min(2**depth, task.rows / 30)
    histograms = nodes * (4e-6 + 3e-9 * columns * min(256, task.rows))
    per_tree = 5e-5 + histograms + task.rows * (2e-8 + depth * (3e-9 + 3e-10 * columns))
    rounds = (2 + task.rows**0.5 / 8) / params["learning_rate"] / outputs(task) ** 0.3
    return 0.01 + 1e-7 * task.rows * columns + rounds * outputs(task) * per_tree


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    sampled = {"learning_rate": 0.08, "subsample": 0.75, "colsample_bynode": 0.4}
    return [
        Classifier(
            "xgboost",
            build,
            {
                "learning_rate": Float(0.02, 0.3, default=0.3, log=True),
                "max_depth": Int(2, 12, default=6),
                "min_child_weight": Float(0.05, 20, default=1.0, log=True),
                "subsample": Float(0.5, 1.0, default=1.0),
                "colsample_bynode": Float(0.1, 1.0, default=1.0),
                "reg_lambda": Float(0.01, 30, default=1.0, log=True),
            },
            description="XGBoost: boosted depth-wise trees, stopped early",
            preprocessors=(ONE_HOT, ENCODED),
            requires=("xgboost",),
            starts=(
                Start(
                    sampled | {"max_depth": 5, "min_child_weight": 0.3}, order=20, rows=(0, LARGE)
                ),
                Start(sampled | {"max_depth": 9}, ENCODED, order=18, rows=(LARGE, math.inf)),
            ),
            cost=cost,
            max_rows=rows_within_memory,
            fit=fit_with_watch,
            stops_early=True,
            save=to_bytes,
            load=load,
        )
    ]
