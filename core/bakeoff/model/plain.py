"""The stored form of fitted objects that are only arrays and plain values.

skops could store them too, but importing it takes several times as long as a prediction.
"""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from bakeoff.model import archive

MARK = b"plain\n"


class Plain:
    """Its attributes are arrays, what JSON can hold, and lists and other `Plain`s of those."""

    stored_as: ClassVar[type | None] = None
    """A base class that can predict from the same attributes, and imports less."""


def dumps(fitted: Plain) -> bytes:
    arrays: dict[str, np.ndarray] = {}

    def encoded(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if isinstance(value, Plain):
            kind = value.stored_as or type(value)
            fields = {name: encoded(each) for name, each in vars(value).items()}
            return {"class": f"{kind.__module__}.{kind.__name__}", "fields": fields}
        if isinstance(value, dict):
            raise TypeError("a plain object cannot hold a dict")
        return [encoded(each) for each in value] if isinstance(value, list | tuple) else value

    return MARK + archive.pack(encoded(fitted), arrays)


def loads(data: bytes, find: Callable[[str], Any]) -> Any:
    """`find` gives the class of a name, if it is trusted. None of the class's code is run."""
    tree, arrays = archive.unpack(data[len(MARK) :])

    def decoded(value: Any) -> Any:
        if not isinstance(value, dict):
            return [decoded(each) for each in value] if isinstance(value, list) else value
        if "array" in value:
            return arrays[value["array"]]
        kind = find(value["class"])
        if not (isinstance(kind, type) and issubclass(kind, Plain)):
            raise TypeError(f"{value['class']} is not stored in this form")
        fitted = object.__new__(kind)
        vars(fitted).update({name: decoded(each) for name, each in value["fields"].items()})
        return fitted

    return decoded(tree)
