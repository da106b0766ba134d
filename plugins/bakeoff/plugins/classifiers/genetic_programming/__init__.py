"""Decision trees evolved by genetic programming (Koza 1991)."""

from typing import Any

from bakeoff import Classifier, Float, Int, Start, Task, Watch, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import describe_itself


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.genetic_programming.estimator import EvolvedTreeClassifier

    return EvolvedTreeClassifier(**{**layout(task), "random_state": task.seed, **params})


def fit(model: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    model.fit(X, y, weights, stop=lambda: watch.used() >= 1)


def cost(params: Params, task: Task) -> float:
    trees = params.get("population", 200) * params.get("generations", 500)
    return trees * (4e-6 + 6e-10 * task.rows) + 1e-7 * task.rows * task.features


def max_rows(task: Task) -> int:
    """About 2 GB, for the matrix and a bit for every row and test."""
    return 2_000_000_000 // (48 * task.features + 500)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="genetic_programming",
            description="A compact decision tree, evolved by selection, crossover and mutation",
            build=build,
            describe=describe_itself,
            space={
                "population": Int(50, 500, default=200, log=True),
                "generations": Int(100, 1000, default=500, log=True),
                "tournament": Int(2, 12, default=7),
                "crossover": Float(0.1, 0.9, default=0.5),
                "parsimony": Float(0.2, 3.0, default=1.0, log=True),
                "max_leaves": Int(8, 128, default=64, log=True),
            },
            preprocessors=("",),
            sparse=True,
            starts=(Start(order=95),),
            fit=fit,
            cost=cost,
            startup=1.0,
            max_rows=max_rows,
        )
    ]
