"""Finds the table in a grid of cells: the title above it, its header, and where its rows start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from bakeoff.data.column_names import plain_name

Row = Sequence[str]

SAMPLE_ROWS = 200
SEARCHED_ROWS = 50
JUDGED_COLUMNS = 200
# Wider than what typing accepts: numbers, amounts, dates and times are all unlike names.
_FIGURE = re.compile(r"[-+−<>(]?[$€£¥]?\.?\d[\d\s.,:/'T+-]*(?:[eE][-+]?\d+)?\s?[%)Z$€£]?")
_BLANK = re.compile(r"|[?.-]|#?n/?a|nan|null|none|-?inf", re.IGNORECASE)
_UNIT = re.compile(
    r"[(\[].+[)\]]|[%$€£]|°.?|\w{1,4}/\w{1,4}|[kmµμncd]?(g|m[23²³]?|l|s|v|w|wh|hz|pa|mol)|[kmg]b"
    r"|mmhg|bpm|ppm|lbs?|ft|min|h|hours|days|months|years?|usd|eur|gbp",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    names: list[str] | None
    """None if the table has no header."""
    start: int
    """The index of the first row of data."""
    notes: list[str]
    header: int = 0
    """The index of the row with the names."""


def find_layout(grid: Sequence[Row], header: bool | None, columns: Sequence[str]) -> Layout:
    """`grid` is the source's first rows, `header` the user's word, `columns` the expected names."""
    rows = [[cell.strip() for cell in row] for row in grid]
    top = None if header is False else _row_with_names(rows, columns)
    if top is None:
        top = _first_row(rows)
        if header is None:
            # Expecting columns by position says that the user sees no names.
            by_position = bool(columns) and all(str(name).isdecimal() for name in columns)
            header = _header_evidence(rows[top], rows[top + 1 :]) >= (3 if by_position else 0)
            if not header:
                note = "The table has no header, so its columns are called 1, 2, 3 and so on"
                return Layout(None, top, [*_skipped(rows[:top]), f"{note}; --header changes that."])
        if not header:
            return Layout(None, top, _skipped(rows[:top]))
    if _is_grouping(rows[top], rows[top + 1 :]):
        top += 1
    notes, start = _skipped(rows[:top]), top + 1
    if _is_units(rows[start:]):
        notes.append(f"The row of units under the header was left out: {excerpt(rows[start])}.")
        start += 1
    return Layout(_names(rows[top], rows[top - 1] if top else []), start, notes, top)


def positions(width: int) -> list[str]:
    return [str(position) for position in range(1, width + 1)]


def is_comment(row: Row, width: int) -> bool:
    """Whether it is a remark or the fence of a code block, in a table of this width."""
    return row[0].startswith(("# ", "// ", "```")) and (len(row) != width or not any(row[1:]))


def is_figure(cell: str) -> bool:
    return bool(_FIGURE.fullmatch(cell))


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def names_among(rows: Sequence[Row], columns: Sequence[str]) -> list[int]:
    """For each row, how many of the expected names it holds. Numbers could be data."""
    expected = {plain_name(name).casefold() for name in columns if not is_figure(str(name))}
    if not expected:
        return [0] * len(rows)
    return [len(expected & {plain_name(cell).casefold() for cell in row}) for row in rows]


def excerpt(row: Row) -> str:
    text = " ".join(filter(None, map(str.strip, row)))
    return repr(text if len(text) <= 60 else text[:57] + "...")


def _row_with_names(rows: Sequence[Row], columns: Sequence[str]) -> int | None:
    searched = rows[:SEARCHED_ROWS]
    counts = names_among(searched, columns)
    first = _first_row(rows)
    # A title may mention the target; so may a cell far down in a table with no header.
    likely = [at for at, count in enumerate(counts) if count > 1 or (count and at >= first)]
    if likely:
        best = max(likely, key=counts.__getitem__)
        if best == first or _header_evidence(rows[best], rows[best + 1 :]) > 0 or counts[best] > 1:
            return best
    return first if _are_numbered_names(rows[first], rows[first + 1 :], columns) else None


def _are_numbered_names(row: Row, below: Sequence[Row], columns: Sequence[str]) -> bool:
    """Whether a row of numbers, which are all among the expected names, is more than chance."""
    expected = [str(name) for name in columns]
    if len(expected) < 2 or len(set(row) & set(expected)) < len(row):
        return False
    is_over_text = any(values and not _are_figures(values) for _, values in _columns(row, below))
    return is_over_text or _is_series(row, 3) or expected != positions(len(expected))


def _first_row(rows: Sequence[Row]) -> int:
    """The index of the first row that is no title, remark or gap."""
    usual = usual_width(rows)
    filled = [at for at, row in enumerate(rows) if any(row) and not is_comment(row, usual)]
    if not filled:
        return next((at for at, row in enumerate(rows) if any(row)), 0)
    lower = [rows[at] for at in filled[len(filled) // 2 :]]
    used = len({column for row in lower for column, cell in enumerate(row) if cell})
    width = usual_width(lower)
    gaps = [at for at in range(min(filled[-1], SEARCHED_ROWS)) if not any(rows[at])]

    def is_slight(at: int) -> bool:
        count = sum(map(bool, rows[at]))
        is_set_apart = count < used and any(at < gap <= at + 10 for gap in gaps)
        return count <= used / 2 or len(rows[at]) < width - 1 or is_set_apart

    top = next((at for at in filled[:SEARCHED_ROWS] if not is_slight(at)), filled[0])
    after = next((at for at in filled if at > top), top)
    is_set_apart = after > top + 1 or rows[top][0].startswith("# ")
    if is_set_apart and _is_clear_header(rows[after:]) and not _is_units(rows[after:]):
        return after
    evidence = _header_evidence(rows[top], rows[top + 1 :])
    # With no clear header below them, slight rows that touch the table belong to it.
    while evidence < 3 and top - 1 in filled and any(rows[top - 1][1:]):
        top -= 1
    if top - 1 in filled and len(rows[top - 1]) == width and evidence < 0:
        top -= 1
    return top


def _columns(row: Row, below: Sequence[Row]) -> list[tuple[str, list[str]]]:
    """Cells of the row, each with the values under it."""
    below = [other for other in below if other != row]
    half = JUDGED_COLUMNS // 2
    judged = (at for at in range(len(row)) if at < half or at >= len(row) - half)
    return [
        (row[at], [r[at] for r in below if at < len(r) and not _BLANK.fullmatch(r[at])])
        for at in judged
    ]


def _are_figures(values: Sequence[str]) -> bool:
    return sum(map(is_figure, values)) > 0.8 * len(values)


def _header_evidence(row: Row, below: Sequence[Row]) -> float:
    """Positive if the row is unlike those below it, and negative if it is like them."""
    figures = [cell for cell in row if is_figure(cell)]
    is_series = _is_series(figures, 2)
    evidence = 0.0
    for cell, values in _columns(row, below):
        if _BLANK.fullmatch(cell):
            evidence -= 0.5 * (cell == "?")
        elif is_figure(cell):
            evidence -= 0 if is_series and cell not in values else 0.2 if is_series else 1
        elif _are_figures(values):
            evidence += 0 if re.search(r"^\W*\d", cell) else 3
        elif cell in values:
            evidence -= 2
        elif len(set(values)) * 4 <= len(values) and values:
            evidence += 2
    # A short run of numbers, with no word beside it, is likelier to be chance.
    if is_series and len(figures) == len(row) < (4 if row[0] == "0" else 8):
        evidence -= 1
    return evidence


def _is_series(cells: Sequence[str], least: int) -> bool:
    """Whether numbers run as names do: 0, 1, 2, or years, or the wavelengths of a spectrum."""
    numbers = [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = [after - before for before, after in pairwise(numbers)]
    return len(numbers) >= least and (set(steps) == {1} or (len(steps) > 8 and min(steps) > 0))


def _is_grouping(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row names groups of columns, with the columns' own names under it."""
    counts = Counter(row)
    unnamed = [at for at, name in enumerate(row) if not name or counts[name] > 1]
    return _is_clear_header(below) and any(any(below[0][at : at + 1]) for at in unnamed)


