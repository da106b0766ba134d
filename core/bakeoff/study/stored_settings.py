"""Settings as the journal holds them."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from bakeoff.contract.space import Choice, Dimension, Float, Int
from bakeoff.data.source import describe
from bakeoff.search.lineup import Variant, resolve
from bakeoff.study.settings import Settings

DIMENSIONS: dict[str, Any] = {"float": Float, "int": Int, "choice": Choice}
IN_MEMORY = "<given in Python>"
"""Stands for what only the caller can give again: a DataFrame, a scorer, a class."""


def settings_to_json(settings: Settings) -> dict[str, Any]:
    stored = dict(vars(settings))
    if settings.classifiers is not None:
        stored["classifiers"] = [entry_to_json(entry) for entry in settings.classifiers]
    if settings.test is not None:
        stored["test"] = describe(settings.test) or IN_MEMORY
    if not isinstance(settings.metric, str):
        stored["metric"] = IN_MEMORY
    if settings.out is not None:
        stored["out"] = str(Path(settings.out).absolute())
    return stored


def settings_from_json(stored: dict[str, Any]) -> Settings:
    entries = stored["classifiers"]
    return replace(Settings(**stored), classifiers=entries and list(map(entry_from_json, entries)))


def entry_to_json(entry: Any) -> str | dict[str, Any]:
    """One entry of `classifiers`: a name, or the fields of a `Variant`."""
    if isinstance(entry, str):
        return entry
    family = resolve(entry)
    variant = family.variant
    return {
        "classifier": IN_MEMORY if family.guest else family.classifier.name,
        "label": family.label,
        "params": dict(variant.params),
        "space": {name: _dimension_to_json(each) for name, each in variant.space.items()},
        "preprocessors": list(family.own_chains) if variant.preprocessors else [],
        "tune": variant.tune,
    }


def entry_from_json(stored: str | dict[str, Any]) -> str | Variant:
    if isinstance(stored, str):
        return stored
    space = {
        name: DIMENSIONS[each["type"]](**{k: v for k, v in each.items() if k != "type"})
        for name, each in stored["space"].items()
    }
    return replace(Variant(**stored), space=space)


def _dimension_to_json(dimension: Dimension) -> dict[str, Any]:
    return {"type": type(dimension).__name__.lower(), **asdict(dimension)}
