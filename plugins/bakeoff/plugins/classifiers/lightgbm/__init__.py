"""LightGBM (Ke and others, 2017), with its own handling of categories and blanks."""

import math
from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._size import LARGE, outputs, width

NATIVE, ENCODED, CROSSED = "", "target_many+ordinal", "crosses+ordinal"
SMALL, BIG = (0, LARGE), (LARGE, math.inf)


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.lightgbm.estimator import LightGBM

    settings = {"seed": task.seed, "num_threads": task.threads} | params
    return LightGBM(settings, categorical=task.positions("category"))


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers.lightgbm.estimator import LightGBM

    return LightGBM.from_bytes(data)


def cost(params: Params, task: Task) -> float:
    columns = width(task, one_hot=False) * params["colsample_bytree"]
    leaves = min(params["num_leaves"], 1 + task.rows / params["min_child_samples"] / 2)
    bins = min(params["max_bin"], task.rows / 3)
    per_tree = leaves * (3e-6 + 4e-9 * columns * bins) + task.rows * (
        1e-8 + math.log2(leaves + 1) * (3e-9 + 3e-10 * columns)
    )
    rounds = (2 + task.rows**0.5 / 8) / params["learning_rate"] / outputs(task) ** 0.3
    return 0.005 + 1e-7 * task.rows * columns + rounds * outputs(task) * per_tree


STARTS = (
    Start(
        {"learning_rate": 0.08, "num_leaves": 16, "colsample_bytree": 0.4, "min_child_samples": 8}
        | {"subsample": 0.8, "max_bin": 127},
        ENCODED,
        order=2,
        rows=SMALL,
    ),
    Start(
        {"learning_rate": 0.1, "num_leaves": 32, "colsample_bytree": 0.6, "min_child_samples": 3}
        | {"extra_trees": True, "max_bin": 63},
        ENCODED,
        order=18,
        rows=SMALL,
    ),
    Start(
        {"learning_rate": 0.12, "num_leaves": 4, "colsample_bytree": 0.3, "subsample": 0.7},
        order=23,
        rows=SMALL,
    ),
    Start(
        {"learning_rate": 0.08, "num_leaves": 127, "colsample_bytree": 0.8, "max_bin": 1023},
        ENCODED,
        order=2,
        rows=BIG,
    ),
    Start(
        {"learning_rate": 0.08, "num_leaves": 63, "colsample_bytree": 0.6, "reg_lambda": 5.0},
        CROSSED,
        order=12,
        rows=BIG,
    ),
    Start(
        {"learning_rate": 0.06, "num_leaves": 16, "colsample_bytree": 0.4, "max_bin": 1023},
        order=14,
        rows=BIG,
    ),
)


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
            preprocessors=(NATIVE, ENCODED, CROSSED),
            requires=("lightgbm",),
            starts=STARTS,
            cost=cost,
            fit=fit_with_watch,
            stops_early=True,
            save=to_bytes,
            load=load,
        )
    ]
