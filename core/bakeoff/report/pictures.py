"""Which pictures a comparison has, with their files' names and their captions."""

import re
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
import pandas as pd

from bakeoff.comparison import growth
from bakeoff.comparison.results import Results, Scatter
from bakeoff.comparison.statistics import Statistics
from bakeoff.report import charts, ranking_charts
from bakeoff.report.axes import TICK_FONT, Axis, Plot
from bakeoff.report.drawing import (
    COLOURS,
    GAP,
    PAGE_WIDTH,
    Drawing,
    colour_of,
    pages,
    panel_width,
    titled,
)
from bakeoff.report.page import Picture

MOST_POINTS = 5_000
MOST_CELLS = 2_800
"""In one table's confusion matrices. With many classes, only the best families are drawn."""

Named = Iterator[tuple[str, Picture]]


def pictures(found: Statistics) -> dict[str, dict[str, Picture]]:
    """By topic, and then by a name that is safe as a file's."""
    return {
        "ranks": dict(_ranks(found)),
        "scores": dict(_scores(found)),
        "time": dict(_time(found)),
        "scaling": dict(_scaling(found)),
        "confusion": dict(_confusions(found)),
        "data": dict(_data(found.results)),
    }


def _ranks(found: Statistics) -> Named:
    if len(found.ranks) > 1:
        test = "Wilcoxon's test" if len(found.block) > 1 else "the corrected resampled t-test"
        caption = f"A bar joins families that {test} with Holm's correction cannot tell apart."
        drawing = ranking_charts.critical_difference(found)
        yield "critical_difference", Picture("Critical-difference diagram", caption, drawing)


def _scores(found: Statistics) -> Named:
    metric = found.results.metric
    if found.ranks:
        caption = "The darker a cell, the better its rank on that table. n/a: there is no score."
        yield "heat_map", Picture(f"Heat map of {metric}", caption, ranking_charts.heat_map(found))
    for stem, name in {"accuracy": "accuracy", "score": metric}.items():
        repeated = stem == "score" and metric == "accuracy"
        if not repeated and name in found.metrics and found.scores[name].notna().any():
            caption = "Means over the splits. Error bars reach one standard deviation each way."
            yield from _paged(
                stem, f"Mean {name} by table", caption, ranking_charts.score_bars(found, name)
            )


def _time(found: Statistics) -> Named:
    if found.ranks:
        caption = (
            "Means over the ranked tables, geometric for time. "
            "The dashed line joins the families that no faster one beats. "
            "A ring is off the scale, and its score follows its name."
        )
        drawing = ranking_charts.score_against_time(found)
        yield "score_against_time", Picture("Score against fit time", caption, drawing)


def _scaling(found: Statistics) -> Named:
    stems = _stems(found.results)
    exponents = growth.exponents(found.results).set_index(["dataset", "classifier"])
    for table, curves in growth.curves(found.results).groupby("dataset", sort=False):
        drawing = _curves(
            found, curves, "score", Axis.over(found.results.metric, curves["score"]), {}
        )
        caption = "The mean score on test rows, by the rows trained on."
        yield f"learning_{stems[table]}", Picture(f"Learning curves: {table}", caption, drawing)
        for step in ("fit", "predict"):
            axis = Axis.logarithmic(f"seconds to {step}", curves[f"{step}_seconds"])
            powers = exponents.loc[table, f"{step}_exponent"].dropna().to_dict()
            drawing = _curves(found, curves, f"{step}_seconds", axis, powers)
            caption = "In brackets, the exponent of growth: 1 is linear and 2 quadratic."
            yield (
                f"{step}_time_{stems[table]}",
                Picture(f"Time to {step}: {table}", caption, drawing),
            )


