"""CatBoost (Prokhorenkova and others, 2018), with its own handling of categories and blanks."""

from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import fit_with_watch, to_bytes
from bakeoff.plugins.classifiers._size import outputs, width


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.catboost.estimator import CatBoost

    settings = {"random_seed": task.seed, "thread_count": task.threads} | params
    return CatBoost(settings, categorical=task.positions("category"))


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers.catboost.estimator import CatBoost

    return CatBoost.from_bytes(data)


def cost(params: Params, task: Task) -> float:
    scores = outputs(task)
    # Each category becomes several statistics, which are recomputed as the trees grow.
    columns = width(task, one_hot=False) + 3 * len(task.positions("category"))
    histograms = 5e-7 * 2 ** params.get("depth", 6) * columns * scores
    per_round = histograms + task.rows * (1e-8 * columns + 2e-7) * scores**0.5
    return 0.05 + 0.6 * params.get("iterations", 1000) * per_round


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="catboost",
            description="CatBoost: boosted symmetric trees with ordered target statistics",
            build=build,
            # CatBoost picks its learning rate from the table only while l2_leaf_reg is unset.
            space={
                "learning_rate": Float(0.02, 0.3, log=True),
                "depth": Int(3, 8, default=6),
                "l2_leaf_reg": Float(0.5, 30, log=True),
                "random_strength": Float(0.1, 10, default=1.0, log=True),
                "rsm": Float(0.2, 1.0, default=1.0),
                "one_hot_max_size": Int(2, 32, log=True),
            },
            preprocessors=("",),
            requires=("catboost",),
            starts=(Start({"learning_rate": 0.06}, order=50),),
            cost=cost,
            startup=0.8,
            fit=fit_with_watch,
            stops_early=True,
            save=to_bytes,
            load=load,
        )
    ]
