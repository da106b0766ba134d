"""Works out what a run of a comparison has to do, and refuses what would spoil its scores."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bakeoff.comparison.ledger import Ledger
from bakeoff.comparison.settings import Source
from bakeoff.comparison.subjects import Subject, named, read_again
from bakeoff.comparison.versions import code_digest
from bakeoff.contract.registry import installed
from bakeoff.data.source import describe
from bakeoff.data.wording import listed
from bakeoff.errors import InputError, did_you_mean
from bakeoff.search.lineup import Family, Variant, line_up, resolve
from bakeoff.study.stored_settings import IN_MEMORY, entry_from_json, entry_to_json


@dataclass
class Work:
    """The tables and families that have cells to run."""

    subjects: dict[str, Subject] = field(default_factory=dict)
    families: dict[str, Family] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def enlist(
    entries: Sequence[Any] | None, allow_unavailable: bool
) -> tuple[dict[str, Any], dict[str, Family]]:
    """By label: every family in its stored form, and those that can run here."""
    if entries is None:
        entries, allow_unavailable = list(installed().classifiers), True
    absent = [entry for entry in entries if allow_unavailable and _lacks(entry)]
    present = [entry for entry in entries if not any(entry is each for each in absent)]
    families = {f.label: f for f in line_up(present, optional_steps=False)} if present else {}
    if not families:
        raise InputError("No classifier that can run here was named.")
    labels = iter(families)
    stored = {}
    for entry in entries:
        if any(entry is each for each in absent):
            variant = entry if isinstance(entry, Variant) else Variant(entry)
            stored[variant.label or variant.classifier] = _absent_to_json(entry)
        else:
            stored[next(labels)] = entry_to_json(entry)
    return stored, families


def source_to_json(source: Source) -> dict[str, Any]:
    return {"name": source.name, "path": describe(source.data) or IN_MEMORY, **source.options}


def sort_sources(ledger: Ledger, given: Sequence[Source]) -> tuple[dict[str, Any], list[Source]]:
    """The data of the tables that the comparison has already, by name; and the new tables."""
    by_path = {each["path"]: name for name, each in ledger.sources.items()}
    again, new = {}, []
    for source in given:
        known = source.name or by_path.get(describe(source.data) or "")
        if known in ledger.sources:
            again[known] = source.data
        else:
            new.append(source)
    return again, named(new, ledger.sources)


def check_additions(ledger: Ledger, stored: Mapping[str, Any], redo: Sequence[str]) -> None:
    for label in redo:
        if label not in ledger.entries:
            hint = did_you_mean(label, ledger.entries)
            raise InputError(f"The comparison has no family called {label!r} to redo.{hint}")
    for label, entry in stored.items():
        if label not in redo and _plain(ledger.entries.get(label, entry)) != _plain(entry):
            raise InputError(
                f"The comparison has {label!r} already, with other settings. "
                f"Give this one another label, or replace the old one with --redo {label}."
            )


def find_work(ledger: Ledger, work: Work, data: Mapping[str, Any]) -> Work:
    """Complete `work`, which holds what has just been given, from what is stored."""
    found, edited = Work(dict(work.subjects)), []
    for label, entry in ledger.entries.items():
        pending = any(ledger.is_open((name, label)) for name in ledger.sources)
        if label in work.families or not pending:
            family = work.families.get(label) or _if_installed(entry)
        elif reason := _lacks(entry) or _is_gone(entry):
            found.unavailable[label] = reason
            continue
        else:
            family = _restored(label, entry)
        if family and _is_edited(ledger, label, family):
            edited.append(label)
        if family and pending:
            found.families[label] = family
    if mixed := [label for label in edited if label in found.families]:
        changed, command = _changed(ledger, mixed)
        raise InputError(
            f"{changed}, and scores of two versions are never mixed.\n"
            f"Restore the code, or run the earlier work afresh with {command}."
        )
    if edited:
        changed, command = _changed(ledger, edited)
        found.notes.append(f"{changed}. The results are the earlier code's; {command} renews them.")
    for name in ledger.sources:
        pending = any(ledger.is_open((name, label)) for label in found.families)
        if name not in found.subjects and (pending or name in data):
            found.subjects[name] = _reread(ledger, name, data.get(name))
    return found


def _is_edited(ledger: Ledger, label: str, family: Family) -> bool:
    return ledger.has_results(label) and code_digest(family) != ledger.code[label]


def _changed(ledger: Ledger, labels: Sequence[str]) -> tuple[str, str]:
    """What has happened to these families, and the one command that mends it."""
    redo = "bakeoff", "compare", "--extend", ledger.folder.name, "--redo", ",".join(labels)
    return (
        f"The code of {listed(labels)}, or of a preprocessor, has changed by an edit or an upgrade",
        f"`{shlex.join(redo)}`",
    )


def _reread(ledger: Ledger, name: str, data: Any) -> Subject:
    stored = dict(ledger.sources[name])
    path, _ = stored.pop("path"), stored.pop("name")
    if data is None and path == IN_MEMORY:
        raise InputError(
            f"The table {name!r} was given in Python, and is not stored.\n"
            f"Give it again, with data={{{name!r}: ...}}."
        )
    subject = read_again(Source(path if data is None else data, name, stored), ledger.settings)
    before, now = ledger.tables.get(name), subject.dataset
    if before and before["fingerprint"] != now.fingerprint:
        raise InputError(
            f"The data of {name!r} has changed since the comparison began: it had "
            f"{before['rows']:,} rows with the fingerprint {before['fingerprint']}, and now has "
            f"{len(now.rows):,} with {now.fingerprint}.\nRestore it, or start a new comparison."
        )
    return subject


def _restored(label: str, entry: Any) -> Family:
    if _name(entry) == IN_MEMORY:
        raise InputError(
            f"The classifier {label!r} was given in Python, and is not stored.\n"
            "Give it again, with classifiers=[...]."
        )
    return resolve(entry_from_json(entry))


def _if_installed(entry: Any) -> Family | None:
    try:
        return resolve(entry_from_json(entry))
    except InputError:
        return None


def _name(entry: Any) -> Any:
    return entry["classifier"] if isinstance(entry, dict) else getattr(entry, "classifier", entry)


def _lacks(entry: Any) -> str | None:
    name = _name(entry)
    classifier = installed().classifiers.get(name) if isinstance(name, str) else None
    return classifier.unavailable() if classifier else None


def _is_gone(entry: Any) -> str | None:
    known = _name(entry) in (IN_MEMORY, *installed().classifiers)
    return None if known else "is no longer installed, or does not load"


def _absent_to_json(entry: str | Variant) -> Any:
    if isinstance(entry, str):
        return entry
    # The record itself resolves without a check that its engine is installed.
    return entry_to_json(replace(entry, classifier=installed().classifiers[entry.classifier]))


def _plain(entry: Any) -> Any:
    """As it would be after a trip through the journal."""
    return json.loads(json.dumps(entry, default=str))
