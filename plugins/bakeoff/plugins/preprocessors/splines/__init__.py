"""Lets a linear model bend."""

from bakeoff import Int, Preprocessor, hookimpl
from bakeoff.plugins.preprocessors._deferred import builder


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    return [
        Preprocessor(
            "spline",
            builder("splines.basis:SplineBasis"),
            {"knots": Int(3, 12, default=5, log=True)},
            takes=("number",),
            keeps=True,
            use="named",
            description="Adds quadratic B-splines of each number, with knots at its quantiles",
        ),
        Preprocessor(
            "ramps",
            builder("splines.ramps:Ramps"),
            {"steps": Int(3, 32, default=8, log=True)},
            takes=("number",),
            use="named",
            description="Each number as ramps that rise from one of its quantiles to the next",
        ),
    ]
