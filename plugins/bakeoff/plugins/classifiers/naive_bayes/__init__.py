"""Naive Bayes for numbers, categories and text in one model."""

from typing import Any

from bakeoff import Classifier, Float, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._size import width


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.naive_bayes.estimator import NaiveBayes

    categorical, terms = task.positions("category", "flag"), task.positions("term")
    return NaiveBayes(categorical=categorical, terms=terms).set_params(**params)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="naive_bayes",
            description="Naive Bayes: Gaussian numbers, frequency tables, multinomial text",
            build=build,
            space={
                "alpha": Float(1e-3, 10, default=1.0, log=True),
                "var_smoothing": Float(1e-9, 1, default=1e-9, log=True),
            },
            preprocessors=("", "impute+quantile"),
            sparse=True,
            starts=(Start(order=56),),
            cost=lambda params, task: 0.003 + 2e-7 * task.rows * width(task, one_hot=False),
            steady=True,
        )
    ]
