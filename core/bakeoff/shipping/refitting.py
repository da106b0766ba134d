"""`bakeoff.refit`.

A blend's calibration, weights and threshold belong to the class shares and the difficulty of the
table that they were fitted on. So none carries over: each is fitted on the newer table's folds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bakeoff.cli.paths import check_out
from bakeoff.data.dataset import Dataset
from bakeoff.data.labels import find_classes
from bakeoff.data.options import ColumnName
from bakeoff.errors import BakeoffError
from bakeoff.model import file
from bakeoff.model.model import Member, Model
from bakeoff.scoring.blend import Blend
from bakeoff.scoring.estimate import Estimate, cross_decide, estimate
from bakeoff.scoring.objective import Objective
from bakeoff.scoring.pooling import UNCALIBRATED
from bakeoff.search.candidates import Candidate, Candidates
from bakeoff.search.layout import Layout, choose_layout
from bakeoff.search.lineup import Family, resolve
from bakeoff.search.trial import Plan, Running
from bakeoff.shipping.inputs import ModelSource, as_model, metric_for
from bakeoff.shipping.members import as_candidate, blend_plans, cross_validate, single_plan
from bakeoff.shipping.renewal import renew
from bakeoff.shipping.rules import rules_of
from bakeoff.study import provenance
from bakeoff.study.coverage import require_learnable, untested_findings
from bakeoff.study.retraining import retrain, with_pipeline
from bakeoff.study.settings import check_count
from bakeoff.study.summary import holding_notes
from bakeoff.workers.executor import Executor
from bakeoff.workers.job import Table
from bakeoff.workers.local import open_executor


@dataclass(frozen=True, eq=False, repr=False)
class Refit:
    model: Model
    estimate: Estimate
    """From the newer table's folds."""
    scores: dict[str, float]
    validation: str
    warnings: list[str]
    rules: str | None = None
    """With `classifier`, the model as text, if its family can print one."""

    def to_json(self) -> dict[str, Any]:
        model, positive = self.model, self.model.decision.positive
        weighted = zip(model.members, model.blend.weights.tolist(), strict=True)
        return {
            "rows": model.schema.rows,
            "estimate": self.estimate.to_json(),
            "scores": self.scores,
            "validation": self.validation,
            "classes": [str(label) for label in model.classes_],
            "positive": None if positive is None else str(model.classes_[positive]),
            "threshold": model.decision.threshold,
            "members": [
                {
                    "classifier": m.family,
                    "weight": weight,
                    "preprocessors": m.preprocessors,
                    "params": m.params,
                }
                for m, weight in sorted(weighted, key=lambda pair: -pair[1])
            ],
            "rules": self.rules,
            "warnings": self.warnings,
        }

    def __repr__(self) -> str:
        return f"<Refit {self.model!r}: {self.estimate}>"


def refit(
    model: ModelSource,
    data: Any,
    target: ColumnName | None = None,
    *,
    classifier: Any = None,
    out: str | PathLike[str] | None = None,
    metric: Any = None,
    own: Sequence[Any] = (),
    jobs: int | None = None,
    reading: Mapping[str, Any] | None = None,
    trust: Sequence[str] = (),
) -> Refit:
    """Train a model's members on `data` alone, with no search. The old model stays as it is.

    classifier: in place of the blend, fit one model of this family on every row.
    out: a file for the new model, which is otherwise not saved.
    metric: for the estimate and the threshold; by default the study's.
    own: the `Classifier`s or estimators that were given to `tune` directly, which no file stores.
    target, jobs, reading, trust: as for `bakeoff.evaluate` and `bakeoff.tune`.
    """
    check_count("jobs", jobs, 0)
    old = as_model(model, trust)
    if out is not None:
        check_out(Path(out), data, None if isinstance(model, Model) else file.locate(model))
    metric, notes = metric_for(old, metric)
    guests = {**old.guests, **{c.name: c for c in (resolve(entry).classifier for entry in own)}}
    if classifier is None:
        plans = blend_plans(old, guests)
    else:
        named = guests.get(classifier, classifier) if isinstance(classifier, str) else classifier
        plan, origin = single_plan(old, resolve(named))
        plans, notes = [plan], [*notes, f"{plan.family.label} is fitted with {origin}."]
    with open_executor(jobs, None, None) as executor:
        dataset = renew(old.schema, data, target, reading or {})
        objective, dropped = _objective(old, dataset, metric)
        result = _train(old, plans, dataset, objective, executor, alone=classifier is not None)
    if out is not None:
        result.model.save(out)
    notes = [*dataset.findings, *notes, *dataset.notes, *dropped, *result.warnings]
    return replace(result, warnings=notes + holding_notes(result.model))


