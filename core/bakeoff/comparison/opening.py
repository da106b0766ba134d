"""Opens a comparison's folder: anew, or to continue or extend it."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bakeoff.comparison import nesting, planning
from bakeoff.comparison.comparison import Comparison
from bakeoff.comparison.ledger import Ledger
from bakeoff.comparison.planning import Work
from bakeoff.comparison.session import Session, split_new
from bakeoff.comparison.settings import TABLE_OPTIONS, Settings, Source, as_sources
from bakeoff.comparison.subjects import Subject, named, read_new
from bakeoff.data.source import describe
from bakeoff.errors import InputError
from bakeoff.records import store
from bakeoff.records.journal import Event
from bakeoff.records.store import StudyFolder
from bakeoff.scoring.objective import check_metric
from bakeoff.study.api import Crew
from bakeoff.study.settings import as_entries
from bakeoff.study.stored_settings import IN_MEMORY


def begin(
    data: Any, settings: Settings, crew: Crew, stem: str | None = None, notes: Sequence[str] = ()
) -> Comparison:
    check_metric(settings.metric)
    entries, families = planning.enlist(settings.classifiers, settings.allow_unavailable)
    sources = named(as_sources(data))
    if not sources:
        raise InputError("Name at least one table to compare on.")
    subjects = read_new(sources, settings, TABLE_OPTIONS)
    _refuse_twins(sources, subjects)
    stored = vars(settings) | {"classifiers": list(entries), "scheduler": None}
    stored["metric"] = settings.metric if isinstance(settings.metric, str) else IN_MEMORY
    plan = {"tables": _stored(sources, subjects), "families": entries, "notes": notes}
    stem = stem or (subjects[0].name if len(subjects) == 1 else "comparison")
    with store.new_study(settings.name, stem, "compare", settings=stored, **plan) as folder:
        try:
            ledger = Ledger(folder)
            ledger.settings = settings
            given = Work({subject.name: subject for subject in subjects}, families)
            work = planning.find_work(ledger, given, {})
            splits = split_new(ledger, work)
        except Exception:
            shutil.rmtree(folder.path, ignore_errors=True)
            raise
        return Session(ledger, work, crew).run(splits)


def reopen(
    folder: StudyFolder, events: list[Event], data: Any, more: dict[str, Any], crew: Crew
) -> Comparison:
    """Run what is left. `data` and `classifiers` may give again what could not be stored."""
    if fixed := more.keys() - {"classifiers", "metric"}:
        raise InputError(
            f"A comparison takes no more {' or '.join(sorted(fixed))}: every family gets the same. "
            f"`bakeoff compare --extend {folder.name}` adds tables or families."
        )
    ledger = Ledger(folder, events)
    sources = [] if data is None else as_sources(data)
    if len(sources) == len(ledger.sources):
        pairs = zip(sources, ledger.sources, strict=True)
        sources = [replace(source, name=source.name or name) for source, name in pairs]
    if planning.sort_sources(ledger, sources)[1]:
        names = ", ".join(ledger.sources)
        raise InputError(f"Give all of the comparison's tables again, in their order: {names}.")
    return extend(ledger, sources, more.pop("classifiers", ()), (), more, crew)


def extend(
    ledger: Ledger, data: Any, classifiers: Any, redo: Any, options: dict[str, Any], crew: Crew
) -> Comparison:
    """Nothing is written until every check has passed, so a refusal loses nothing."""
    settings = ledger.settings = _continued(ledger, options)
    wanted, redo = as_entries(classifiers), as_entries(redo)
    entries, families = planning.enlist(wanted, False) if wanted else ({}, {})
    planning.check_additions(ledger, entries, redo)
    again, sources = planning.sort_sources(ledger, as_sources(data))
    if not sources and (own := sorted(options.keys() & set(TABLE_OPTIONS))):
        _refuse_changes(ledger, {name: options[name] for name in own})
    subjects = read_new(sources, settings, options.keys() if sources else ())
    plan = {"tables": _stored(sources, subjects), "families": entries, "redo": redo}

    trial_run = Ledger(ledger.folder)
    trial_run.settings = settings
    trial_run.take({"event": "plan", **plan})
    work = planning.find_work(trial_run, Work({s.name: s for s in subjects}, families), again)
    for label in work.unavailable.keys() & redo:
        raise InputError(f"{label!r} cannot be redone: it {work.unavailable[label]}")
    splits = split_new(trial_run, work)

    if ledger.state == "finished" and not work.families and not (sources or redo):
        return Session(ledger, work, crew).deliver()
    # If a kill comes between these, the next run records the family's old scores again.
    for label in redo:
        nesting.delete_outdated(ledger, label)
    if any(plan.values()):
        ledger.append("plan", **plan)
    return Session(ledger, work, crew).run(splits)


def _continued(ledger: Ledger, options: dict[str, Any]) -> Settings:
    stored = ledger.settings
    if isinstance(stored.metric, str) and stored.metric == IN_MEMORY:
        if "metric" not in options:
            raise InputError("The comparison's scorer is not stored. Give it again as `metric`.")
        stored = replace(stored, metric=options.pop("metric"))
    free = {*TABLE_OPTIONS, "fit_limit"}
    for name, value in options.items():
        if name not in free and getattr(stored, name, None) != value:
            raise InputError(f"A stored comparison cannot change its {name}. Start a new one.")
    given = Settings.of(**{name: options[name] for name in options.keys() & free})
    return replace(stored, **{name: getattr(given, name) for name in options.keys() & free})


def _refuse_changes(ledger: Ledger, options: dict[str, Any]) -> None:
    """With no new table, a table's option may only repeat what the comparison began with."""
    for name, value in options.items():
        if as_entries(value) != as_entries(ledger.stored_settings[name]):
            raise InputError(
                f"`{name}` applies only to tables that are added. Stored ones cannot change."
            )


def _stored(sources: Sequence[Source], subjects: Sequence[Subject]) -> list[dict[str, Any]]:
    pairs = zip(sources, subjects, strict=True)
    return [planning.source_to_json(replace(s, options=subject.options)) for s, subject in pairs]


def _refuse_twins(sources: Sequence[Source], subjects: Sequence[Subject]) -> None:
    """The tests across tables would count one piece of evidence twice."""
    seen = set()
    for source, subject in zip(sources, subjects, strict=True):
        identity = describe(source.data), subject.dataset.fingerprint
        if identity[0] and identity in seen:
            raise InputError(f"{identity[0]} is named twice.")
        seen.add(identity)
