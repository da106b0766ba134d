"""Charts that know nothing of studies: bars, shaded matrices, legends and labelled points."""

from collections.abc import Mapping, Sequence
from math import isfinite, nan
from typing import NamedTuple

import numpy as np

from bakeoff.report.axes import TICK_FONT, Axis, Plot, draw_x_axis
from bakeoff.report.drawing import (
    BLUE,
    FONT,
    INK,
    MUTED,
    WHITE,
    Box,
    Drawing,
    arranged,
    colour_of,
    shade,
)
from bakeoff.report.text import text_width

MOST_CLASSES = 26


class Bar(NamedTuple):
    name: str
    value: float
    """NaN draws no bar, so that `note` stands alone."""
    note: str = ""
    error: float = nan
    colour: str = BLUE


def room_for(names: Sequence[str], most: float, size: float = FONT) -> float:
    return min(max((text_width(name, size) for name in names), default=0), most)


def bars(items: Sequence[Bar], width: float, axis: Axis, pitch: float = 20) -> Drawing:
    """Level bars from zero, each with its name on the left and its note on the right."""
    size, bottom = min(FONT, pitch - 3), pitch * len(items) + 2
    room = room_for([bar.name for bar in items], 0.48 * width, size)
    notes = room_for([bar.note for bar in items if isfinite(bar.value)], width, size)
    left, right = room + 8, width - notes - 10
    drawing = Drawing(width, bottom + (38 if axis.title else 20))
    draw_x_axis(drawing, axis, left, right, 0, bottom)
    for index, bar in enumerate(items):
        y, ends = (
            pitch * (index + 0.5),
            [0, bar.value, bar.value - bar.error, bar.value + bar.error],
        )
        drawing.text(left - 6, y, bar.name, "end", size=size, room=room)
        zero, end, low, high = left + axis.share(np.array(ends)) * (right - left)
        if not isfinite(bar.value):
            drawing.text(zero + 4, y, bar.note, size=size, colour=MUTED)
            continue
        drawing.box(zero, y - 0.36 * pitch, end - zero, 0.72 * pitch, bar.colour)
        if isfinite(bar.error):
            whisker(drawing, (low, y), (high, y), level=True)
        drawing.text(width - 2, y, bar.note, "end", size=size, colour=MUTED)
    return drawing


def whisker(drawing: Drawing, start: Sequence[float], end: Sequence[float], level: bool) -> None:
    """An error bar, level or upright, with a cap on each end."""
    a, b = np.array(start), np.array(end)
    cap = np.array([0, 2.5] if level else [2.5, 0])
    drawing.line([a - cap, a + cap, a, b, b - cap, b + cap], INK)


def legend(colours: Mapping[str, str], width: float, indent: float = 52) -> Drawing:
    drawing, x = Drawing(width, 18), indent
    for name, colour in colours.items():
        room = room_for([name], min(170, width - indent - 14))
        if x + room + 14 > width:
            x, drawing.height = indent, drawing.height + 16
        drawing.box(x, drawing.height - 14, 10, 10, colour)
        drawing.text(x + 14, drawing.height - 9, name, room=room)
        x += room + 26
    return drawing


def with_legend(chart: Drawing, names: Sequence[str]) -> Drawing:
    """For series that were drawn in the usual order of colours."""
    colours = {name: colour_of(index) for index, name in enumerate(names)}
    return arranged([chart, legend(colours, chart.width)], gap=2)


