"""AdaBoost over decision trees, in its form for many classes: SAMME (Zhu and others, 2009)."""

from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, Watch, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import to_bytes
from bakeoff.plugins.classifiers._size import rows_within_memory, width
from bakeoff.plugins.classifiers.cart import CHAINS

BOOSTING_PARAMETERS = ("n_estimators", "learning_rate", "random_state")
"""Every other parameter is the tree's."""


def build(params: Params, task: Task) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    from bakeoff.plugins.classifiers.adaboost.estimator import AdaBoost

    tree = {"max_depth": 1, "random_state": task.seed} | params
    boosting = {name: tree.pop(name) for name in BOOSTING_PARAMETERS if name in tree}
    return AdaBoost(DecisionTreeClassifier(**tree), **boosting)


def fit(estimator: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    estimator.fit_until(lambda: watch.used() >= 1, X, y, weights)


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers._tree_sum import TreeSum

    return TreeSum.from_bytes(data)


def cost(params: Params, task: Task) -> float:
    levels = min(params.get("max_depth", 1) or 15, 15)
    return params.get("n_estimators", 50) * (
        1e-3 + 4e-8 * task.rows * width(task, one_hot=False) * levels
    )


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="adaboost",
            description="AdaBoost (SAMME) over decision trees",
            build=build,
            space={
                "n_estimators": Int(20, 500, default=50, log=True),
                "learning_rate": Float(0.05, 2, default=1.0, log=True),
                "max_depth": Int(1, 12, default=1, log=True),
                "min_samples_leaf": Int(1, 20, default=1, log=True),
            },
            preprocessors=CHAINS,
            starts=(Start(order=80),),
            cost=cost,
            max_rows=rows_within_memory,
            fit=fit,
            save=to_bytes,
            load=load,
        )
    ]
