"""What is installed on a machine, so that a job goes only where it would mean the same."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version

from bakeoff.contract.registry import installed

MODEL_LIBRARIES = ("scikit-learn", "skops")
"""A model that another version of these saved may not load, or may predict otherwise."""


@dataclass(frozen=True)
class Inventory:
    """Each table maps a name, such as "the classifier svm", to a description of its version."""

    common: dict[str, str]
    """What every job depends on."""
    plugins: dict[str, str]
    """What only the jobs that name it depend on."""

    def unfit(self, other: "Inventory") -> str | None:
        """Why the other machine can run no job of this one's."""
        names = sorted(self.common.keys() | other.common.keys())
        found = (_difference(name, self.common.get(name), other.common.get(name)) for name in names)
        return "; ".join(filter(None, found)) or None

    def gaps(self, other: "Inventory") -> dict[str, str]:
        """The plugins whose jobs the other machine cannot run, each with the reason."""
        found = {n: _difference(n, own, other.plugins.get(n)) for n, own in self.plugins.items()}
        return {name: reason for name, reason in found.items() if reason}


def plugin_name(kind: str, name: str) -> str:
    return f"the {kind} {name}"


def take_inventory() -> Inventory:
    inventory = Inventory({name: str(version_of(name)) for name in MODEL_LIBRARIES}, {})
    for kind, plugin, origin in installed():
        if kind == "loader" or plugin.unavailable():
            continue
        parts = [origin.version] + ([] if origin.own else [f"code {origin.code_hash()}"])
        parts += [f"{name} {version_of(name)}" for name in plugin.requires if version_of(name)]
        automatic = getattr(plugin, "use", None) in ("always", "dense")
        table = inventory.common if automatic else inventory.plugins
        table[plugin_name(kind, plugin.name)] = ", ".join(parts)
    return inventory


@cache
def version_of(name: str) -> str | None:
    # Some engines come in a build of their own for machines with no GPU.
    for distribution in (name, f"{name}-cpu"):
        with suppress(PackageNotFoundError):
            return version(distribution)
    return None


def _difference(name: str, own: str | None, other: str | None) -> str | None:
    if own is None:
        return f"has {name}, which is not installed here"
    if other is None:
        return f"lacks {name}"
    # What follows a plus names a build, such as PyTorch's for a GPU.
    if re.sub(r"\+\w+", "", own) != re.sub(r"\+\w+", "", other):
        return f"has another version of {name} ({other}, not {own})"
    return None
