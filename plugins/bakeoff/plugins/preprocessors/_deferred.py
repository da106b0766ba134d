"""A `build` that imports its transformer only when a fit needs it."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from bakeoff import Task
from bakeoff.contract.space import Params


def builder(name: str) -> Callable[[Params, Task], Any]:
    """For the class "MODULE:CLASS" below this package, whose arguments are its parameters."""
    return lambda params, task: resolve_name(f"{__package__}.{name}")(**params)
