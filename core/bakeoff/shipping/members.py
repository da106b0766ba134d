"""Which configurations a refit trains, and their fits on the folds of the newer table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bakeoff.contract.records import Classifier
from bakeoff.contract.registry import installed
from bakeoff.errors import InputError
from bakeoff.model.model import Model
from bakeoff.records import store
from bakeoff.search.candidates import Candidate, assess
from bakeoff.search.config import Config
from bakeoff.search.layout import Layout
from bakeoff.search.lineup import Family, Variant, resolve
from bakeoff.search.pacing import LIMIT_WITHOUT_BUDGET
from bakeoff.search.trial import Plan, Running, Trial
from bakeoff.study.study import Study
from bakeoff.workers.executor import Executor


def blend_plans(model: Model, guests: Mapping[str, Classifier]) -> list[Plan]:
    plans = []
    for member in model.members:
        if member.classifier not in {*guests, *installed().classifiers}:
            raise InputError(
                f"{member.classifier!r} was given to `tune` in Python, and a model does not store "
                "code.\nGive it again: bakeoff.refit(model, data, own=[...])"
            )
        family = resolve(Variant(guests.get(member.classifier, member.classifier), member.family))
        plans.append(Plan(family, Config(member.preprocessors, member.params), 0, member.max_rows))
    return plans


def single_plan(model: Model, family: Family) -> tuple[Plan, str]:
    """The family's best configuration that is known, and where that came from.

    A model that is to be read gets its family's first chain, whose columns are the plainest.
    """
    name, plain = family.classifier.name, family.own_chains[0]
    by_weight = [model.members[index] for index in np.argsort(-model.blend.weights)]
    known = [
        (trial.config, "its best configuration in the study") for trial in _trials(model, name)
    ]
    known += [
        (Config(member.preprocessors, member.params), "its configuration in the blend")
        for member in by_weight
        if member.classifier == name
    ]
    if family.classifier.describe:
        known.sort(key=lambda pair: pair[0].chain != plain)
    config, origin = known[0] if known else (family.defaults(), "its defaults")
    if family.classifier.describe and config.chain != plain:
        config = family.config(plain, config.own_params())
    return Plan(family, config, 0), origin


def cross_validate(
    plans: Sequence[Plan], layout: Layout, executor: Executor
) -> tuple[list[Running], list[str]]:
    """The plans that succeeded on every fold, with their results; and why each other did not."""
    executor.share(layout.table)
    runs, failures = {}, []
    for number, plan in enumerate(plans):
        skip = plan.family.classifier.skip
        if reason := skip and skip(layout.task):
            failures.append(f"{plan.family.label}: {reason}")
            continue
        runs[number] = run = Running(number, _within_memory(plan, layout), layout.folds)
        for index, fold in enumerate(layout.folds):
            key = "refit", number, index
            executor.submit(
                run.plan.job(key, layout.table.id, fold, layout.seed, stop_on_test=True)
            )
    while any(len(run.results) < len(run.folds) for run in runs.values()):
        for result in executor.results(timeout=0.1):
            runs[result.key[1]].results[result.key[2]] = result
    succeeded = []
    for run in runs.values():
        if errors := [result.error for result in run.results.values() if result.error]:
            failures.append(f"{run.plan.family.label}: {errors[0]}")
        else:
            succeeded.append(run)
    return succeeded, failures


def as_candidate(run: Running, layout: Layout) -> Candidate:
    results = [run.results[index] for index in range(len(run.folds))]
    raw = np.empty((len(layout.prior), len(layout.scored)), np.float32)
    for fold, result in zip(run.folds, results, strict=True):
        raw[:, layout.slots(fold)] = np.asarray(result.probabilities).T
    calibration, _, losses = assess(raw, layout)
    pipelines = tuple(result.pipeline for result in results if result.pipeline)
    return Candidate(run.trial(), raw, calibration, losses, pipelines)


def _within_memory(plan: Plan, layout: Layout) -> Plan:
    most = plan.family.classifier.max_rows
    caps = [plan.max_rows, most(layout.task) if most else None]
    binding = [cap for cap in caps if cap and cap < len(layout.table.rows)]
    # As a start, it is sure of a place on the blend's shortlist.
    return replace(
        plan, max_rows=min(binding, default=None), limit=LIMIT_WITHOUT_BUDGET, is_start=True
    )


def _trials(model: Model, classifier: str) -> list[Trial]:
    """The family's trials, the best first, if the model's study is in this folder's store."""
    folders = [folder for folder in store.all_studies() if folder.name == model.about["study"]]
    study = Study(folders[0]) if folders else None
    start: Any = study and study.last("start")
    if not study or not start or start.get("data", {}).get("target") != model.schema.target:
        return []
    trials = (Trial.from_json(event) for event in study.events if event["event"] == "trial")
    scored = [t for t in trials if t.classifier == classifier and t.score is not None]
    return sorted(scored, key=lambda t: t.score or 0.0, reverse=start["greater_is_better"])
