"""What a study was made from, so that a resumed one can tell if that has changed."""

import platform
from collections.abc import Sequence
from typing import Any

from bakeoff.contract.registry import installed
from bakeoff.data.dataset import Dataset
from bakeoff.errors import InputError
from bakeoff.records.journal import Event
from bakeoff.search.lineup import Family
from bakeoff.workers.inventory import version_of

LIBRARIES = ("bakeoff", "numpy", "pandas", "scipy", "scikit-learn", "skops", "optuna", "mlflow")


def versions(families: Sequence[Family]) -> dict[str, str]:
    """Of Python, the core's libraries, the plugins' packages and the engines that they name."""
    names = {origin.package for origin in installed().origins.values()}
    names |= {name for family in families for name in family.classifier.requires}
    found = {name: version_of(name) for name in [*LIBRARIES, *sorted(names)]}
    return {"python": platform.python_version()} | {n: v for n, v in found.items() if v}


def plugin_code(families: Sequence[Family]) -> dict[str, str]:
    """A digest of each third-party plugin that takes part. Built-ins change only with Bakeoff."""
    taking_part = {family.classifier.name for family in families if not family.guest}
    return {
        f"{kind} {plugin.name}": origin.code_hash()
        for kind, plugin, origin in installed()
        if not origin.own and (kind == "preprocessor" or plugin.name in taking_part)
    }


def describe_data(dataset: Dataset) -> dict[str, Any]:
    """What is recorded of a table: no row of it."""
    return {
        "name": dataset.name,
        "source": dataset.source,
        "fingerprint": dataset.fingerprint,
        "rows": len(dataset.rows),
        "target": dataset.schema.target,
        "columns": [
            {"name": column.name, "kind": column.kind, "used": column.used, "why": column.why}
            for column in dataset.schema.columns
        ],
        "class_counts": dataset.class_counts,
    }


def check_unchanged(events: list[Event], dataset: Dataset, families: Sequence[Family]) -> None:
    """Refuse to mix trials from different data, or from two versions of a plugin."""
    tried = {event["classifier"] for event in events if event["event"] == "trial"}
    now = plugin_code(families)
    for start in (event for event in events if event["event"] == "start"):
        if start["data"]["fingerprint"] != dataset.fingerprint:
            raise InputError(
                f"The data has changed since the study began: it had {start['data']['rows']:,} "
                f"rows with the fingerprint {start['data']['fingerprint']}, and now has "
                f"{len(dataset.rows):,} with {dataset.fingerprint}.\n"
                "Start a new study, or retrain the model with `bakeoff refit`."
            )
        for plugin, digest in start["plugins"].items():
            kind, name = plugin.split()
            if now.get(plugin) != digest and (kind == "preprocessor" or name in tried):
                how = "has changed" if plugin in now else "is no longer installed"
                raise InputError(
                    f"The code of the {kind} plugin {name!r} {how} since the study ran. "
                    "Restore it, or start a new study."
                )
