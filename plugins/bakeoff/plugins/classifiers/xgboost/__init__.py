"""XGBoost (Chen and Guestrin, 2016), with histograms."""

from functools import partial
from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, load_trees, to_bytes
from bakeoff.plugins.classifiers._size import (
    LARGE,
    MEDIUM,
    SMALL,
    boosted_trees,
    rows_within_memory,
    width,
)

ONE_HOT, ENCODED = "target_many+one_hot", "target_many+ordinal"


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.xgboost.estimator import XGBoost

    return XGBoost({"seed": task.seed, "nthread": task.threads} | params)


def cost(params: Params, task: Task) -> float:
    columns, leaves = width(task), min(2 ** params["max_depth"], 2 + task.rows / 30)
    per_tree = 1.4e-4 + leaves * (4e-6 + 1.2e-7 * columns) + task.rows * (4e-8 + 1e-9 * columns)
    return (
        3e-7 * task.rows * columns + boosted_trees(task, leaves, params["learning_rate"]) * per_tree
    )


def trees(rate: float, depth: int, rows: float, columns: float) -> Params:
    shape = {"learning_rate": rate, "max_depth": depth, "min_child_weight": 0.4}
    return shape | {"subsample": rows, "colsample_bynode": columns}


STARTS = (
    Start(trees(0.08, 8, 0.6, 0.15), ENCODED, order=24, rows=SMALL),
    Start(trees(0.08, 5, 0.75, 0.4), order=21, rows=MEDIUM),
    Start(trees(0.08, 8, 0.6, 0.15), ENCODED, order=29, rows=MEDIUM),
    Start(trees(0.1, 10, 0.9, 0.7) | {"max_bin": 1024}, ENCODED, order=17, rows=LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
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
            starts=STARTS,
            cost=cost,
            max_rows=rows_within_memory,
            fit=fit_with_watch,
            stops_early=True,
            save=to_bytes,
            load=partial(load_trees, "xgboost.estimator:XGBoost"),
        )
    ]
