"""A comparison's report, and the files of its tables and pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bakeoff.comparison.export import write_tables
from bakeoff.comparison.results import Results
from bakeoff.comparison.statistics import TIMES, Statistics
from bakeoff.comparison.tables import Table, tables
from bakeoff.data.wording import count
from bakeoff.errors import InputError
from bakeoff.records.atomic import replacing, write_text
from bakeoff.report.page import Block, Folded, Listing, Page, Picture, Words
from bakeoff.report.pictures import pictures

FORMATS = ("svg", "pdf", "png")
FILES = (
    "The study's folder has each table as CSV, Markdown and LaTeX in tables/, "
    "and each picture as SVG and PDF in pictures/."
)
MOST_ROWS = 400
"""Of a table in the report. Its files have them all."""

Topics = Mapping[str, Mapping[str, Picture]]


def write_all(results: Results, name: str, folder_path: Path) -> list[str]:
    """Write report.html, tables/ and pictures/ (SVG and PDF), and return the files' relative paths.

    What an earlier call wrote, and this comparison no longer has, is removed.
    """
    folder, found = Path(folder_path), Statistics(results)
    tabled, drawn = tables(found), pictures(found)
    written = write_tables(tabled, folder / "tables")
    for format in ("svg", "pdf"):
        written += _save(drawn, folder / "pictures", format)
    write_text(folder / "report.html", _page(found, name, tabled, drawn).document())
    paths = ["report.html", *(path.relative_to(folder).as_posix() for path in written)]
    _remove_stale(folder, paths)
    return paths


def as_html(results: Results, name: str) -> str:
    """The report, for a notebook."""
    found = Statistics(results)
    return _page(found, name, tables(found), pictures(found)).fragment()


def save_pictures(results: Results, folder: Path | str, format: str = "png") -> list[Path]:
    """Write every picture into `folder`, as svg, pdf or png (300 dpi)."""
    if format not in FORMATS:
        raise InputError(f"Pictures can be saved as {', '.join(FORMATS)}, but not as {format!r}.")
    return _save(pictures(Statistics(results)), Path(folder), format)


def _save(drawn: Topics, folder: Path, format: str) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        folder / f"{n}.{format}": each for topic in drawn.values() for n, each in topic.items()
    }
    for path, picture in files.items():
        if format == "svg":
            write_text(path, picture.svg)
        else:
            from bakeoff.report import paper

            with replacing(path, durable=False) as draft:
                paper.save(picture.drawing, draft, format)
    return list(files)


def _remove_stale(folder: Path, paths: list[str]) -> None:
    """Only listed files are removed, since users keep their own beside them."""
    listing = folder / ".written"
    stale = set(listing.read_text().splitlines()) - set(paths) if listing.exists() else set()
    for path in (*folder.glob("tables/*"), *folder.glob("pictures/*")):
        if path.relative_to(folder).as_posix() in stale:
            path.unlink()
    write_text(listing, "\n".join(paths))


def _page(found: Statistics, name: str, tabled: Mapping[str, Table], drawn: Topics) -> Page:
    results = found.results

    def shown(*names: str) -> list[Block]:
        return [_listing(tabled[each]) for each in names if each in tabled]

    def folded(title: str, *names: str) -> list[Block]:
        return [Folded(title, shown(*names))] if shown(*names) else []

    def drawings(topic: str, most_open: int = 99) -> list[Block]:
        found_here = list(drawn[topic].values())
        return [*found_here[:most_open], *(Folded(p.title, [p]) for p in found_here[most_open:])]

    own, *others = [each for each in tabled if tabled[each].shown and each not in TIMES] or [""]
    lead, *rest = found.verdict
    pairwise = "corrected_t" if len(found.block) == 1 else "wilcoxon"
    sections: dict[str, Sequence[Block]] = {
        "Verdict": [Words([lead], "lead"), Words(rest), Words([results.protocol], "small")],
        "Notes": [Words(results.notes)] if results.notes else [],
        "Ranks": [*drawings("ranks"), *shown("ranks")],
        "Scores": [
            *shown(own),
            *drawings("scores", most_open=3),
            *folded("The other metrics", *others),
        ],
        "Without a score": shown("failures"),
        "Tests": [*shown("friedman", "best"), *folded("Every pair of families", pairwise)],
        "Time": [*drawings("time"), *folded("Seconds to fit and to predict", *TIMES)],
        "Scaling": [*shown("exponents"), *drawings("scaling", most_open=9)],
        "Confusion matrices": drawings("confusion", most_open=1),
        "Parameters": folded("The parameters that were chosen", "parameters"),
        "Data": [*shown("datasets"), *drawings("data", most_open=2)],
        "Files": [Words([FILES], "small")],
    }
    families = len(results.classifiers)
    size = f"{families} {'family' if families == 1 else 'families'}"
    return Page(
        name, f"A comparison of {size} on {count(len(results.datasets), 'table')}", sections
    )


def _listing(table: Table) -> Listing:
    grid = table.grid
    if len(grid.rows) <= MOST_ROWS:
        return Listing(grid, table.caption)
    caption = f"{table.caption} These are the first {MOST_ROWS} of {len(grid.rows):,} rows."
    return Listing(replace(grid, rows=grid.rows[:MOST_ROWS]), caption)
