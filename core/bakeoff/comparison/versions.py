"""Tells one version of a family's code from another."""

import hashlib
import inspect
from contextlib import suppress
from pathlib import Path

from bakeoff.contract.registry import installed
from bakeoff.search.config import steps_of
from bakeoff.search.lineup import Family


def code_digest(family: Family) -> str:
    """Of the family's source files, as they are on disk now, and those of its preprocessors."""
    registry = installed()
    steps = {step for chain in family.chains for step in steps_of(chain)}
    steps |= {name for name, p in registry.preprocessors.items() if p.use in ("always", "dense")}
    plugins = [("preprocessor", name) for name in sorted(steps)]
    plugins += [] if family.guest else [("classifier", family.classifier.name)]
    digest = hashlib.sha256(_guest_code(family))
    for origin in dict.fromkeys(registry.origins[plugin] for plugin in plugins):
        digest.update(origin.code_hash().encode())
    return digest.hexdigest()[:16]


def _guest_code(family: Family) -> bytes:
    """A pickle holds the code of a notebook or script, but only the name of a module's."""
    if family.guest is None:
        return b""
    given = family.variant.classifier
    code = getattr(given, "build", given if isinstance(given, type) else type(given))
    with suppress(TypeError, OSError):
        if code.__module__ != "__main__":
            return family.guest + Path(inspect.getfile(code)).read_bytes()
    return family.guest
