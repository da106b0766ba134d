"""From a comparison's journal and archive to its `Results`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.comparison.archive import Archive
from bakeoff.comparison.ledger import SKIPPED, Ledger, Pair
from bakeoff.comparison.results import DatasetFacts, Failure, Results, Scatter
from bakeoff.data.rows import Rows
from bakeoff.records.journal import Event
from bakeoff.scoring.metrics import confusion_matrix

MEASURES = ("fit_seconds", "predict_seconds", "train_rows", "test_rows")


def gather(ledger: Ledger) -> Results:
    pairs = [pair for pair in ledger.pairs() if pair[0] in ledger.tables]
    failures = {pair: failure for pair in pairs if (failure := _why_no_score(ledger, pair))}
    scored = [pair for pair in pairs if pair not in failures]
    metric = ledger.start["metric"]
    rows = [row for pair in scored for row in _split_rows(ledger.whole(pair))]
    empty = ["dataset", "classifier", "split", metric, *MEASURES, "params"]
    return Results(
        metric,
        ledger.start["greater_is_better"],
        ledger.settings.protocol(),
        {name: _facts(table) for name, table in ledger.tables.items()},
        pd.DataFrame(rows, columns=None if rows else empty),
        tuple(failures.values()),
        dict(_confusions(ledger, scored)),
        _scatter(ledger),
        _scaling(ledger, scored, metric) if ledger.settings.scaling and scored else None,
        tuple(_notes(ledger, scored)),
    )


def _why_no_score(ledger: Ledger, pair: Pair) -> Failure | None:
    if (reason := ledger.failures.get(pair)) is not None:
        return Failure(*pair, reason, "skipped" if reason.startswith(SKIPPED) else "failed")
    if not ledger.is_open(pair):
        return None
    if lacking := ledger.start["unavailable"].get(pair[1]):
        return Failure(*pair, f"unavailable: it {lacking}", "unavailable")
    return Failure(*pair, "unfinished", "unfinished")


def _split_rows(scores: list[Event]) -> Iterator[dict[str, Any]]:
    for score in scores:
        row = {name: score[name] for name in ("dataset", "classifier", "split")} | score["metrics"]
        chosen = {"preprocessors": score["preprocessors"]} if score["preprocessors"] else {}
        if (threshold := score["decision"]["threshold"]) is not None:
            chosen["threshold"] = threshold
        yield row | {name: score[name] for name in MEASURES} | {"params": chosen | score["params"]}


def _facts(table: Event) -> DatasetFacts:
    kinds, counts = table["kinds"], table["class_counts"]
    return DatasetFacts(table["rows"], kinds, counts, table["blanks"], table["copies"])


def _confusions(ledger: Ledger, scored: list[Pair]) -> Iterator[tuple[Pair, np.ndarray]]:
    archive = Archive(ledger.folder)
    for name, table in ledger.tables.items():
        tested = [fold.test for fold in archive.folds(name)]
        rows = Rows(archive.column(name, "y")[np.concatenate(tested)], len(table["class_counts"]))
        for pair in (pair for pair in scored if pair[0] == name):
            predicted = [archive.predictions(pair, n, "predicted") for n in range(len(tested))]
            yield pair, confusion_matrix(rows, np.concatenate(predicted))


def _scatter(ledger: Ledger) -> Scatter | None:
    name = next((name for name, table in ledger.tables.items() if table["scatter"]), None)
    if name is None:
        return None
    archive, table = Archive(ledger.folder), ledger.tables[name]
    columns = zip(archive.column(name, "scatter"), table["scatter"], strict=True)
    x, y = (pd.Series(values, name=column) for values, column in columns)
    labels = np.array(list(table["class_counts"]))[archive.column(name, "y")]
    return Scatter(name, x, y, pd.Series(labels, name=table["target"]))


def _scaling(ledger: Ledger, scored: list[Pair], metric: str) -> pd.DataFrame:
    rows = []
    for pair in scored:
        # Folds differ by a row or so, and a curve wants one point for each size.
        sizes = _usual_sizes(ledger, pair)
        for key, score in ledger.scores[pair].items():
            if "reason" not in score:
                size = sizes[key.split][score["train_rows"]]
                row = {
                    "rows": min(size, score["max_rows"] or size),
                    "score": score["metrics"][metric],
                }
                shown = "dataset", "classifier", "fit_seconds", "predict_seconds", "test_rows"
                rows.append({name: score[name] for name in shown} | row)
    return pd.DataFrame(rows).sort_values("rows", kind="stable", ignore_index=True)


def _usual_sizes(ledger: Ledger, pair: Pair) -> list[dict[int, int]]:
    """For each split, from each of its sizes to the first split's, where those are within 5%."""
    samples = zip(ledger.tables[pair[0]]["samples"], ledger.whole(pair), strict=True)
    sizes = [[*each, score["train_rows"]] for each, score in samples]
    return [
        {n: next((usual for usual in sizes[0] if abs(usual - n) <= 0.05 * n), n) for n in each}
        for each in sizes
    ]


def _notes(ledger: Ledger, scored: list[Pair]) -> Iterator[str]:
    yield from ledger.notes
    yield from ledger.start["notes"]
    for name, table in ledger.tables.items():
        yield from (f"{name}: {note}" for note in table["notes"])
    for name, table in ledger.tables.items():
        settings, made = ledger.settings, len(table["samples"])
        if made < (asked := settings.repeats * (1 if settings.holdout else settings.folds)):
            yield f"{name}: its rows allow only {made} of the {asked} splits."
    for name, label in scored:
        if most := max(score["max_rows"] or 0 for score in ledger.whole((name, label))):
            yield f"{name}: {label} trained on a sample of {most:,} rows, to fit in memory."
