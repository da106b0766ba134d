"""A comparison's MLflow runs, as events of its journal: table, family and trial."""

import json
from typing import Any

import numpy as np

from bakeoff.comparison.ledger import Key, Ledger, Pair
from bakeoff.search.trial import Trial

TIMES = ("fit_seconds", "predict_seconds")


def record_pair(ledger: Ledger, pair: Pair) -> None:
    """Bring the runs of a table, and of one family on it, up to date."""
    name, label = pair
    facts = {key: ledger.tables[name][key] for key in ("rows", "target", "fingerprint")}
    _update(ledger, (name,), name, params={"dataset": name} | facts, tags={"bakeoff.kind": "table"})
    reason = ledger.failures.get(pair)
    scores = [] if reason or ledger.is_open(pair) else ledger.whole(pair)
    shared: dict[str, Any] = {
        "status": "FAILED" if reason else "FINISHED",
        "metrics": _means(scores, ledger.start["metric"]),
    }
    names = {"dataset": name, "family": label}
    tags = {"bakeoff.kind": "family", "code": ledger.code.get(label), "reason": reason} | names
    _update(ledger, pair, label, params=names, tags=tags, **shared)
    if scores and "inner_score" not in scores[0]:
        # With no search, the one configuration is the family's one trial.
        params = scores[0]["params"] | names | {"preprocessors": scores[0]["preprocessors"]}
        marks = {"bakeoff.kind": "trial", "trial": 0} | names
        _update(ledger, (*pair, 0), f"{label}-0", params=params, tags=marks, **shared)


def record_trial(ledger: Ledger, key: Key, trial: Trial) -> None:
    """One event is both the run and the trial, so that a kill cannot part them."""
    names = {"dataset": key.dataset, "family": key.classifier}
    tags = {"trial": trial.number, "split": key.split, "sample": key.sample, "reason": trial.reason}
    metrics = {"score": trial.score, "fold_score": trial.fold_scores}
    ledger.append(
        "run",
        key=_key(*key, trial.number),
        parent=_key(*key.pair),
        name=f"{key.classifier}-{key.split}-{trial.number}",
        started=trial.started,
        status="FAILED" if trial.failed else "FINISHED",
        params=trial.params | names | {"preprocessors": trial.preprocessors},
        metrics=trial.metrics | metrics | {name: getattr(trial, name) for name in TIMES},
        tags={"bakeoff.kind": "trial"} | names | tags,
        cell=key,
        trial=trial.to_json() | {"metrics": {}, "fold_scores": []},
    )


def delete_outdated(ledger: Ledger, label: str) -> None:
    """Remove the runs of a family that is to be redone."""
    for name in ledger.tables:
        if _key(name, label) in ledger.runs:
            ledger.append("run", key=_key(name, label), deleted=True)


def _update(ledger: Ledger, path: tuple[Any, ...], name: str, **fields: Any) -> None:
    key, parent = _key(*path), _key(*path[:-1]) if path[1:] else None
    known = ledger.runs.get(key, {})
    if any(known.get(field) != value for field, value in fields.items()):
        ledger.append("run", key=key, parent=parent, name=name, **fields)


def _means(scores: list[dict[str, Any]], metric: str) -> dict[str, Any]:
    if not scores:
        return {}
    rows = [score["metrics"] | {name: score[name] for name in TIMES} for score in scores]
    defined = {name: [row[name] for row in rows if np.isfinite(row[name])] for name in rows[0]}
    means: dict[str, Any] = {name: float(np.mean(each)) for name, each in defined.items() if each}
    return means | {"score": means.get(metric), "fold_score": defined[metric]}


def _key(*path: Any) -> str:
    return json.dumps(path)
