"""Finds combinations of columns whose cells say more than the columns do apart."""

from typing import Any

from bakeoff import Preprocessor, Task, hookimpl
from bakeoff.contract.space import Params


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.crosses.search import Crosses

    return Crosses(task.inner_folds, task.seed, **params) if task.features > 1 else None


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
        )
    ]
