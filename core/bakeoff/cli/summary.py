"""Prints a finished `tune`."""

import os
import signal
from typing import TYPE_CHECKING, Any

import typer

from bakeoff.cli.output import print_json, print_table, say, warn

if TYPE_CHECKING:
    from bakeoff.study.study import Study


def show_study(study: "Study", as_json: bool) -> None:
    summary = study.summary
    warn(line for line in summary["warnings"] if as_json or line not in summary["findings"])
    if as_json:
        print_json(summary)
    else:
        _print(summary)
    if study.recorded_state == "interrupted":
        raise typer.Exit(128 + signal.SIGINT)


def describe_estimate(estimate: dict[str, Any]) -> str:
    if None in estimate.values():
        return f"{estimate['metric']} is undefined on the scored rows"
    return (
        f"{estimate['metric']} {estimate['value']:.4f} "
        f"(95% interval {estimate['low']:.4f} to {estimate['high']:.4f}; "
        f"ZeroR baseline {estimate['baseline']:.4f})"
    )


def print_scores(scores: dict[str, float], positive: str | None, threshold: float | None) -> None:
    at_threshold = ("precision", "recall", "specificity")
    say("  " + ", ".join(f"{k} {v:.4f}" for k, v in scores.items() if k not in at_threshold))
    if positive is not None:
        rates = ", ".join(f"{name} {scores[name]:.4f}" for name in at_threshold)
        say(f"  For {positive!r} at the threshold {threshold:.3g}: {rates}")


def _print(summary: dict[str, Any]) -> None:
    rows = [
        (r["classifier"], r["score"], r["trials"], round(r["seconds"], 4), _percent(r["weight"]))
        for r in summary["leaderboard"]
    ]
    print_table(
        ["classifier", summary["estimate"]["metric"], "trials", "seconds", "in blend"], rows
    )
    for failure in summary["failures"]:
        say(f"Failed: {failure['classifier']}: {failure['reason']}")
    failed = {failure["classifier"] for failure in summary["failures"]}
    not_tried = {name: why for name, why in summary["not_tried"].items() if name not in failed}
    for why in dict.fromkeys(not_tried.values()):
        names = [name for name, reason in not_tried.items() if reason == why]
        say(f"Not tried ({why}): {', '.join(names)}")
    say(f"\nExpect on new rows: {describe_estimate(summary['estimate'])}")
    print_scores(summary["scores"], summary["positive"], summary["threshold"])
    say("  From {trials} trials on {validation}, in {seconds:.1f} s.".format_map(summary))
    if test := summary["test"]:
        say(f"\nOn the {test['rows']:,} test rows: {describe_estimate(test['estimate'])}")
        print_scores(test["scores"], summary["positive"], summary["threshold"])
    for finding in summary["findings"]:
        say(f"\nWARNING: {finding}")
    say(f"\nStudy:  {summary['name']}")
    say(f"Model:  {os.path.relpath(summary['model'])}")
    say(f"Report: {os.path.relpath(summary['report'])}")
    say("Browse the trials with: bakeoff ui")


def _percent(weight: float) -> str:
    return f"{weight:.0%}" if weight else ""
