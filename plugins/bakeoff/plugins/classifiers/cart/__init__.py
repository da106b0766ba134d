"""CART (Breiman, Friedman, Olshen and Stone, 1984), with cost-complexity pruning."""

from math import log2
from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Preprocessor, Start, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._delegation import describe_itself
from bakeoff.plugins.classifiers._size import rows_within_memory, width

CHAINS = ("impute+subsets+one_hot", "impute+target")
"""For every family that is made of CART's trees."""
SUBSET_LEVELS = range(4, 7)
"""With fewer levels, one-hot flags give every split. With more, the splits are too many."""
MOST_FLAGS = 200


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers._tabular import layout
    from bakeoff.plugins.classifiers.cart.estimator import Cart

    tree = Cart(random_state=task.seed).set_params(**params)
    tree.column_names = layout(task)["feature_names"]
    return tree


def cost(params: Params, task: Task) -> float:
    return 0.003 + 4e-8 * task.rows * log2(task.rows + 1) * width(task, one_hot=False)


def build_subsets(params: Params, task: Task) -> Any:
    from bakeoff.plugins.classifiers.cart.subsets import Subsets

    counts = {at: len(column.levels) for at, column in enumerate(task.columns)}
    levels = {at: count for at, count in counts.items() if count in SUBSET_LEVELS}
    # On a wide table the flags would outweigh the columns.
    flags = sum(2 ** (count - 1) - 1 - count for count in levels.values())
    return Subsets(levels) if 0 < flags <= MOST_FLAGS else None


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    return [
        Preprocessor(
            name="subsets",
            description="Adds a flag for each group of levels, for categories with 4 to 6",
            build=build_subsets,
            takes=("category",),
            keeps=True,
            use="named",
        )
    ]


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [
        Classifier(
            name="cart",
            description="CART: one binary tree, pruned by cost and complexity",
            build=build,
            describe=describe_itself,
            # The sizes are rpart's. Its cp of 0.01 is relative to the root, whose Gini impurity
            # is 0.5 for two even classes.
            space={
                "criterion": Choice(["gini", "entropy"]),
                "ccp_alpha": Float(1e-5, 0.1, default=0.005, log=True),
                "min_samples_split": Int(2, 100, default=20, log=True),
                "min_samples_leaf": Int(1, 50, default=7, log=True),
                "max_depth": Int(1, 30, default=30, log=True),
            },
            preprocessors=CHAINS,
            starts=(Start(order=85),),
            cost=cost,
            max_rows=rows_within_memory,
        )
    ]
