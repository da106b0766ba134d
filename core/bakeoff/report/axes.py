"""Axes with round ticks, and the frame that two of them make."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Any

import numpy as np

from bakeoff.report.drawing import FONT, MUTED, RULE, Drawing
from bakeoff.report.text import text_width

TICK_FONT = 10.0


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[float]
    log: bool = False

    @classmethod
    def over(cls, title: str, values: Any, most: int = 6, least_step: float = 0) -> "Axis":
        """From a round number below the finite values to one above, in about `most` steps."""
        low, high = _extent(values)
        if high - low <= 1e-9 * abs(high):
            low, high = (low - abs(low) / 20, high + abs(high) / 20) if high else (0, 1)
        rough = max((high - low) / most, least_step)
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.999)
        steps = range(floor(low / step + 1e-9), ceil(high / step - 1e-9) + 1)
        ticks = [step * each for each in steps]
        return cls(title, ticks[0], ticks[-1], ticks)

    @classmethod
    def logarithmic(cls, title: str, values: Any) -> "Axis":
        """Just around the positive values, with ticks at round ones."""
        values = np.asarray(values, float)
        low, high = _extent(values[values > 0]) if (values > 0).any() else (1.0, 1.0)
        margin = max((high / low) ** 0.05, (3 * low / high) ** 0.5)
        low, high = low / margin, high * margin
        factors = (1,) if high / low > 300 else (1, 3) if high / low > 30 else (1, 2, 5)
        powers = range(floor(log10(low)), ceil(log10(high)) + 1)
        ticks = [factor * 10.0**power for power in powers for factor in factors]
        return cls(title, low, high, [tick for tick in ticks if low <= tick <= high], log=True)

    def share(self, values: Any) -> Any:
        """How far along the axis each value lies, from 0 to 1."""
        values = np.clip(values, self.low, self.high)
        if self.log:
            return np.log(values / self.low) / np.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)

    @property
    def labels(self) -> list[str]:
        if self.log or self.high >= 1e9:
            return [f"{tick:,.0f}" if 1 <= tick < 1e9 else f"{tick:g}" for tick in self.ticks]
        digits = max(-floor(log10(self.ticks[1] - self.ticks[0]) + 1e-6), 0)
        return [f"{tick:,.{digits}f}" for tick in self.ticks]


UNIT_TICKS = (0, 0.2, 0.4, 0.6, 0.8, 1)


def unit_axis(title: str) -> Axis:
    return Axis(title, 0, 1, UNIT_TICKS)


class Plot(Drawing):
    """A drawing with a grid, on which `at` places values. With no `x`, it has rules only."""

    def __init__(
        self, width: float, height: float, x: Axis | None, y: Axis, spare: float = 14
    ) -> None:
        """`spare` is the room on the right, for labels."""
        super().__init__(width, height)
        self.x, self.y = x or unit_axis(""), y
        self.left = max(28, *(text_width(label, TICK_FONT) for label in y.labels)) + 24
        self.right, self.top, self.bottom = width - spare, 10.0, height - (38 if x else 26)
        for tick, label in zip(y.ticks, y.labels, strict=True):
            level = self.at(self.x.low, tick)[0, 1]
            self.line([(self.left, level), (self.right, level)], RULE)
            self.text(self.left - 5, level, label, "end", size=TICK_FONT, colour=MUTED)
        middle, room = (self.top + self.bottom) / 2, self.bottom
        self.text(8, middle, y.title, "middle", colour=MUTED, angle=90, room=room)
        if x:
            draw_x_axis(self, x, self.left, self.right, self.top, self.bottom)

    def at(self, x: Any, y: Any) -> np.ndarray:
        """One row of pixels for each point."""
        across = self.left + self.x.share(x) * (self.right - self.left)
        down = self.bottom - self.y.share(y) * (self.bottom - self.top)
        return np.column_stack(np.broadcast_arrays(across, down))


def draw_x_axis(
    drawing: Drawing, axis: Axis, left: float, right: float, top: float, bottom: float
) -> None:
    """Upright rules, with ticks and the title in the 38 pixels below them."""
    written = -np.inf
    for tick, label in zip(axis.ticks, axis.labels, strict=True):
        x, half = left + axis.share(tick) * (right - left), text_width(label, TICK_FONT) / 2
        drawing.line([(x, top), (x, bottom)], RULE)
        if written + 4 < x - half and x + half <= drawing.width:
            drawing.text(x, bottom + 11, label, "middle", size=TICK_FONT, colour=MUTED)
            written = x + half
    room = right - left + 2 * FONT
    drawing.text((left + right) / 2, bottom + 27, axis.title, "middle", colour=MUTED, room=room)


def _extent(values: Any) -> tuple[float, float]:
    values = np.asarray(values, float)
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
