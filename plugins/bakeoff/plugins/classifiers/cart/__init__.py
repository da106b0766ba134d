"""CART (Breiman, Friedman, Olshen and Stone, 1984), with cost-complexity pruning."""

from math import log2
from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._size import rows_within_memory, width


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.cart.estimator import Cart

    tree = Cart(random_state=task.seed).set_params(**params)
    tree.column_names = layout(task)["feature_names"]
    return tree


def cost(params: Params, task: Task) -> float:
    return 0.003 + 4e-8 * task.rows * log2(task.rows + 1) * width(task)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="cart",
            description="CART: one binary tree, pruned by cost and complexity",
            build=build,
            # The sizes are rpart's. Its cp of 0.01 is relative to the root, whose Gini impurity
            # is 0.5 for two even classes.
            space={
                "criterion": Choice(["gini", "entropy"]),
                "ccp_alpha": Float(1e-5, 0.1, default=0.005, log=True),
                "min_samples_split": Int(2, 100, default=20, log=True),
                "min_samples_leaf": Int(1, 50, default=7, log=True),
                "max_depth": Int(1, 30, default=30, log=True),
            },
            preprocessors=("impute+one_hot", "impute+target"),
            starts=(Start(order=85),),
            cost=cost,
            max_rows=rows_within_memory,
        )
    ]
