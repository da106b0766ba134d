"""Pictures of how families scored across tables."""

from collections.abc import Sequence
from math import ceil, isfinite

import numpy as np

from bakeoff.comparison.significance import DECIMALS
from bakeoff.comparison.statistics import Statistics
from bakeoff.report import charts
from bakeoff.report.axes import TICK_FONT, Axis, Plot, unit_axis
from bakeoff.report.drawing import (
    BLUE,
    COLOURS,
    INK,
    MUTED,
    PAGE_WIDTH,
    WHITE,
    Drawing,
    colour_of,
    pages,
    panel_width,
    titled,
)

BARS_IN_A_ROW = 54
CROWD = 8
PALE = "#7db7dd"


def score_bars(found: Statistics, metric: str) -> list[Drawing]:
    """Means with their standard deviations, as one drawing for each page that they need."""
    means, spreads = (found.grid(name)[found.classifiers] for name in (metric, f"{metric}_sd"))
    families = [name for name in found.classifiers if means[name].notna().any()]
    mean, spread = means[families].to_numpy(float), spreads[families].to_numpy(float)
    axis = Axis.over(metric, [0, *np.ravel([mean, mean - spread, mean + spread])], most=5)
    if axis.low == 0 and np.nanmax(mean) <= 1 < axis.high and found.sign(metric) > 0:
        axis = unit_axis(metric)
    colours = {name: colour_of(index) for index, name in enumerate(families)}
    groups = {
        table: [
            charts.Bar(family, value, _note(found, table, family, value), error, colours[family])
            for family, value, error in zip(families, *row, strict=True)
        ]
        for table, *row in zip(means.index, mean, spread, strict=True)
    }
    # Colours tell only so many families apart. Beyond that, and on one table, each bar is named.
    if len(families) <= len(COLOURS) and len(groups) > 1:
        return _grouped_pages(groups, families, axis)
    across = min(len(groups), 3)
    width, pitch = min(panel_width(across), 520), 20 if across == 1 else 12
    panels = [
        titled(table, charts.bars([bar._replace(colour=PALE) for bar in bars], width, axis, pitch))
        for table, bars in groups.items()
    ]
    return pages(panels, across)


def critical_difference(found: Statistics) -> Drawing:
    """Families hang from an axis of mean ranks; a bar joins those that are not told apart."""
    names, ranks = list(found.ranks), found.ranks
    room = charts.room_for(names, 130)
    left, right, top = room + 50, PAGE_WIDTH - room - 50, 38

    def x(rank: float) -> float:
        return left + (rank - 1) / (len(names) - 1) * (right - left)

    spans = [(x(ranks[run[0]]) - 4, x(ranks[run[-1]]) + 4) for run in found.cliques]
    lanes, half = _lanes(spans), ceil(len(names) / 2)
    first = top + 28 + 7 * max(lanes, default=0)
    drawing = Drawing(PAGE_WIDTH, first + 17 * half - 4)
    drawing.text(PAGE_WIDTH / 2, 8, f"mean rank on {found.results.metric}", "middle", colour=MUTED)
    drawing.line([(left, top), (right, top)])
    for tick in range(1, len(names) + 1):
        drawing.line([(x(tick), top - 4), (x(tick), top)])
        if (tick - 1) % ceil(len(names) / 28) == 0:
            drawing.text(x(tick), top - 12, tick, "middle", size=TICK_FONT)
    for index, name in enumerate(names):
        y = first + 17 * min(index, len(names) - 1 - index)
        edge, out = (left - 8, -1) if index < half else (right + 8, 1)
        drawing.line([(x(ranks[name]), top), (x(ranks[name]), y), (edge, y)], MUTED, 0.8)
        drawing.text(
            edge + 17 * out, y, f"{ranks[name]:.2f}", "middle", size=TICK_FONT, colour=MUTED
        )
        drawing.text(edge + 36 * out, y, name, "end" if out < 0 else "start", room=room)
    for (start, end), lane in zip(spans, lanes, strict=True):
        drawing.box(start, top + 9 + 7 * lane, end - start, 3.5, INK)
    return drawing


def heat_map(found: Statistics) -> Drawing:
    """Each table's scores, shaded by their rank on that table."""
    metric = found.results.metric
    means = found.grid(metric)[found.classifiers].astype(float)
    places = (found.sign(metric) * means).round(DECIMALS).rank(axis=1)
    strengths = (places - 0.5).div(places.count(axis=1), axis=0).to_numpy()
    digits = 3 if len(means.columns) <= 16 else 2
    texts = [
        [f"{value:.{digits}f}" if isfinite(value) else "n/a" for value in row]
        for row in means.to_numpy().tolist()
    ]
    tables, families = list(means.index), list(means.columns)
    width = min(PAGE_WIDTH, max(150 * len(families) + charts.room_for(tables, 170) + 10, 360))
    size = 150, 26 if len(tables) <= 15 else 18
    return charts.matrix(tables, families, texts, strengths, width, size)


