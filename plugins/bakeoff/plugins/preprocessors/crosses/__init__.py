"""Finds combinations of columns that say more than the columns do apart."""

from typing import Any

from bakeoff import Int, Preprocessor, Task, hookimpl
from bakeoff.contract.space import Params


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.crosses.search import Crosses

    return Crosses(task.inner_folds, task.seed, **params) if task.features > 1 else None


def build_arithmetic(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.crosses.arithmetic import Arithmetic

    return Arithmetic(seed=task.seed, **params) if task.features > 1 else None


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    return [
        Preprocessor(
            "crosses",
            build,
            takes=("number", "category"),
            keeps=True,
            use="named",
            description="Adds target-encoded crosses of two to four columns, picked greedily",
        ),
        Preprocessor(
            "arithmetic",
            build_arithmetic,
            {"most": Int(2, 32, default=12, log=True)},
            takes=("number",),
            keeps=True,
            use="named",
            description="Adds the most telling sums, differences, products and ratios of two",
        ),
    ]
