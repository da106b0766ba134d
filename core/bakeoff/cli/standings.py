"""Prints a finished `compare`."""

import os
import signal
from typing import TYPE_CHECKING, Any

import typer

from bakeoff.cli.output import print_json, print_table, say, warn
from bakeoff.cli.summary import show_study

if TYPE_CHECKING:
    from bakeoff.comparison.comparison import Comparison

MOST_COLUMNS = 7
"""With more tables than this, their scores are left to the report."""


def show_result(result: Any, as_json: bool) -> None:
    """Print a `Study` or a `Comparison`."""
    (show_study if hasattr(type(result), "leaderboard") else show_comparison)(result, as_json)


def show_comparison(comparison: "Comparison", as_json: bool) -> None:
    warn(comparison.warnings)
    if as_json:
        print_json(comparison.summary)
    else:
        _print(comparison)
    if comparison.recorded_state == "interrupted":
        raise typer.Exit(128 + signal.SIGINT)


def _print(comparison: "Comparison") -> None:
    found, results = comparison.statistics, comparison.results
    if not found.scores.empty:
        say(f"Mean {results.metric} ± its standard deviation. {results.protocol}\n")
        print_table(*_scores(comparison))
    if exponents := comparison.summary["scaling"]:
        say()
        print_table(list(exponents[0]), [list(row.values()) for row in exponents])
    say()
    where: dict[tuple[str, str], list[str]] = {}
    for failure in found.missing.values():
        where.setdefault((failure.classifier, failure.reason), []).append(failure.dataset)
    for (label, reason), names in where.items():
        tables = "any table" if len(names) == len(results.datasets) > 1 else ", ".join(names)
        say(f"No score for {label} on {tables}: {reason}")
    for sentence in found.verdict:
        say(sentence)
    say(f"\nStudy:  {comparison.name}")
    if comparison.recorded_state == "finished":
        say(f"Report: {os.path.relpath(comparison.report)}, with tables/ and pictures/ beside it")
    say("Browse the trials with: bakeoff ui")


def _scores(comparison: "Comparison") -> tuple[list[str], list[list[object]]]:
    found, metric = comparison.statistics, comparison.results.metric
    means, spreads = found.grid(metric), found.grid(f"{metric}_sd")
    seconds = found.grid("fit_seconds").mean()

    def cell(name: str, label: str) -> str:
        mean, spread = means.at[name, label], spreads.at[name, label]
        return "-" if mean != mean else f"{mean:.4f}" + f" ± {spread:.3f}" * bool(spread == spread)

    names = list(means.index) if len(means) <= MOST_COLUMNS else []
    rows: list[list[object]] = [
        [label, _rank(found.ranks.get(label)), *(cell(n, label) for n in names), seconds[label]]
        for label in found.classifiers
        if means[label].notna().any()
    ]
    return ["classifier", "mean rank", *names, "fit seconds"], rows


def _rank(rank: float | None) -> str:
    return "-" if rank is None else f"{rank:5.2f}"
