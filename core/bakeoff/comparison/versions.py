"""Tells one version of a family's code from another."""

import dis
import hashlib
import io
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from bakeoff.contract.registry import OWN_PACKAGE, digest_of, installed, source_files
from bakeoff.model.serial import in_library
from bakeoff.search.config import steps_of
from bakeoff.search.lineup import Family

BOOKKEEPING = {
    "__doc__",
    "__firstlineno__",
    "__slotnames__",
    "__dict__",
    "__weakref__",
    "_abc_impl",
}
"""Attributes of a class that say nothing of what it does."""


def code_digest(family: Family) -> str:
    """Of the family's source files, as they are on disk now, and those of its preprocessors."""
    registry = installed()
    steps = {step for chain in family.chains for step in steps_of(chain)}
    steps |= {name for name, p in registry.preprocessors.items() if p.use in ("always", "dense")}
    plugins = [("preprocessor", name) for name in sorted(steps)]
    plugins += [] if family.guest else [("classifier", family.classifier.name)]
    guest = io.BytesIO()
    if family.guest:
        _Portrait(guest).dump(family.variant.classifier)
    digest = hashlib.sha256(guest.getvalue())
    for origin in dict.fromkeys(registry.origins[plugin] for plugin in plugins):
        digest.update(origin.code_hash().encode())
    return digest.hexdigest()[:16]


class _Portrait(cloudpickle.Pickler):
    """Writes what an object from a script or notebook does, the same in every process.

    A plain pickle would differ with line numbers, a cell's file name and a random key for each
    class, yet hold no more than the name of what comes from the user's own modules.
    """

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self._seen: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        """What is written in place of `value`, or None for the value itself."""
        if isinstance(value, str):
            # Pickle would tell whether two equal strings are one object.
            return value.encode(errors="backslashreplace")
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, ModuleType):
            return [value.__name__, _users_source(value.__name__)]
        if isinstance(value, CodeType):
            imports = (i.argval for i in dis.get_instructions(value) if i.opname == "IMPORT_NAME")
            return [value.co_code, *value.co_consts, *value.co_names, *map(_users_source, imports)]
        if not isinstance(value, FunctionType | type):
            return None
        if id(value) in self._seen:
            return [value.__qualname__]
        self._seen.add(id(value))
        module = str(value.__module__)
        source = _users_source(module)
        if module != "__main__" and "<" not in value.__qualname__:
            return [module, value.__qualname__, source]
        return [source, *(_of_class(value) if isinstance(value, type) else _of_function(value))]


def _of_class(kind: type) -> list[Any]:
    return [*kind.__bases__, {k: v for k, v in vars(kind).items() if k not in BOOKKEEPING}]


def _of_function(function: FunctionType) -> list[Any]:
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    loads = (i for code in codes for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL")
    used = [function.__globals__.get(load.argval) for load in loads]
    return [codes[0], function.__defaults__, function.__kwdefaults__, function.__closure__, *used]


def _users_source(module: str) -> str:
    """A digest of the package that holds a module, unless it is a library."""
    top = module.partition(".")[0]
    with suppress(ImportError, ValueError, OSError):
        loaded = getattr(sys.modules.get(top), "__file__", None)
        file = loaded or (spec.origin if (spec := find_spec(top)) else None)
        if file and top not in ("__main__", OWN_PACKAGE) and not in_library(file):
            return digest_of(source_files(Path(file)))
    return ""