def _is_clear_header(rows: Sequence[Row]) -> bool:
    """Whether the first row has a word over every column of numbers, and nothing against it."""
    if len(rows) < 3:
        return False
    words = [cell for cell, values in _columns(rows[0], rows[1:]) if cell and _are_figures(values)]
    return (
        bool(words)
        and not any(re.search(r"^\W*\d", cell) or _BLANK.fullmatch(cell) for cell in words)
        and _header_evidence(rows[0], rows[1:]) >= 3 * len(words)
    )


def _is_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has words such as `kg` over the numbers, and no value anywhere."""
    given = [cell for cell in rows[0] if cell not in ("", "-")] if len(rows) > 3 else []
    units = [cell for cell in given if _UNIT.fullmatch(cell) and not _BLANK.fullmatch(cell)]
    if not units or any(map(is_figure, given)):
        return False
    over = [(cell, _are_figures(values)) for cell, values in _columns(rows[0], rows[1:])]
    return any(cell in units and are_figures for cell, are_figures in over) and all(
        are_figures or cell not in given or cell[0] in "([" for cell, are_figures in over
    )


def _names(row: Row, above: Row) -> list[str]:
    """Under a row of groups, a name that is blank or repeated takes its group's."""
    if not any(above[1:]):
        return list(row)
    counts, group, names = Counter(row), "", []
    for at, name in enumerate(row):
        own = above[at] if at < len(above) else ""
        group = own or group
        names.append(own if not name else f"{group} {name}".strip() if counts[name] > 1 else name)
    return names


def _skipped(rows: Sequence[Row]) -> list[str]:
    above = [row for row in rows if any(row)]
    if not above:
        return []
    count = (
        "1 row above the table was"
        if len(above) == 1
        else f"{len(above)} rows above the table were"
    )
    return [f"{count} left out, starting with {excerpt(above[0])}."]
