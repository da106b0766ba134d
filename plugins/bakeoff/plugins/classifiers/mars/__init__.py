"""Multivariate adaptive regression splines (Friedman 1991), with a logistic model on the basis."""

from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, Watch, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import describe_itself


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.mars.estimator import MARSClassifier

    return MARSClassifier(**{**layout(task), **params})


def fit(model: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    # Pruning and the logistic model follow the forward pass, and need the rest of the time.
    model.fit(X, y, weights, stop=lambda: watch.used() >= 0.6)


def cost(params: Params, task: Task) -> float:
    terms = min(params.get("max_terms") or 2 * max(task.features, 10), 80)
    responses = 1 if task.classes == 2 else task.classes
    parents = 1 if params.get("degree", 1) == 1 else 10
    forward = 1.5e-9 * parents * task.features * (responses + 2)
    return 0.02 + task.rows * terms * (forward + 1e-7 * responses)


def max_rows(task: Task) -> int:
    """About 2 GB, for the sorted columns and a few copies of the basis."""
    return 2_000_000_000 // (40 * task.features + 32 * task.classes + 2_000)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="mars",
            description="Friedman's adaptive regression splines, pruned by GCV, as in R's earth",
            build=build,
            describe=describe_itself,
            space={
                "degree": Int(1, 3, default=1),
                "max_terms": Int(11, 121, log=True),
                "penalty": Float(1.0, 6.0),
                "threshold": Float(1e-4, 1e-2, default=1e-3, log=True),
                "alpha": Float(1e-3, 30.0, default=1e-3, log=True),
                "multinomial": Choice([False, True]),
            },
            preprocessors=("",),
            starts=(
                Start(order=60),
                Start({"degree": 2, "alpha": 1.0, "multinomial": True}, order=75),
            ),
            fit=fit,
            cost=cost,
            startup=1.0,
            max_rows=max_rows,
        )
    ]
