"""Trees of random cuts, as a forest and boosted. They grow several times as fast as exact ones."""

import math
from functools import partial
from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._forests import (
    COMPUTED,
    ONE_HOT,
    ORDINAL,
    ROTATED,
    load_forest,
    rows_for_a_forest,
)
from bakeoff.plugins.classifiers._size import (
    FAIRLY_LARGE,
    LARGE,
    MEDIUM,
    NOT_LARGE,
    SMALL,
    outputs,
    rows_within_memory,
    width,
)

CHAINS = ONE_HOT, ORDINAL, ROTATED, COMPUTED
CUTS, FOCUS = Int(4, 96, default=16, log=True), Float(0.0, 0.8, default=0.5)


def build(kind: str, params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.quick_trees import estimators

    return getattr(estimators, kind)(random_state=task.seed).set_params(**params)


def forest_cost(params: Params, task: Task) -> float:
    per_row = math.log2(task.rows + 1) * (1.2e-8 + 2e-10 * params["cuts"]) + 6e-9 * task.classes
    return params["n_estimators"] * (1.2e-4 + task.rows * per_row)


def boost_cost(params: Params, task: Task) -> float:
    rounds = (4 + 0.2 * math.sqrt(task.rows)) / params["learning_rate"]
    per_row = 8e-9 * params["max_depth"] + 1.2e-8 * outputs(task)
    return rounds * (2e-4 + task.rows * per_row)


def boosted(rate: float, depth: int, cuts: int, **more: float) -> Params:
    return {"learning_rate": rate, "max_depth": depth, "cuts": cuts} | more


def forest_starts(task: Task) -> list[Start]:
    # A tree sees no more columns than it has cuts.
    some = {"cuts": min(16 * math.ceil(width(task) / 16), 64)}
    many = {"cuts": max(some["cuts"], 32)}
    return [
        Start(many, COMPUTED, order=14, rows=NOT_LARGE),
        Start(some, ROTATED, order=12, rows=MEDIUM),
        Start(some, ROTATED, order=20, rows=SMALL),
        Start({"focus": 0.0, "min_samples_leaf": 3}, order=18, rows=SMALL),
        Start({"cuts": some["cuts"] // 2, "focus": 0.0}, order=18, rows=MEDIUM),
        Start(many | {"min_samples_leaf": 3}, order=22, rows=MEDIUM),
        Start(many, COMPUTED, order=14, rows=FAIRLY_LARGE),
    ]


BOOST_STARTS = (
    Start(boosted(0.1, 6, 16), ROTATED, order=1.5, rows=NOT_LARGE),
    Start(boosted(0.1, 5, 32), COMPUTED, order=11, rows=NOT_LARGE),
    Start(boosted(0.1, 8, 32, subsample=0.4, reg_lambda=0.3), order=14.5, rows=MEDIUM),
    Start(boosted(0.15, 3, 16, reg_lambda=3.0), order=17, rows=SMALL),
    Start(boosted(0.15, 3, 16, reg_lambda=3.0), order=23, rows=MEDIUM),
    Start(boosted(0.1, 8, 32, subsample=0.3), ROTATED, order=18, rows=LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    shared: Any = {
        "preprocessors": CHAINS,
        "startup": 0.5,
        "fit": fit_with_watch,
        "save": to_bytes,
        "load": load_forest,
    }
    forest = Classifier(
        "quick_forest",
        partial(build, "QuickForest"),
        {
            "n_estimators": Int(60, 300, default=100, log=True),
            "cuts": CUTS,
            "focus": FOCUS,
            "min_samples_leaf": Int(1, 20, default=1, log=True),
        },
        description="A forest of random cuts, which favours the columns that prove useful",
        starts=forest_starts,
        cost=forest_cost,
        steady=True,
        max_rows=rows_for_a_forest,
        **shared,
    )
    booster = Classifier(
        "quick_boost",
        partial(build, "QuickBoost"),
        {
            "learning_rate": Float(0.02, 0.3, default=0.1, log=True),
            "max_depth": Int(2, 12, default=6),
            "cuts": CUTS,
            "focus": FOCUS,
            "subsample": Float(0.15, 1.0, default=0.5),
            "reg_lambda": Float(0.05, 30, default=1.0, log=True),
        },
        description="Boosted trees of random cuts, one a round for all classes, stopped early",
        starts=BOOST_STARTS,
        cost=boost_cost,
        max_rows=rows_within_memory,
        stops_early=True,
        **shared,
    )
    return [forest, booster]