def _curves(
    found: Statistics, curves: pd.DataFrame, measure: str, axis: Axis, powers: dict[str, float]
) -> Drawing:
    by_family = dict(list(curves.groupby("classifier")))
    names = [f"{name} ({powers[name]:.1f})" if name in powers else name for name in by_family]
    rows = Axis.logarithmic("training rows", curves["rows"])
    height, spare = max(280, 14 * len(names) + 60), charts.room_for(names, 170) + 32
    plot, ends = Plot(PAGE_WIDTH, height, rows, axis, spare), []
    order = list(dict.fromkeys([*found.classifiers, *by_family]))
    for name, (family, curve) in zip(names, by_family.items(), strict=True):
        index = order.index(family)
        if len(points := plot.at(*curve[["rows", measure]].dropna().to_numpy(float).T)):
            plot.line(points, colour_of(index), 1.6, dashed=index // len(COLOURS) % 2 == 1)
            plot.dots(points, colour_of(index), 2.5)
            ends.append((name, points[-1], colour_of(index)))
    if ends:
        charts.name_on_the_right(plot, ends)
    return plot


def _confusions(found: Statistics) -> Named:
    results, stems = found.results, _stems(found.results)
    merits = found.sign(results.metric) * found.grid(results.metric).astype(float)
    for table, facts in results.datasets.items():
        in_order = merits.loc[table].sort_values(ascending=False, kind="stable").index
        pairs = [(table, family) for family in in_order]
        pairs = [pair for pair in pairs if pair in results.confusions and pair not in found.missing]
        if not pairs:
            continue
        classes = list(facts.class_counts)
        names = charts.room_for(classes, 110, TICK_FONT)
        least = max(2.5 * names, names + 30 * len(classes)) + 24
        across = min(max(int((PAGE_WIDTH + GAP) // (least + GAP)), 1), 4)
        shown = pairs[: MOST_CELLS // min(len(classes), charts.MOST_CLASSES) ** 2]
        across = ceil(len(shown) / ceil(len(shown) / across))
        width = min(panel_width(across), 2 * least)
        panels = [
            titled(pair[1], charts.confusion(np.asarray(results.confusions[pair]), classes, width))
            for pair in shown
        ]
        which = "The best family first" if shown == pairs else f"The best {len(shown)} families"
        caption = f"{which}. Test rows, summed over the splits, shaded by share of the true class."
        title = f"Confusion matrices: {table}"
        yield from _paged(f"confusion_{stems[table]}", title, caption, pages(panels, across))


def _data(results: Results) -> Named:
    across = 2 if len(results.datasets) in (1, 2, 4) else 3
    panels = [
        titled(table, charts.class_counts(facts.class_counts, panel_width(across)))
        for table, facts in results.datasets.items()
    ]
    if panels:
        yield from _paged(
            "class_counts", "Class counts", "The rows of each class.", pages(panels, across)
        )
    if results.scatter:
        yield "scatter", _scatter(results.scatter)


def _scatter(scatter: Scatter) -> Picture:
    x, y = (column.to_numpy(float, na_value=np.nan) for column in (scatter.x, scatter.y))
    rows = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    caption = f"{len(rows):,} rows, by class."
    if len(rows) > MOST_POINTS:
        caption = f"A random {MOST_POINTS:,} of {caption}"
        rows = np.random.default_rng(0).choice(rows, MOST_POINTS, replace=False)
    x, y, labels = x[rows], y[rows], scatter.labels.astype(str).iloc[rows]
    names = list(labels.value_counts().index)
    if len(names) > len(COLOURS):
        names = [*names[: len(COLOURS) - 1], "other classes"]
        labels = labels.where(labels.isin(names), names[-1])
    plot = Plot(560, 400, Axis.over(str(scatter.x.name), x), Axis.over(str(scatter.y.name), y))
    points = plot.at(x, y)
    for index, name in enumerate(names):
        plot.dots(points[(labels == name).to_numpy()], colour_of(index), 2.6, 0.7)
    title = f"{scatter.dataset}: {scatter.y.name} against {scatter.x.name}"
    return Picture(title, caption, charts.with_legend(plot, names))


def _paged(stem: str, title: str, caption: str, drawings: Sequence[Drawing]) -> Named:
    for number, page in enumerate(drawings, 1):
        part = f" ({number} of {len(drawings)})" if len(drawings) > 1 else ""
        yield stem + f"_page{number}" * (number > 1), Picture(title + part, caption, page)


def _stems(results: Results) -> dict[str, str]:
    """For each table, a distinct name that any file system and LaTeX take."""
    stems: dict[str, str] = {}
    for table in results.datasets:
        stem = re.sub(r"[^a-z0-9]+", "-", table.lower()).strip("-")[:40] or "table"
        taken = sum(other.partition("_")[0] == stem for other in stems.values())
        stems[table] = f"{stem}_{taken + 1}" if taken else stem
    return stems
