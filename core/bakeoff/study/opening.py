"""Checks a study's inputs, and opens its folder: anew, or where an earlier run left off."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from bakeoff.cli.paths import check_out
from bakeoff.data import source
from bakeoff.data.dataset import prepare, prepare_labelled
from bakeoff.errors import InputError
from bakeoff.records import store
from bakeoff.records.journal import Event
from bakeoff.records.store import StudyFolder
from bakeoff.scoring.objective import Objective, check_metric, parse_cost
from bakeoff.search.lineup import Family, line_up
from bakeoff.study.api import Crew
from bakeoff.study.provenance import check_unchanged
from bakeoff.study.settings import Settings, as_entries, check_count, parse_seconds
from bakeoff.study.stored_settings import IN_MEMORY, settings_from_json, settings_to_json
from bakeoff.study.study import Study
from bakeoff.study.tuning import Inputs, Tuning, close_records

LEAST_TO_FINISH = 5.0
"""The seconds that a resumed study gets if less of its budget is left."""


def begin(data: Any, labels: Any, settings: Settings, crew: Crew) -> Study:
    families = _families(settings)
    if settings.out is not None:
        check_out(Path(settings.out), data, settings.test)
    announced = {"source": source.describe(data), "settings": settings_to_json(settings)}
    with store.new_study(settings.name, source.stem(data), "tune", **announced) as folder:
        try:
            tuning = Tuning(folder, [], _read(data, labels, settings, families), settings, crew)
        except BaseException:
            shutil.rmtree(folder.path, ignore_errors=True)
            raise
        return tuning.run()


def reopen(
    folder: StudyFolder, events: list[Event], data: Any, more: dict[str, Any], crew: Crew
) -> Study:
    if not more.keys() & {"budget", "trials"} and Study(folder).recorded_state == "finished":
        close_records(folder, crew)
        return Study(folder)
    settings = _continued(settings_from_json(events[0]["settings"]), events, more)
    data = events[0]["source"] if data is None else data
    _ask_for_missing(folder.name, data, settings)
    inputs = _read(data, None, settings, _families(settings))
    check_unchanged(events, inputs.dataset, inputs.families)
    return Tuning(folder, events, inputs, settings, crew).run()


def _families(settings: Settings) -> list[Family]:
    check_metric(settings.metric)
    return line_up(settings.classifiers, allow_rows=settings.hold_rows)


def _read(data: Any, labels: Any, settings: Settings, families: list[Family]) -> Inputs:
    options = settings.data_options()
    dataset = prepare(data, options, labels)
    schema, cost = dataset.schema, settings.cost
    objective = Objective.create(
        settings.metric,
        dataset.rows,
        schema.classes,
        positive=None if settings.positive is None else schema.class_index(settings.positive),
        cost=parse_cost(cost) if isinstance(cost, str) else cost and tuple(cost),
        min_recall=settings.min_recall,
    )
    try:
        test = None if settings.test is None else prepare_labelled(settings.test, schema, options)
    except InputError as error:
        raise InputError(f"In the table for --test: {error}") from error
    return Inputs(dataset, test, families, objective)


def _continued(settings: Settings, events: list[Event], more: dict[str, Any]) -> Settings:
    """The settings of the next run: what the last one left undone, or what is added to it."""
    if unknown := more.keys() - {"budget", "trials", "test", "metric", "classifiers"}:
        raise InputError(f"A resumed study cannot change its {', '.join(sorted(unknown))}.")
    starts = [event for event in events if event["event"] == "start"]
    budget, trials = settings.budget, settings.trials
    if starts:
        budget, trials = starts[-1]["budget"], starts[-1]["trials"]
        used = events[-1]["time"] - starts[-1]["time"]
        budget = budget and max(budget - used, min(budget, LEAST_TO_FINISH))
    done = sum(event["event"] == "trial" for event in events)
    if "trials" in more:
        check_count("trials", more["trials"], 1)
        budget, trials = None, max(done, trials or 0) + more["trials"]
    if "budget" in more:
        budget, trials = parse_seconds(more["budget"]), trials if done < (trials or 0) else None
    again = {name: more[name] for name in more.keys() & {"test", "metric"}}
    if "classifiers" in more:
        again["classifiers"] = as_entries(more["classifiers"])
    return replace(settings, budget=budget, trials=trials, **again)


def _ask_for_missing(name: str, data: Any, settings: Settings) -> None:
    given = {"test": [settings.test], "metric": [settings.metric]}
    given["classifiers"] = [getattr(e, "classifier", e) for e in settings.classifiers or ()]
    missing = ["data"] * (data is None) + [
        argument
        for argument, values in given.items()
        if any(isinstance(value, str) and value == IN_MEMORY for value in values)
    ]
    if missing:
        arguments = ", ".join(f"{argument}=..." for argument in missing)
        raise InputError(
            f"The study {name!r} was given objects in Python that it does not store.\n"
            f"Give them again: bakeoff.resume({name!r}, {arguments})"
        )
