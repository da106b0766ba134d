"""Images as one number for each channel of each pixel."""

from typing import Any

from bakeoff import Preprocessor, Task, hookimpl
from bakeoff.contract.space import Params


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.pixels.brightness import Brightness

    return Brightness()


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    description = "An image's pixels as numbers from 0 to 1"
    return [Preprocessor("pixels", build, takes=("image",), use="always", description=description)]
