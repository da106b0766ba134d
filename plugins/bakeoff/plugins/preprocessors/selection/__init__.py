"""Feature selection for wide tables."""

from typing import Any

from bakeoff import Preprocessor, Task, hookimpl
from bakeoff.contract.space import Params

WIDE = 500


def build(params: Params, task: Task) -> Any:
    if task.features <= WIDE or task.image_shape:
        return None
    from bakeoff.plugins.preprocessors.selection.screen import Screen

    return Screen(**{"seed": task.seed, **params})


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    description = f"Of more than {WIDE} number columns, keeps those that tell the classes apart"
    return [Preprocessor("select", build, takes=("number",), use="always", description=description)]
