"""Writes tables as CSV, Markdown and LaTeX, in which users' text stays text."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from bakeoff.comparison.tables import Table
from bakeoff.data.spreadsheet import write_csv
from bakeoff.records.atomic import replacing, write_text
from bakeoff.report.text import Grid, printable

PAGE_CHARACTERS, PAGE_ROWS, WRAPPED_CHARACTERS = 88, 44, 36

# An underscore inside a word is no emphasis. Web and mail addresses would turn into links.
_MARKDOWN = re.compile(r"[\\`*\[\]|~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After the \\ that ends a row, a bracket or a star would be read as its argument.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\texttt{\char34}",
        "±": r"$\pm$",
        "×": r"$\times$",
    }
)


def write_tables(tables: Mapping[str, Table], folder: Path) -> list[Path]:
    """Write NAME.csv, NAME.md and NAME.tex for each table."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        with replacing(folder / f"{name}.csv", durable=False) as draft, draft.open("wb") as file:
            write_csv(table.frame, file)
        write_text(folder / f"{name}.md", markdown(table))
        write_text(folder / f"{name}.tex", latex(table))
    return [folder / f"{name}.{suffix}" for name in tables for suffix in ("csv", "md", "tex")]


def markdown(table: Table) -> str:
    grid = table.grid
    header, *rows = _escaped(grid, escape_markdown, "**{}**")
    rule = ["---:" if numeric else ":---" for numeric in grid.numeric]
    lines = [f"| {' | '.join(cells)} |" for cells in (header, rule, *rows)]
    return "\n".join([*lines, "", escape_markdown(table.caption), ""])


def latex(table: Table) -> str:
    """Floats that need no package. A table that is too wide or long for a page becomes several."""
    grid = table.grid
    header, *rows = _escaped(grid, escape_latex, r"\textbf{{{}}}")
    widths = [max(map(len, column)) for column in zip(grid.header, *grid.rows, strict=True)]
    wrapped = rf"p{{{WRAPPED_CHARACTERS / 2:g}em}}"
    aligns = [
        wrapped if width > WRAPPED_CHARACTERS else "r" if numeric else "l"
        for width, numeric in zip(widths, grid.numeric, strict=True)
    ]
    step = max(PAGE_ROWS // -(-max(widths) // WRAPPED_CHARACTERS), 1)
    floats: list[str] = []
    for columns in _pages_across(widths, table.keys):
        for start in range(0, len(rows), step):
            part = [[cells[c] for c in columns] for cells in (header, *rows[start : start + step])]
            caption = "Continued." if floats else escape_latex(table.caption)
            floats.append(_float(caption, "".join(aligns[c] for c in columns), part))
    # LaTeX holds only so many floats that it has not yet placed.
    return ("\\clearpage\n" if len(floats) > 8 else "\n").join(floats)


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def escape_latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", printable(text).translate(_LATEX))


def _escaped(grid: Grid, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    """The header and the rows."""
    lines = [grid.header, *grid.rows]
    safe = {text: escape(text) for text in set().union(*lines)}
    cells = [[safe[text] for text in line] for line in lines]
    for row, column in grid.bold:
        cells[row + 1][column] = bold.format(cells[row + 1][column])
    return cells


def _pages_across(widths: Sequence[int], keys: int) -> list[list[int]]:
    """The columns of each part of a wide table. Those that name a row are in every part."""
    room = [min(width, WRAPPED_CHARACTERS) + 3 for width in widths]
    pages = [list(range(keys))]
    for column in range(keys, len(widths)):
        if len(pages[-1]) > keys and sum(room[c] for c in [*pages[-1], column]) > PAGE_CHARACTERS:
            pages.append(list(range(keys)))
        pages[-1].append(column)
    return pages


def _float(caption: str, aligns: str, cells: list[list[str]]) -> str:
    header, *rows = (" & ".join(line) + r" \\" for line in cells)
    opening = [r"\begin{table}[htbp]", r"\centering\footnotesize", rf"\caption{{{caption}}}"]
    body = [rf"\begin{{tabular}}{{{aligns}}}", r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([*opening, *body, r"\end{tabular}", r"\end{table}", ""])
