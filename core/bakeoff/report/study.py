"""The report of a `tune`.

It is written inside the study's budget, so it imports no Matplotlib, SciPy or scikit-learn, and
draws a bounded number of shapes however large the study is.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from bakeoff.data.rows import Rows
from bakeoff.data.wording import at_most, count
from bakeoff.records.atomic import write_text
from bakeoff.report import charts, diagnostics, history
from bakeoff.report.page import Block, Figures, Folded, Listing, Page, Picture, Words
from bakeoff.report.text import Grid, parameters, score, seconds
from bakeoff.scoring.metrics import confusion_matrix

if TYPE_CHECKING:
    from bakeoff.study.study import Study

MOST_COLUMNS, MOST_FAILURES = 200, 30
MEANINGS = {
    "log_loss": "Log loss measures how far the probabilities are from the truth: 0 is perfect.",
    "accuracy": "Accuracy is the share of rows that get the right class.",
    "balanced_accuracy": "Balanced accuracy is the share of a class that is found, on average.",
    "roc_auc": "ROC AUC is how often a row of a class outranks one outside it: 0.5 is guessing.",
    "average_precision": "Average precision is the area under the precision-recall curve.",
    "f1": "F1 balances precision and recall: 1 is perfect.",
    "mcc": "MCC is the correlation of predicted and true classes: 0 is guessing, 1 perfect.",
}

Summary = Mapping[str, Any]


def write_report(study: "Study") -> None:
    write_text(study.folder.report, page(study).document())


def page(study: "Study") -> Page:
    start = study.last("start")
    if start is None or study.last("result") is None:
        advice = f"It has no result yet. If it has stopped, run: bakeoff resume {study.name}"
        return Page(study.name, advice, {})
    summary, data, sign = study.summary, start["data"], 1 if start["greater_is_better"] else -1
    trials = [event for event in study.events if event["event"] == "trial"]
    families = [row["classifier"] for row in summary["leaderboard"]]
    notes = [line for line in summary["warnings"] if line not in summary["findings"]]
    sections: dict[str, Sequence[Block]] = {
        "Verdict": _verdict(summary, sign, data["class_counts"]),
        "Notes": [Words(at_most(notes, 30))] if notes else [],
        "Leaderboard": _leaderboard(summary),
        "The blend": _members(summary),
        "How it predicts": [_scores(summary), *_predictions(study, data["class_counts"])],
        "The search": history.history(trials, families, summary["estimate"]["metric"], sign),
        "Parameter importance": history.importance(trials, families),
        "Columns": _columns(data["columns"]),
        "Failures": _failures(summary["failures"]),
        "Provenance": [Words(_provenance(start), "small")],
    }
    subtitle = (
        f"Predicts {data['target']} in {data['name']} · {count(data['rows'], 'row')} · "
        f"{count(summary['trials'], 'trial')} in {summary['seconds']:.1f} s"
    )
    return Page(study.name, subtitle, sections)


def _verdict(summary: Summary, sign: int, counts: Mapping[str, int]) -> list[Block]:
    estimate, test = summary["estimate"], summary["test"]
    metric, value, baseline = estimate["metric"], _value(estimate), _value(estimate, "baseline")
    if estimate["value"] is None:
        lead = f"The {metric} is undefined on the scored rows, so there is no estimate."
    else:
        how = "clearly better than" if estimate["beats_baseline"] else "not clearly better than"
        lead = (
            f"On new rows like these, expect {metric} of about {value} ({_interval(estimate)}). "
            f"That is {how} the {baseline} of a baseline that ignores every column."
        )
    cards = [
        (f"Expected {metric}", value, _interval(estimate)),
        ("Baseline", baseline, "The same answer for every row"),
    ]
    if test:
        tested = test["estimate"]
        lead += f" On the {count(test['rows'], 'test row')}, it scored {_value(tested)}."
        cards.append((f"Test {metric}", _value(tested), _interval(tested)))
    if metric != "accuracy":
        majority = (
            f"The largest class has {max(counts.values()) / sum(counts.values()):.1%} of the rows"
        )
        cards.append(("Accuracy", f"{summary['scores']['accuracy']:.1%}", majority))
    method = (
        f"{'Higher' if sign > 0 else 'Lower'} is better. {MEANINGS.get(metric, '')} "
        f"The estimate comes from {summary['validation']}."
    )
    findings = Words(at_most(summary["findings"]), "warning")
    return [Words([lead], "lead"), findings, Figures(cards), Words([method], "small")]


def _value(estimate: Summary, which: str = "value") -> str:
    ends = estimate["low"], estimate["high"]
    return score(estimate[which], 4 if None not in ends and ends[1] - ends[0] < 0.02 else 3)


def _interval(estimate: Summary) -> str:
    if estimate["low"] is None or estimate["high"] is None:
        return "no interval"
    return f"95% interval {_value(estimate, 'low')} to {_value(estimate, 'high')}"


def _leaderboard(summary: Summary) -> list[Block]:
    header = ["classifier", summary["estimate"]["metric"], "trials", "seconds", "in blend"]
    rows = [
        [row["classifier"], score(row["score"]), f"{row['trials']:,}", seconds(row["seconds"])]
        + [f"{row['weight']:.0%}" if row["weight"] else "", parameters(row["params"])]
        for row in summary["leaderboard"]
    ]
    grid = Grid([*header, "best parameters"], rows, [False, *[True] * 4, False], {(0, 0), (0, 1)})
    caption = "Each family's best trial. The best of many flatters, so quote the estimate above."
    passed_over: dict[str, list[str]] = {}
    for family, why in summary["not_tried"].items():
        passed_over.setdefault(why, []).append(family)
    lines = [f"Not tried ({why}): {', '.join(names)}." for why, names in passed_over.items()]
    return [Listing(grid, caption), Words(lines, "small")]


def _members(summary: Summary) -> list[Block]:
    rows = [
        [each["classifier"], f"{each['weight']:.1%}", str(each["fits"])]
        + [each["preprocessors"].replace("+", " + ") or "none", parameters(each["params"])]
        for each in summary["members"]
    ]
    header = ["classifier", "weight", "fits", "preprocessors", "parameters"]
    grid = Grid(header, rows, [False, True, True, False, False])
    return [Listing(grid, "The saved model pools the calibrated probabilities of these members.")]


def _scores(summary: Summary) -> Listing:
    names, sets = list(summary["scores"]), {"held out": summary["scores"]}
    if summary["test"]:
        sets["test"] = summary["test"]["scores"]
    rows = [[which, *(score(scores.get(n)) for n in names)] for which, scores in sets.items()]
    caption = "The pictures below are of the held-out rows."
    if summary["positive"] is not None and summary["threshold"] is not None:
        label, threshold = summary["positive"], summary["threshold"]
        caption = f"The model says “{label}” from a probability of {threshold:.3g}. {caption}"
    header = ["rows", *(name.replace("_", " ") for name in names)]
    return Listing(Grid(header, rows, [False] + [True] * len(names)), caption)


def _predictions(study: "Study", counts: Mapping[str, int]) -> list[Block]:
    classes, positive = study.summary["classes"], study.summary["positive"]
    width = 720 if len(classes) > 13 else 460 if len(classes) > 3 else 340
    drawing = charts.class_counts(counts, 460)
    sizes = Picture("Class counts", "The rows of each class in the whole table.", drawing)
    if not study.folder.scored.exists():
        return [sizes]
    with np.load(study.folder.scored) as saved:
        rows = Rows(saved["y"], len(classes), saved.get("weight"))
        probabilities, predicted = saved["probabilities"], saved["predicted"]
    unit = "Rows" if rows.weight is None else "Weighted rows"
    drawing = charts.confusion(confusion_matrix(rows, predicted), classes, width)
    matrix = Picture("Confusion matrix", f"{unit}, shaded by share of the true class.", drawing)
    index = None if positive is None else classes.index(positive)
    return [*diagnostics.curves(rows, probabilities, predicted, classes, index), matrix, sizes]


def _columns(columns: Sequence[Summary]) -> list[Block]:
    used = [column for column in columns if column["used"]]
    unused = [column for column in columns if not column["used"]]

    def listing(title: str, shown: Sequence[Summary]) -> Listing:
        rows = [(c["name"], c["kind"], c.get("why", "")) for c in shown[:MOST_COLUMNS]]
        header = [title, "kind", "why" if any(row[2] for row in rows) else ""]
        rest = f"And {len(shown) - len(rows):,} more." if len(shown) > len(rows) else ""
        return Listing(Grid(header, rows, [False] * 3), rest)

    blocks: list[Block] = [
        Words([f"The model uses {len(used):,} of {count(len(columns), 'column')}."])
    ]
    if unused:
        blocks.append(listing("left out", unused))
    return [*blocks, Folded("The columns in use", [listing("column", used)])]


def _failures(failures: Sequence[Summary]) -> list[Block]:
    rows = [(f["classifier"], f"{f['trials']:,}", f["reason"]) for f in failures[:MOST_FAILURES]]
    rest = f"And {len(failures) - len(rows):,} more." if len(failures) > len(rows) else ""
    grid = Grid(["classifier", "trials", "reason"], rows, [False, True, False])
    return [Listing(grid, rest)] if rows else []


def _provenance(start: Summary) -> list[str]:
    versions = ", ".join(f"{name} {version}" for name, version in start["versions"].items())
    return [f"The data's fingerprint is {start['data']['fingerprint']}.", f"Made with {versions}."]
