"""Weka's ARFF, dense or sparse. The last attribute is the target."""

from typing import Any

from bakeoff import Loader, RawTable, hookimpl
from bakeoff.plugins.loaders.files import suffix


def load(path: str, **options: Any) -> RawTable:
    from bakeoff.plugins.loaders.arff_table import read

    return read(path, **options)


@hookimpl
def bakeoff_loaders() -> list[Loader]:
    return [
        Loader(
            "arff",
            lambda source: suffix(source) == ".arff",
            load,
            description="Weka's ARFF, dense or sparse",
            options=("encoding",),
        )
    ]
