"""Friedman's gradient boosting machine (2001), with exact splits."""

from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, Watch, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._size import outputs, rows_within_memory, width
from bakeoff.plugins.classifiers.cart import CHAINS


def build(params: Params, task: Task) -> Any:
    from sklearn.ensemble import GradientBoostingClassifier

    return GradientBoostingClassifier(**{"random_state": task.seed} | params)


def fit(estimator: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    estimator.fit(X, y, sample_weight=weights, monitor=lambda *_: watch.used() >= 1)


def save(estimator: Any) -> bytes:
    import numpy as np

    from bakeoff.plugins.classifiers._tree_sum import TreeSum

    # Two classes have one tree a round, for the second class.
    first = estimator.n_classes_ - estimator.n_trees_per_iteration_
    # The exponential loss scores half the log-odds.
    rate = estimator.learning_rate * (2 if estimator.loss == "exponential" else 1)
    trees, labels = [], []
    for (_, column), tree in np.ndenumerate(estimator.estimators_):
        trees.append(tree.tree_)
        labels.append(np.full(tree.tree_.node_count, first + column))
    values = [rate * tree.value.ravel() for tree in trees]
    prior = (
        np.ones(estimator.n_classes_) if estimator.init == "zero" else estimator.init_.class_prior_
    )
    return TreeSum.of(np.log(prior.clip(min=np.finfo(float).eps)), trees, labels, values).to_bytes()


def load(data: bytes) -> Any:
    from bakeoff.plugins.classifiers._tree_sum import TreeSum

    return TreeSum.from_bytes(data)


def cost(params: Params, task: Task) -> float:
    trees = params.get("n_estimators", 100) * outputs(task)
    cells = task.rows * params.get("subsample", 1) * width(task, one_hot=False)
    return trees * (4e-4 + 3e-8 * cells * (params.get("max_depth", 3) or 20))


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="gbm",
            description="Friedman's gradient boosting machine",
            build=build,
            space={
                "n_estimators": Int(30, 500, default=100, log=True),
                "learning_rate": Float(0.01, 0.5, default=0.1, log=True),
                "max_depth": Int(1, 7, default=3),
                "min_samples_leaf": Int(1, 50, default=1, log=True),
                "subsample": Float(0.4, 1.0, default=1.0),
                "max_features": Float(0.1, 1.0, default=1.0),
            },
            preprocessors=CHAINS,
            starts=(Start(order=70),),
            cost=cost,
            max_rows=rows_within_memory,
            fit=fit,
            save=save,
            load=load,
        )
    ]
