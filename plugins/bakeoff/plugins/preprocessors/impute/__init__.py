"""Fills the blanks in numbers."""

from bakeoff import Preprocessor, hookimpl
from bakeoff.plugins.preprocessors._deferred import builder


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    return [
        Preprocessor(
            "impute",
            builder("impute.filling:Filler"),
            takes=("number",),
            use="named",
            description="Fills blanks with the median, and flags where they were",
        )
    ]
