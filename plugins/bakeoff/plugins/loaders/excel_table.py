"""Reads one sheet of a workbook, with its cells' own types."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import python_calamine as calamine

from bakeoff import InputError, RawTable
from bakeoff.data import limits
from bakeoff.errors import did_you_mean
from bakeoff.plugins.loaders.arrow import frame_of_values
from bakeoff.plugins.loaders.body import Tally, data_rows
from bakeoff.plugins.loaders.layout import (
    SAMPLE_ROWS,
    SEARCHED_ROWS,
    excerpt,
    find_layout,
    names_among,
    positions,
)


def read(
    path: str,
    sheet: str | int | None = None,
    header: bool | None = None,
    columns: Sequence[str] = (),
) -> RawTable:
    _check_archive(path)
    try:
        with open(path, "rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            names = [
                entry.name
                for entry in book.sheets_metadata
                if entry.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            name = _likeliest(book, names, columns) if sheet is None else _chosen(names, sheet)
            grid, merges = _cells(book, name, has_merges=not path.lower().endswith(".ods"))
    except calamine.PasswordError:
        raise InputError(f"{path} is protected by a password. Save a copy without one.") from None
    except calamine.CalamineError as error:
        raise InputError(f"{path} is not a workbook, or is damaged: {error}") from None
    if not grid.size:
        raise InputError(f"The sheet {name!r} of {path} is empty.")
    table = _table(grid, merges, header, columns)
    if unread := ", ".join(repr(other) for other in names if other != name):
        note = f"Read the sheet {name!r}, and not {unread}; --sheet chooses another."
        return replace(table, notes=(note, *table.notes))
    return table


def _chosen(names: list[str], sheet: str | int) -> str:
    wanted = str(sheet).strip().casefold()
    for name in names:
        if name.strip().casefold() == wanted:
            return name
    if wanted in positions(len(names)):
        return names[int(wanted) - 1]
    listed = ", ".join(map(repr, names))
    raise InputError(
        f"There is no sheet {sheet!r}.{did_you_mean(wanted, names)} The sheets are {listed}."
    )


def _likeliest(book: calamine.CalamineWorkbook, names: list[str], columns: Sequence[str]) -> str:
    """The first visible sheet with the most of the expected columns, or else with a table."""
    shown = calamine.SheetVisibleEnum.Visible
    hidden = {entry.name for entry in book.sheets_metadata if entry.visible != shown}
    visible = [name for name in names if name not in hidden] or names
    if len(visible) == 1:
        return visible[0]

    def merit(name: str) -> tuple[int, bool, bool]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        top = [[_text(cell) for cell in row] for row in sheet.to_python(nrows=SEARCHED_ROWS)]
        # A data dictionary lists the names too, but not in one row, and a summary is short.
        expected = max(names_among(top[:10], columns), default=0)
        return expected, sheet.width > 1 and sheet.height > 20, sheet.width > 1

    return max(visible, key=merit)


def _cells(
    book: calamine.CalamineWorkbook, name: str, has_merges: bool
) -> tuple[np.ndarray, list[tuple[slice, slice]]]:
    """The rectangle around the values, and the merged ranges within it."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    limits.check_size(sheet.height, sheet.width)
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    grid = np.array([[_value(cell) for cell in row] for row in rows], dtype=object)
    row, column = sheet.start or (0, 0)
    merges = [
        (slice(top - row, bottom - row + 1), slice(left - column, right - column + 1))
        for (top, left), (bottom, right) in (sheet.merged_cell_ranges if has_merges else ())
        if 0 <= top - row < len(rows) and 0 <= left - column < sheet.width
    ]
    return grid, merges


def _value(cell: Any) -> Any:
    """A workbook stores every number as a float."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if type(cell) is str:
        return cell if cell.strip() else None
    return cell.value if type(cell) is calamine.CellError else cell


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell)


def _table(
    grid: np.ndarray, merges: list[tuple[slice, slice]], header: bool | None, columns: Sequence[str]
) -> RawTable:
    top = [[_text(cell) for cell in row] for row in grid[:SAMPLE_ROWS]]
    layout = find_layout(top, header, columns)
    tally = Tally()
    end = _end_before_remarks(grid, layout.start, tally)
    for area in merges:
        grid[area] = grid[area][0, 0]
    names = layout.names and [
        name or _text(cell) for name, cell in zip(layout.names, grid[layout.header], strict=True)
    ]
    body = grid[layout.start : end]
    texts = pd.DataFrame(np.where(pd.isna(body), "", body.astype(np.dtypes.StringDType())))
    body = body[data_rows(texts, names, tally)]
    frame = frame_of_values(names or positions(grid.shape[1]), body.T.tolist())
    return RawTable(frame, notes=(*layout.notes, *tally.notes()), has_header=names is not None)


def _end_before_remarks(grid: np.ndarray, start: int, tally: Tally) -> int:
    """Remarks are lone texts at the end, with a gap between them and the table."""
    counts = pd.notna(grid).sum(axis=1)
    end = len(grid)
    while end > start and counts[end - 1] < 2:
        end -= 1
    gaps = np.flatnonzero(counts[end:] == 0)
    if end == start or not len(gaps) or grid.shape[1] < 3:
        return len(grid)
    end += int(gaps[0])
    for row in grid[end:][counts[end:] > 0]:
        tally.add("Remarks under the table left out", 1, excerpt([_text(cell) for cell in row]))
    return end


def _check_archive(path: str) -> None:
    """The reader sets aside memory for every cell between a sheet's corners, or aborts."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                rows, columns = _extent(archive, name)
                if rows * columns > limits.MAX_SHEET_CELLS:
                    raise InputError(
                        f"A sheet of {path} has values as far as row {rows:,} and column "
                        f"{columns:,}; the limit is {limits.MAX_SHEET_CELLS:,} cells. Delete any "
                        "stray cell (Ctrl+End finds it), or save the table as CSV."
                    )


def _extent(archive: zipfile.ZipFile, name: str) -> tuple[int, int]:
    """The last row and column with a value."""
    with archive.open(name) as sheet:
        claim = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
    # The sheet's own claim counts blanks that have a style, so a large one proves nothing.
    if claim and int(claim[2]) * _column_number(claim[1]) <= limits.MAX_SHEET_CELLS:
        return int(claim[2]), _column_number(claim[1])
    last_row = last_column = 0
    with archive.open(name) as sheet:
        while block := sheet.read(1 << 22):
            if cells := re.findall(rb'c r="([A-Z]+)(\d+)"[^>]*+(?<!/)>', block):
                last_row = max(last_row, int(cells[-1][1]))
                last_column = max(last_column, *map(_column_number, {cell[0] for cell in cells}))
    return last_row, last_column


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
