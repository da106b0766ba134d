"""Writes a drawing as PDF or PNG, through Matplotlib's renderers.

Shapes go straight to the renderer, which is much quicker than an artist for each. Text is drawn as
outlines: publishers refuse Type 3 fonts, and embedding others takes longer than all the drawing.
"""

import warnings
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.path import Path as Outline
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from bakeoff.report.drawing import PAGE_WIDTH, WHITE, Box, Dots, Drawing, Line, Shape, Text

PIXELS_PER_INCH = PAGE_WIDTH / 6.5
POINTS = 72 / PIXELS_PER_INCH
FACE = "DejaVu Sans"
NARROWING = 0.89
"""Matplotlib's own face is wider than the Helvetica for which charts are laid out."""


def save(drawing: Drawing, path: Path, format: str) -> None:
    figure = Figure((drawing.width / PIXELS_PER_INCH, drawing.height / PIXELS_PER_INCH))
    figure.add_artist(_Shapes(drawing))
    # The user's own settings might crop the figure to its axes, of which it has none.
    with rc_context({"savefig.bbox": None}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path, format=format, dpi=300, facecolor=WHITE)


class _Shapes(Artist):
    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self._drawing = drawing

    def draw(self, renderer: Any) -> None:
        scale = renderer.points_to_pixels(POINTS)
        for x, y, shapes in self._drawing.placed():
            onto = Affine2D().translate(x, y - self._drawing.height).scale(scale, -scale)
            for shape in shapes:
                pen = renderer.new_gc()
                pen.set_foreground(shape.colour)
                pen.set_linewidth(0)
                _paint(renderer, pen, onto, shape)
                pen.restore()


def _paint(renderer: Any, pen: Any, onto: Affine2D, shape: Shape) -> None:
    match shape:
        case Box(x, y, width, height, colour):
            corners = np.multiply(Outline.unit_rectangle().vertices, (width, height)) + (x, y)
            renderer.draw_path(pen, Outline(corners, closed=True), onto, to_rgba(colour))
        case Line(points, _, width, dashed):
            pen.set_linewidth(width * POINTS)
            pen.set_dashes(0, [4 * POINTS, 3 * POINTS] if dashed else None)
            renderer.draw_path(pen, Outline(points), onto)
        case Dots(points, colour, radius, opacity) if len(points):
            pen.set_alpha(opacity)
            size = Affine2D().scale(renderer.points_to_pixels(radius * POINTS))
            fill = to_rgba(colour, opacity)
            renderer.draw_markers(pen, Outline.unit_circle(), size, Outline(points), onto, fill)
        case Text(x, y, text, size, colour, anchor, bold, angle) if text.strip():
            letters, width = _lettering(text, bold)
            back = width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
            place = Affine2D().translate(-back, 0).rotate_deg(angle).scale(size, -size)
            pen.set_snap(False)
            renderer.draw_path(pen, letters, place.translate(x, y) + onto, to_rgba(colour))


@lru_cache(4096)
def _lettering(text: str, bold: bool) -> tuple[Outline, float]:
    """The outlines of a text of size 1, and its width."""
    faces = _faces(text)
    # Other faces may have no bold.
    font = FontProperties(
        family=list(faces), weight="bold" if bold and len(faces) == 1 else "normal"
    )
    points, codes = text_to_path.get_text_path(font, text, ismath=False)
    points = np.reshape(points, (-1, 2)) * (NARROWING / text_to_path.FONT_SCALE)
    return Outline(points, codes or None), float(points[:, 0].max(initial=0))


def _faces(text: str) -> tuple[str, ...]:
    return (FACE,) if text.isascii() else tuple(dict.fromkeys([FACE, *map(_face_with, text)]))


@cache
def _face_with(character: str) -> str:
    """An installed face that has the character, if there is one."""
    if get_font(findfont(FACE)).get_char_index(ord(character)):
        return FACE
    for entry in fontManager.ttflist:
        with suppress(OSError, RuntimeError):
            usable = entry.style == "normal" and "Last Resort" not in entry.name
            if usable and get_font(entry.fname).get_char_index(ord(character)):
                return entry.name
    return FACE