def _objective(old: Model, dataset: Dataset, metric: Any) -> tuple[Objective, list[str]]:
    """The positive class stays the same label, even if it is no longer the rarer one."""
    classes, was = dataset.schema.classes, old.decision.positive
    cost, min_recall = old.about["cost"], old.about["min_recall"]
    if was is not None and len(classes) == 2:
        positive = int(find_classes([old.classes_[was]], classes)[0])
        if positive >= 0:
            return Objective.create(metric, dataset.rows, classes, positive, cost, min_recall), []
    lost = "The classes have changed, so the study's cost or minimum recall no longer applies."
    return Objective.create(metric, dataset.rows, classes), [lost] * bool(cost or min_recall)


def _train(
    old: Model,
    plans: list[Plan],
    dataset: Dataset,
    objective: Objective,
    executor: Executor,
    alone: bool,
) -> Refit:
    layout = choose_layout(Table.of(dataset), old.about["seed"], None)
    require_learnable(layout)
    runs, failures = cross_validate(plans, layout, executor)
    if not runs:
        raise BakeoffError("\n  ".join(["No classifier could be fitted.", *failures]))
    chosen, blend, probabilities = _blend(runs, layout, alone)
    families = [plans[candidate.trial.number].family for candidate in chosen]
    members = tuple(map(_member, chosen, families))
    blobs = {n: blob for run in runs for r in run.results.values() for n, blob in r.blobs.items()}
    # Folds together train on every row. A holdout, or folds by time, never see some.
    if alone or len(layout.scored) < len(dataset.rows):
        members, blobs = _on_every_row(members, families, layout, executor)

    rows = layout.truth.rows
    predicted = cross_decide(objective, rows, probabilities, layout.parts)
    headline = estimate(objective, rows, probabilities, predicted, layout.prior, layout.seed)
    decision = objective.decide(rows, blend.apply([c.raw for c in chosen]).T.astype(float))
    about = old.about | {
        "refitted": True,
        "metric": objective.name,
        "cost": objective.cost,
        "min_recall": objective.min_recall,
        "estimate": headline.to_json(),
        "fingerprint": dataset.fingerprint,
        "versions": provenance.versions(families),
        "plugins": file.plugins_of(members),
    }
    guests = {family.classifier.name: family.classifier for family in families if family.guest}
    blobs = {name: blobs[name] for name in file.blobs_of(members)}
    model = Model(dataset.schema, members, blend, decision, about, blobs, guests, old.trust)
    rules = rules_of(model, families[0].classifier, dataset.blocks) if alone else None
    notes = untested_findings(layout, model.classes_)
    notes += [f"Left out of the blend: {failure}" for failure in failures]
    notes += [
        f"{m.family} trained on a sample of {m.max_rows:,} rows." for m in members if m.max_rows
    ]
    scores = objective.all_scores(rows, probabilities, predicted)
    return Refit(model, headline, scores, layout.describe(), notes, rules)


def _blend(
    runs: list[Running], layout: Layout, alone: bool
) -> tuple[list[Candidate], Blend, np.ndarray]:
    """The members, their blend, and probabilities for which nothing saw the row's own label."""
    fitted = [as_candidate(run, layout) for run in runs]
    if alone and runs[0].results[0].calibrated:
        # Calibration could move a row across the threshold, against what the printed rules say.
        as_it_is = UNCALIBRATED[None], np.ones(1), UNCALIBRATED, np.array([1.0, 0.0])
        blend = Blend(layout.prior, *as_it_is)
        return fitted, blend, blend.apply([fitted[0].raw.astype(float)]).T
    candidates = Candidates(layout)
    for candidate in fitted:
        candidates.offer(candidate)
    return *candidates.blend(), candidates.cross_fit()


def _member(candidate: Candidate, family: Family) -> Member:
    trial = candidate.trial
    identity = trial.family, trial.classifier, trial.preprocessors, trial.params
    return Member(*identity, candidate.pipelines, trial.max_rows, family.classifier.holds_rows)


def _on_every_row(
    members: tuple[Member, ...], families: list[Family], layout: Layout, executor: Executor
) -> tuple[tuple[Member, ...], dict[str, bytes]]:
    results = retrain(
        list(zip(members, families, strict=True)), layout.table, layout.seed, executor
    )
    blobs: dict[str, bytes] = {}
    for member, result in zip(members, results, strict=True):
        assert result is not None
        if result.error:
            raise BakeoffError(f"{member.family} failed on the whole table: {result.error}")
        blobs |= result.blobs
    return tuple(map(with_pipeline, members, results)), blobs
