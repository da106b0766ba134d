"""Puts numbers on a common scale."""

from bakeoff import Preprocessor, hookimpl
from bakeoff.plugins.preprocessors._deferred import builder

SCALERS = {
    "standardize": ("Standardizer", "Mean 0 and standard deviation 1"),
    "squash": ("Squasher", "Pulls in long tails with asinh, and standardizes"),
    "quantile": ("NormalScores", "Maps each column's ranks to a normal distribution"),
    "whiten": ("Whitener", "Adds the principal components, each with variance 1"),
}


@hookimpl
def bakeoff_preprocessors() -> list[Preprocessor]:
    return [
        Preprocessor(
            name,
            builder(f"scaling.scalers:{scaler}"),
            takes=("number",),
            keeps=name == "whiten",
            use="named",
            description=description,
        )
        for name, (scaler, description) in SCALERS.items()
    ]
