"""LightGBM (Ke and others, 2017), with its own handling of categories and blanks."""

import math
from functools import partial
from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, load_trees, to_bytes
from bakeoff.plugins.classifiers._size import (
    LARGE,
    MEDIUM,
    NOT_LARGE,
    SMALL,
    boosted_trees,
    width,
)

NATIVE, ENCODED, CROSSED = "", "target_many+ordinal", "crosses+ordinal"
COMPUTED = "target_many+arithmetic+ordinal"


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.lightgbm.estimator import LightGBM

    settings = {"seed": task.seed, "num_threads": task.threads} | params
    return LightGBM(settings, categorical=task.positions("category"))


def cost(params: Params, task: Task) -> float:
    columns = width(task, one_hot=False) * params["colsample_bytree"]
    leaves = min(params["num_leaves"], 1 + task.rows / params["min_child_samples"] / 2)
    per_row = 4e-8 + 1.2e-9 * columns * math.log2(leaves + 1)
    per_leaf = 4e-6 + 1e-8 * columns * math.sqrt(params["max_bin"])
    per_tree = 5e-5 + leaves * per_leaf + task.rows * per_row
    return 1.4 * boosted_trees(task, leaves, params["learning_rate"]) * per_tree


def trees(rate: float, leaves: int, leaf_rows: int, columns: float, **more: Any) -> Params:
    shape = {"learning_rate": rate, "num_leaves": leaves, "min_child_samples": leaf_rows}
    return shape | {"colsample_bytree": columns} | more


def starts(task: Task) -> list[Start]:
    # With few rows in each, more bins would cost more time than the rows do.
    fine = {"max_bin": min(max(task.rows // 30, 255), 1023)}
    few, many = {"arithmetic.most": 6}, {"arithmetic.most": 30}
    shallow = trees(0.12, 4, 20, 0.3, subsample=0.7, min_data_per_group=10)
    random = trees(0.1, 32, 3, 0.6, extra_trees=True, max_bin=63)
    return [
        Start(shallow, order=2, rows=SMALL),
        Start(shallow, order=18, rows=MEDIUM),
        Start(trees(0.08, 16, 8, 0.5, subsample=0.8), ENCODED, order=14, rows=SMALL),
        Start(trees(0.08, 16, 8, 0.5, subsample=0.8), ENCODED, order=6, rows=MEDIUM),
        Start(trees(0.1, 12, 10, 0.4, subsample=0.8), COMPUTED, order=16, rows=NOT_LARGE),
        Start(random, ENCODED, order=27, rows=NOT_LARGE),
        Start(trees(0.08, 127, 5, 0.6) | fine | few, COMPUTED, order=2, rows=LARGE),
        Start(trees(0.08, 16, 10, 0.5), order=12.4, rows=LARGE),
        Start(trees(0.08, 63, 20, 0.6, reg_lambda=5.0), CROSSED, order=12.5, rows=LARGE),
        Start(trees(0.08, 24, 10, 0.3) | many, COMPUTED, order=13.5, rows=LARGE),
        Start(trees(0.08, 63, 5, 0.9) | fine, ENCODED, order=15, rows=LARGE),
        Start(trees(0.04, 127, 50, 0.5, reg_lambda=20.0), CROSSED, order=19, rows=LARGE),
        Start(trees(0.08, 63, 10, 0.5) | fine, COMPUTED, order=20, rows=LARGE),
        Start(trees(0.08, 127, 5, 0.9, extra_trees=True), ENCODED, order=30, rows=LARGE),
    ]


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            "lightgbm",
            build,
            {
                "learning_rate": Float(0.015, 0.2, default=0.1, log=True),
                "num_leaves": Int(3, 255, default=31, log=True),
                "min_child_samples": Int(2, 100, default=20, log=True),
                "colsample_bytree": Float(0.15, 1.0, default=1.0),
                "subsample": Float(0.5, 1.0, default=1.0),
                "reg_lambda": Float(1e-3, 30, log=True),
                "extra_trees": Choice([False, True]),
                "max_bin": Int(31, 2047, default=255, log=True),
            },
            description="LightGBM: boosted leaf-wise trees, stopped early",
            preprocessors=(NATIVE, ENCODED, CROSSED, COMPUTED),
            requires=("lightgbm",),
            starts=starts,
            cost=cost,
            fit=fit_with_watch,
            stops_early=True,
            save=to_bytes,
            load=partial(load_trees, "lightgbm.estimator:LightGBM"),
        )
    ]
