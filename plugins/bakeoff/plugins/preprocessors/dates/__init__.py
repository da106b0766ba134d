"""Dates as numbers that a classifier can use."""

from typing import Any

from bakeoff import Preprocessor, Task, hookimpl
from bakeoff.contract.space import Params


def build(params: Params, task: Task) -> Any:
    from bakeoff.plugins.preprocessors.dates.parts import DateParts

    return DateParts()


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    description = "A date's trend, calendar fields and cycles, and the days between dates"
    return [Preprocessor("dates", build, takes=("date",), use="always", description=description)]
