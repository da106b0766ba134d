"""Writes a drawing as SVG. It uses no ID or style sheet, so any number can share a page."""

from html import escape

import numpy as np

from bakeoff.report.drawing import WHITE, Box, Dots, Drawing, Line, Shape, Text
from bakeoff.report.text import printable

FACES = "Helvetica, Arial, 'Liberation Sans', sans-serif"


def as_svg(drawing: Drawing, title: str) -> str:
    width, height = f"{drawing.width:.0f}", f"{drawing.height:.0f}"
    groups = "".join(
        f'<g transform="translate({x:.0f} {y:.0f})">{"".join(map(_element, shapes))}</g>\n'
        for x, y, shapes in drawing.placed()
        if shapes
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FACES}" role="img" '
        f'aria-label="{escape(printable(title))}">'
        f'<rect width="{width}" height="{height}" fill="{WHITE}"/>\n{groups}</svg>'
    )


def _element(shape: Shape) -> str:
    match shape:
        case Box(x, y, width, height, colour):
            size = f'width="{width:.1f}" height="{height:.1f}"'
            return f'<rect x="{x:.1f}" y="{y:.1f}" {size} fill="{colour}"/>'
        case Line(points, colour, width, dashed):
            dashes = ' stroke-dasharray="4 3"' * dashed
            pen = f'stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"{dashes}'
            return f'<path d="M{" ".join(_pairs(points))}" fill="none" {pen}/>'
        case Dots(points, colour, radius, opacity):
            # A stroke of no length with round ends is a dot, in a third of a circle's bytes.
            pen = f'stroke="{colour}" stroke-width="{2 * radius}" stroke-linecap="round"'
            dots = "".join(f"M{pair}h.01" for pair in _pairs(points))
            return f'<path d="{dots}" {pen} stroke-opacity="{opacity}"/>'
        case Text(x, y, text, size, colour, anchor, bold, angle):
            style = f'font-size="{size:g}" fill="{colour}" text-anchor="{anchor}"'
            style += ' font-weight="bold"' * bold
            style += f' transform="rotate({-angle} {x:.1f} {y:.1f})"' if angle else ""
            return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'


def _pairs(points: np.ndarray) -> list[str]:
    return [f"{x:.1f},{y:.1f}" for x, y in points.tolist()]