def score_against_time(found: Statistics) -> Drawing:
    """Each ranked family's mean score, and the geometric mean of its fit time over the tables."""
    block = found.block
    times = found.grid("fit_seconds").loc[block.index, block.columns].to_numpy(float)
    time, score = np.exp(np.log(np.fmax(times, 1e-5)).mean(axis=0)), block.to_numpy().mean(axis=0)
    names, sign = list(block.columns), found.sign(found.results.metric)
    scale = Axis.over(found.results.metric, score[~_far_behind(sign * score)], most=8)
    beyond = (score < scale.low - 1e-9) | (score > scale.high + 1e-9)
    labels = [
        f"{name} ({value:.3g})" if off else name
        for name, value, off in zip(names, score, beyond, strict=True)
    ]
    height, spare = max(300, 16 * len(names) + 60), charts.room_for(labels, 190) + 32
    plot = Plot(PAGE_WIDTH, height, Axis.logarithmic("seconds to fit", time), scale, spare)
    points = plot.at(time, score)
    front, best = [], -np.inf
    for index in np.argsort(time):
        if (merit := sign * score[index]) > best:
            front.append(points[index])
            best = merit
    plot.line(front, BLUE, 1, dashed=True)
    colours = [colour_of(found.classifiers.index(name)) for name in names]
    charts.name_on_the_right(plot, list(zip(labels, points, colours, strict=True)))
    for point, colour, off in zip(points, colours, beyond, strict=True):
        plot.dots([point], colour, 4.5)
        if off:
            plot.dots([point], WHITE, 2.8)
    return plot


def _far_behind(merits: np.ndarray) -> np.ndarray:
    """Tukey's far outliers on the worse side, such as ZeroR, which would squash all the rest."""
    low, high = np.quantile(merits, [0.25, 0.75])
    return (merits < low - 3 * (high - low)) & (len(merits) >= CROWD) & (high > low)


def _note(found: Statistics, table: str, family: str, value: float) -> str:
    if failure := found.missing.get((table, family)):
        return failure.status
    return f"{value:.3f}" if isfinite(value) else "undefined"


def _grouped_pages(
    groups: dict[str, list[charts.Bar]], families: list[str], axis: Axis
) -> list[Drawing]:
    tables = list(groups.items())
    rows = ceil(len(tables) / min(BARS_IN_A_ROW // (len(families) + 1), 8))
    across = ceil(len(tables) / rows)
    panels = [
        _grouped(tables[start : start + across], across, axis, 280 if rows == 1 else 180)
        for start in range(0, len(tables), across)
    ]
    return [charts.with_legend(page, families) for page in pages(panels, 1)]


def _grouped(
    tables: Sequence[tuple[str, list[charts.Bar]]], across: int, axis: Axis, height: float
) -> Drawing:
    plot = Plot(PAGE_WIDTH, height, None, axis, spare=4)
    room = (plot.right - plot.left) / across
    for place, (table, bars) in enumerate(tables):
        middle, wide = plot.left + room * (place + 0.5), min(room / (len(bars) + 1), 36)
        plot.text(middle, plot.bottom + 13, table, "middle", room=room - 6)
        for index, bar in enumerate(bars):
            x = middle + wide * (index - (len(bars) - 1) / 2)
            ends = [0, bar.value, bar.value - bar.error, bar.value + bar.error]
            zero, end, low, high = plot.at(0, np.array(ends))[:, 1]
            if not isfinite(bar.value):
                plot.text(x, zero - 4, bar.note, size=TICK_FONT, colour=bar.colour, angle=90)
                continue
            plot.box(x - wide / 2, zero, wide - 1, end - zero, bar.colour)
            if isfinite(bar.error):
                charts.whisker(plot, (x - 0.5, low), (x - 0.5, high), level=False)
    return plot


def _lanes(spans: Sequence[tuple[float, float]]) -> list[int]:
    """For spans in order of their starts, the first lane in which each overlaps no other."""
    ends: dict[int, float] = {}
    lanes = []
    for start, end in spans:
        lane = next((lane for lane, last in ends.items() if last + 6 < start), len(ends))
        ends[lane] = end
        lanes.append(lane)
    return lanes
