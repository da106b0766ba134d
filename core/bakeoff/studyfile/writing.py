"""Writes the file that runs a study again. It is made from the journal, which has no passwords."""

import os
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import tomli_w

from bakeoff.comparison.ledger import Ledger
from bakeoff.comparison.settings import TABLE_OPTIONS
from bakeoff.records.atomic import write_text
from bakeoff.records.journal import Event
from bakeoff.records.store import StudyFolder
from bakeoff.study.stored_settings import IN_MEMORY

NONE = {"none": True}
"""Stands for Python's None, which TOML lacks."""
OF_ONE_RUN = ("name", "out", "scheduler", "jobs", "memory")
"""A second run must not overwrite the first's results, and may be on another machine."""


def write_tune(folder: StudyFolder, events: list[Event]) -> None:
    settings = dict(events[0]["settings"])
    starts = [event for event in events if event["event"] == "start"]
    if len(starts) > 1:
        # Of a study that was resumed: the trials and the time that its runs had together.
        trials = sum(event["event"] == "trial" for event in events)
        clocked = any(start["budget"] for start in starts)
        settings |= {"trials": None, "budget": _seconds(events)} if clocked else {"trials": trials}
    entries = settings.pop("classifiers")
    _write(folder, "tune", {"data": events[0]["source"] or IN_MEMORY} | settings, entries)


def write_comparison(ledger: Ledger) -> None:
    # Each table has all of its own options.
    settings = {k: v for k, v in ledger.stored_settings.items() if k not in TABLE_OPTIONS}
    if settings["holdout"]:
        del settings["folds"]
    settings["allow_unavailable"] |= bool(ledger.start["unavailable"])
    settings["data"] = list(ledger.sources.values())
    _write(ledger.folder, "compare", settings, list(ledger.entries.values()))


def _write(folder: StudyFolder, kind: str, settings: dict[str, Any], entries: Any) -> None:
    document = {"kind": kind} | {k: v for k, v in settings.items() if k not in OF_ONE_RUN}
    if entries and not all(isinstance(entry, str) for entry in entries):
        entries = [_entry({"classifier": e} if isinstance(e, str) else e) for e in entries]
    text = tomli_w.dumps(_given(document | {"classifiers": entries}))
    # A file's name need not be valid Unicode.
    write_text(folder.study_file, os.fsencode(text).decode(errors="replace"))


def _entry(stored: Mapping[str, Any]) -> dict[str, Any]:
    space = {name: _dimension(each) for name, each in stored.get("space", {}).items()}
    return _given({**stored, "params": _with_none(stored.get("params", {})), "space": space})


def _dimension(stored: Mapping[str, Any]) -> dict[str, Any]:
    kept = _given(stored)
    if stored["type"] == "choice":
        kept |= {"options": stored["options"], "default": stored["default"]}
    return _with_none(kept)


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value not in (None, [], {})}


def _with_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_none(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_none(each) for each in value]
    return NONE if value is None else value


def _seconds(events: list[Event]) -> int:
    total = 0.0
    for before, event in pairwise(events):
        total += 0 if event["event"] == "start" else event["time"] - before["time"]
    return max(round(total), 1)
