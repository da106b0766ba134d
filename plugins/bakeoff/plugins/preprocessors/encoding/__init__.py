"""Turns categories into numbers."""

from typing import Any

from bakeoff import Preprocessor, Task, hookimpl
from bakeoff.contract.space import Params
from bakeoff.plugins.preprocessors._deferred import builder

MANY_LEVELS = 24


def build_target(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.encoding.target import TargetEncoder

    return TargetEncoder(folds=task.inner_folds, **params)


def build_many_levels(params: Params, task: Task) -> Any:
    many = [index for index, column in enumerate(task.columns) if len(column.levels) > MANY_LEVELS]
    return build_target(params | {"columns": many}, task) if many else None


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    common: Any = {"takes": ("category",), "use": "named"}
    return [
        Preprocessor(
            "one_hot",
            builder("encoding.codes:OneHot"),
            description="A flag for each of a category's commonest levels; a blank is a level",
            **common,
        ),
        Preprocessor(
            "ordinal",
            builder("encoding.codes:Ordinal"),
            description="A category's levels as 0, 1, 2 and so on; a blank is -1",
            **common,
        ),
        Preprocessor(
            "target",
            build_target,
            description="Each level's shrunk class shares, cross-fitted on the training rows",
            **common,
        ),
        Preprocessor(
            "target_many",
            build_many_levels,
            keeps=True,
            description=f"Adds a target encoding of each category with over {MANY_LEVELS} levels",
            **common,
        ),
    ]