def matrix(
    down: Sequence[str],
    across: Sequence[str],
    texts: Sequence[Sequence[str]],
    strengths: np.ndarray,
    width: float,
    largest: tuple[float, float],
) -> Drawing:
    """Shaded cells of at most the `largest` size. Where a strength is NaN, the cell is bare."""
    most = min(0.4 * width, 170)
    room = room_for(down, min(most, max(width - 21 * len(across), 0.2 * width)), TICK_FONT)
    wide = min((width - room - 8) / len(across), largest[0])
    high = min(largest[1], max(wide, 12))
    size = min(TICK_FONT, wide + 1)
    longest = room_for(across, most, size)
    upright = longest > wide - 4
    left, top = room + 6, longest + 8 if upright else 18
    drawing = Drawing(width, top + high * len(down) + 2)
    for column, name in enumerate(across):
        x = left + wide * (column + 0.5)
        if upright:
            drawing.text(x, top - 5, name, size=size, angle=90, room=longest)
        else:
            drawing.text(x, top - 9, name, "middle", size=size)
    widest = room_for([text for line in texts for text in line], np.inf, 1)
    size = round(min(FONT, (0.88 * wide - 1) / max(widest, 1)), 1)
    for row, name in enumerate(down):
        y = top + high * row
        drawing.text(left - 5, y + high / 2, name, "end", size=TICK_FONT, room=room)
        drawing.box(left, y, wide * len(across) - 1, high - 1, shade(0)[0])
        for column, (text, strength) in enumerate(zip(texts[row], strengths[row], strict=True)):
            fill, ink = shade(strength) if isfinite(strength) else (WHITE, MUTED)
            if strength:
                drawing.box(left + wide * column, y, wide - 1, high - 1, fill)
            if text and size >= 6:
                x = left + wide * (column + 0.5) - 0.5
                drawing.text(x, y + high / 2 - 0.5, text, "middle", size=size, colour=ink)
    return drawing


def confusion(counts: np.ndarray, classes: Sequence[str], width: float) -> Drawing:
    """True classes down, predicted across, each cell shaded by its share of its row."""
    if len(classes) > MOST_CLASSES:
        kept = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[: MOST_CLASSES - 1])
        pooling = np.eye(len(classes))[:, kept]
        pooling = np.column_stack([pooling, 1 - pooling.sum(axis=1)])
        counts = pooling.T @ counts @ pooling
        classes = [*(classes[index] for index in kept), f"{len(classes) - len(kept)} others"]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    few = len(classes) <= 6
    texts = [[f"{n:,.0f}" if n or few else "" for n in row] for row in counts.tolist()]
    side = max(width / 4, 30) if few else 40
    cells = matrix(classes, classes, texts, shares, width - 16, (side, 0.75 * side if few else 24))
    drawing = Drawing(width, cells.height + 16, parts=[(16, 16, cells)])
    first_row = next(shape for shape in cells.shapes if isinstance(shape, Box))
    x, y, wide, *_ = first_row
    drawing.text(16 + x + wide / 2, 7, "predicted", "middle", colour=MUTED)
    drawing.text(7, 16 + (y + cells.height) / 2, "true", "middle", colour=MUTED, angle=90)
    return drawing


def class_counts(counts: Mapping[str, int], width: float) -> Drawing:
    total, shown = sum(counts.values()), list(counts.items())
    if len(shown) > MOST_CLASSES:
        shown = sorted(shown, key=lambda each: -each[1])[: MOST_CLASSES - 1]
        shown.append((f"{len(counts) - len(shown)} others", total - sum(n for _, n in shown)))
    items = [Bar(name, rows, f"{rows:,} ({rows / total:.0%})") for name, rows in shown]
    axis = Axis.over("rows", [0, *(bar.value for bar in items)], most=4, least_step=1)
    return bars(items, width, axis, pitch=22 if len(items) <= 10 else 14)


def name_on_the_right(plot: Plot, ends: Sequence[tuple[str, np.ndarray, str]]) -> None:
    """Name each (name, point, colour) in the margin, level with its point as far as names allow."""
    ends = sorted(ends, key=lambda end: end[1][1])
    pitch = min(13, (plot.bottom - plot.top) / max(len(ends) - 1, 1))
    stack = pitch * np.arange(len(ends))
    wanted = np.array([point[1] for _, point, _ in ends]) - stack
    # The mean of pushing crowded names down and pushing them up keeps them nearest.
    spread = np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]
    levels = np.clip(spread / 2, plot.top, plot.bottom - stack[-1]) + stack
    for (name, point, colour), y in zip(ends, levels, strict=True):
        bend, x = (plot.right + 2, point[1]), plot.right + 26
        plot.line([point, bend, (x - 4, y)], colour, 0.5)
        plot.dots([(x - 4, y)], colour, 2.5)
        plot.text(x + 2, y, name, size=min(FONT, pitch), room=plot.width - x - 2)
