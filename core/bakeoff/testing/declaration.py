"""What is checked of every kind of plugin."""

import subprocess
import sys
from functools import cache, partial
from typing import Any

from bakeoff.contract.records import Plugin
from bakeoff.contract.registry import KINDS, installed
from bakeoff.contract.space import Space, flaw_in
from bakeoff.errors import InputError
from bakeoff.testing.verdict import Check, require

SLOW_IMPORTS = ("pandas", "scipy", "sklearn")
DECLARE = """
import importlib, sys
from bakeoff.contract.registry import Origin, Registry
module, *sys.path[:] = sys.argv[1:]
registry = Registry()
registry.add(importlib.import_module(module), Origin("", "", module))
for _, plugin, _ in registry:
    plugin.unavailable()
print(*sys.modules)
"""


def record_of(kind: str, given: Any) -> Any:
    """The record that `given` is or names, if it can run here."""
    if isinstance(given, str):
        return installed().find(kind, given)
    if not isinstance(given, KINDS[kind]):
        raise InputError(f"Expected a {KINDS[kind].__name__} or its name, not {given!r}.")
    if reason := given.unavailable():
        raise InputError(f"The {kind} {given.name!r} is unavailable: it {reason}")
    return given


def declaration_checks(kind: str, plugin: Plugin) -> list[Check]:
    checks = []
    if origin := installed().origins.get((kind, plugin.name)):
        checks.append(
            Check(
                "is declared without importing an engine",
                partial(_imports_no_engine, origin.module, plugin),
                "Import inside the plugin's functions, and keep estimator classes in a second "
                "module. Every bakeoff command imports the declaration.",
            )
        )
    if hasattr(plugin, "space"):
        checks.append(
            Check(
                "has a well-formed space",
                partial(_well_formed, plugin.space),
                "Map each parameter's name to a Float, an Int or a Choice. `when` may name only "
                "parameters that come earlier.",
                essential=True,
            )
        )
    return checks


def _imports_no_engine(module: str, plugin: Plugin) -> None:
    engines = _imported_by(module) & {*SLOW_IMPORTS, *plugin.requires}
    require(not engines, f"declaring it in {module} imports {', '.join(sorted(engines))}")


@cache
def _imported_by(module: str) -> set[str]:
    command = [sys.executable, "-P", "-c", DECLARE, module, *sys.path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    require(done.returncode == 0, done.stderr.strip().rpartition("\n")[2])
    return set(done.stdout.splitlines()[-1].split())


def _well_formed(space: Space) -> None:
    flaw = flaw_in(space)
    require(not flaw, str(flaw))
