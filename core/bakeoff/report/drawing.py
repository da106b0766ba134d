"""A picture as a list of shapes, so that one chart serves as SVG, PDF and PNG.

Lengths are CSS pixels from the top left corner.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from bakeoff.report.text import printable, shortened

INK, MUTED, RULE, WHITE = "#1c2430", "#5d6878", "#dfe3e9", "#ffffff"
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#4b3f99", "#7f7f7f"),
    *("#8c510a", "#a6b727"),
)
"""The first six are Okabe and Ito's, which people with colour blindness can tell apart."""
BLUE = COLOURS[0]
FONT, GAP = 11.0, 16
PAGE_WIDTH, PAGE_HEIGHT = 720, 1000

Anchor = Literal["start", "middle", "end"]


class Line(NamedTuple):
    points: np.ndarray
    colour: str
    width: float
    dashed: bool


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str


class Dots(NamedTuple):
    points: np.ndarray
    colour: str
    radius: float
    opacity: float


class Text(NamedTuple):
    x: float
    y: float
    """Of the baseline."""
    text: str
    size: float
    colour: str
    anchor: Anchor
    bold: bool
    angle: float
    """Degrees anticlockwise, about (x, y)."""


Shape = Line | Box | Dots | Text


@dataclass
class Drawing:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)
    parts: list[tuple[float, float, "Drawing"]] = field(default_factory=list)

    def line(
        self, points: object, colour: str = INK, width: float = 1, dashed: bool = False
    ) -> None:
        self.shapes.append(Line(np.asarray(points, float), colour, width, dashed))

    def box(self, x: float, y: float, width: float, height: float, colour: str) -> None:
        left, top = min(x, x + width), min(y, y + height)
        self.shapes.append(Box(left, top, abs(width), abs(height), colour))

    def dots(self, points: object, colour: str, radius: float = 3, opacity: float = 1) -> None:
        self.shapes.append(Dots(np.asarray(points, float), colour, radius, opacity))

    def text(
        self,
        x: float,
        y: float,
        text: object,
        anchor: Anchor = "start",
        *,
        size: float = FONT,
        colour: str = INK,
        bold: bool = False,
        angle: float = 0,
        room: float | None = None,
    ) -> None:
        """Write with the middle of the letters at `y`, cut to `room` if that is given."""
        words = printable(text)
        if room is not None:
            words = shortened(words, size * (1.06 if bold else 1), room)
        drop, turn = 0.35 * size, np.radians(angle)
        x, y = x + drop * np.sin(turn), y + drop * np.cos(turn)
        self.shapes.append(Text(x, y, words, size, colour, anchor, bold, angle))

    def placed(self, x: float = 0, y: float = 0) -> Iterator[tuple[float, float, list[Shape]]]:
        """Its own shapes and those of its parts, each list with its offset."""
        yield x, y, self.shapes
        for left, top, part in self.parts:
            yield from part.placed(x + left, y + top)


def arranged(panels: Sequence[Drawing], across: int = 1, gap: float = GAP) -> Drawing:
    """Panels in rows, as one drawing."""
    step = max(panel.width for panel in panels) + gap
    whole = Drawing(step * min(across, len(panels)) - gap, -gap)
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        whole.parts += [(step * i, whole.height + gap, panel) for i, panel in enumerate(row)]
        whole.height += gap + max(panel.height for panel in row)
    return whole


def panel_width(across: int) -> float:
    return (PAGE_WIDTH + GAP) / across - GAP


def pages(panels: Sequence[Drawing], across: int) -> list[Drawing]:
    """Panels in rows, on as many drawings as it takes for each to fit a printed page."""
    filled: list[list[Drawing]] = [[]]
    for start in range(0, len(panels), across):
        row = panels[start : start + across]
        if filled[-1] and arranged([*filled[-1], *row], across).height > PAGE_HEIGHT:
            filled.append([])
        filled[-1] += row
    return [arranged(page, across) for page in filled]


def titled(title: str, panel: Drawing) -> Drawing:
    whole = Drawing(panel.width, panel.height + 20, parts=[(0, 20, panel)])
    whole.text(2, 10, title, size=12, bold=True, room=panel.width - 2)
    return whole


def colour_of(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def shade(strength: float) -> tuple[str, str]:
    """A blue from pale at 0 to deep at 1, and the colour of text that can be read on it."""
    channels = zip((244, 248, 252), (8, 81, 156), strict=True)
    fill = "".join(f"{round(pale + (deep - pale) * strength):02x}" for pale, deep in channels)
    return f"#{fill}", WHITE if strength > 0.62 else INK
