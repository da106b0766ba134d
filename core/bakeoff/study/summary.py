"""A study's result as plain data: what `--json` prints, and what the journal keeps."""

from collections import Counter, defaultdict
from typing import Any

from bakeoff.data.dataset import Dataset
from bakeoff.model.model import Model
from bakeoff.scoring.estimate import Estimate
from bakeoff.search.search import Search
from bakeoff.search.trial import Trial
from bakeoff.study.coverage import untested_findings


def summarise(
    search: Search,
    model: Model,
    dataset: Dataset,
    estimate: Estimate,
    scores: dict[str, float],
    test: dict[str, Any] | None,
    notes: list[str],
) -> dict[str, Any]:
    members = [
        {
            "classifier": member.family,
            "weight": weight,
            "preprocessors": member.preprocessors,
            "params": member.params,
            "fits": len(member.pipelines),
        }
        for member, weight in zip(model.members, model.blend.weights.tolist(), strict=True)
    ]
    weights: Counter[str] = Counter()
    for member in members:
        weights[member["classifier"]] += member["weight"]
    findings = [*dataset.findings, *untested_findings(search.layout, model.classes_)]
    if not estimate.beats_baseline:
        findings.append("The model cannot be told from the baseline, which ignores every column.")
    passed_over = {s.family.label: s.passed_over for s in search.schedule.standings.values()}
    two_classes = len(model.classes_) == 2
    return {
        "trials": len(search.trials),
        "estimate": estimate.to_json(),
        "leaderboard": [
            row | {"weight": weights[row["classifier"]]} for row in leaderboard(search)
        ],
        "failures": failures(search),
        "warnings": findings
        + notes
        + _model_notes(search, model)
        + (test or {}).get("warnings", []),
        "findings": findings,
        "validation": search.layout.describe(),
        "scores": scores,
        "classes": [str(label) for label in model.classes_],
        "positive": str(model.classes_[model.decision.positive]) if two_classes else None,
        "threshold": model.decision.threshold,
        "members": sorted(members, key=lambda member: -member["weight"]),
        "holds_rows": sorted({member.family for member in model.members if member.holds_rows}),
        "not_tried": {label: why for label, why in passed_over.items() if why},
        "test": test,
    }


def leaderboard(search: Search) -> list[dict[str, Any]]:
    """Each family that finished a trial, with its best one; the best family first."""
    by_family: dict[str, list[Trial]] = defaultdict(list)
    for trial in search.trials:
        by_family[trial.family].append(trial)
    ranked = {trial.family: trial for trial in reversed(search.ranking())}
    return [
        {
            "classifier": best.family,
            "score": best.score,
            "trials": sum(not trial.failed for trial in by_family[best.family]),
            "seconds": sum(trial.seconds for trial in by_family[best.family]),
            "preprocessors": best.preprocessors,
            "params": best.params,
        }
        for best in sorted(ranked.values(), key=search.rank)
    ]


def failures(search: Search) -> list[dict[str, Any]]:
    """Each distinct reason why a family's trials failed, or why a named family had none."""
    in_order = sorted(search.trials, key=lambda trial: trial.number)
    latest = {trial.family: trial for trial in in_order}
    # A resumed study makes up for a trial that it had to abandon.
    failed = (t for t in in_order if t.failed and (not t.abandoned or t is latest[t.family]))
    counts = Counter((trial.family, trial.reason) for trial in failed)
    for label, standing in search.schedule.standings.items():
        if standing.family.named and standing.passed_over:
            counts[label, f"not tried: {standing.passed_over}"] = 0
    return [
        {"classifier": family, "reason": reason, "trials": count}
        for (family, reason), count in counts.items()
    ]


def _model_notes(search: Search, model: Model) -> list[str]:
    notes = []
    if dropped := [label for label, s in search.schedule.standings.items() if s.dropped]:
        notes.append(f"Dropped after repeated failures: {', '.join(dropped)}.")
    largest: dict[str, int] = {}
    for trial in (trial for trial in search.trials if not trial.failed):
        rows = trial.max_rows or search.layout.task.rows
        largest[trial.family] = max(largest.get(trial.family, 0), rows)
    sampled = [
        f"{f} ({rows:,} rows)" for f, rows in largest.items() if rows < search.layout.task.rows
    ]
    if sampled:
        notes.append(f"Trained on a sample, to fit in time or memory: {', '.join(sampled)}.")
    return notes + holding_notes(model)


def holding_notes(model: Model) -> list[str]:
    notes = []
    if holding := sorted({member.family for member in model.members if member.holds_rows}):
        notes.append(
            f"The model holds training rows, in {' and '.join(holding)}. "
            "--no-hold-rows leaves such families out."
        )
    return notes
