"""A report as sections of blocks, and its HTML. The template escapes every text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from bakeoff.report.drawing import Drawing
from bakeoff.report.svg import as_svg
from bakeoff.report.text import Grid


@dataclass(frozen=True)
class Words:
    lines: Sequence[str]
    style: str = "plain"
    """plain, lead, warning or small."""


@dataclass(frozen=True)
class Figures:
    """Headline numbers, each as (label, value, remark)."""

    cards: Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Listing:
    grid: Grid
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    drawing: Drawing

    @cached_property
    def svg(self) -> str:
        return as_svg(self.drawing, self.title)


@dataclass(frozen=True)
class Folded:
    """Blocks that show when their title is clicked."""

    title: str
    blocks: Sequence["Block"]


Block = Words | Figures | Listing | Picture | Folded


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: dict[str, Sequence[Block]]
    """By heading. One with no block is left out."""

    def fragment(self) -> str:
        """For a notebook: one element, whose styles reach nothing outside it."""
        return self._render(whole=False)

    def document(self) -> str:
        return self._render(whole=True)

    def _render(self, whole: bool) -> str:
        html = _template().render(page=self, whole=whole)
        # A file's name can hold bytes that are no text.
        return html.encode(errors="replace").decode()


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html")
