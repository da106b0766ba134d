"""Reads a delimited file as a table of text."""

import re
from collections.abc import Iterator, Sequence

import pyarrow as pa

from bakeoff import InputError, RawTable
from bakeoff.data import limits
from bakeoff.plugins.loaders.body import Tally, data_rows
from bakeoff.plugins.loaders.chunks import CHUNK_BYTES, Window, parse_chunks
from bakeoff.plugins.loaders.dialect import Dialect, Record, find_dialect, sample
from bakeoff.plugins.loaders.files import suffix, utf8_blocks
from bakeoff.plugins.loaders.layout import Layout, find_layout, positions, usual_width

EXCEL_HINT = re.compile(rb'"?sep=([ -~\t])"?[,;]*(?:\r\n|\r|\n)')


def read(
    path: str,
    whole: bool,
    separator: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    columns: Sequence[str] = (),
) -> Iterator[RawTable]:
    """The table: in one piece if `whole`, and otherwise a chunk at a time."""
    notes: list[str] = []
    window = Window(path, utf8_blocks(path, encoding, notes, whole))
    dialect, names, width = _read_head(window, separator, header, columns, notes)
    tally = Tally()
    tables = parse_chunks(window, dialect, width, tally)
    for table in [_joined(tables)] if whole else tables:
        frame = table.to_pandas(use_threads=False)
        is_last = not window.text
        # Streamed rows are to be predicted: a row of blanks stays, so that the answers line up.
        keep = data_rows(frame, names, tally, is_last, keep_gaps=not whole or width == 1)
        frame = frame if keep.all() else frame[keep].reset_index(drop=True)
        frame.columns = names or positions(width)
        said = (*notes, *(tally.notes() if is_last else ()))
        notes.clear()
        yield RawTable(frame, notes=said, has_header=names is not None)


def _read_head(
    window: Window,
    separator: str | None,
    header: bool | None,
    columns: Sequence[str],
    notes: list[str],
) -> tuple[Dialect, list[str] | None, int]:
    """The dialect, the names and the number of columns. Moves the window to the first row."""
    window.fill(CHUNK_BYTES)
    if hint := EXCEL_HINT.match(window.text):
        separator = separator or hint[1].decode()
        window.advance(hint.end())
    first = re.search(rb"\S", window.text)
    if first is None:
        raise InputError(f"{window.path} is empty.")
    window.advance(max(window.text.rfind(end, 0, first.start()) for end in b"\r\n") + 1)
    window.line_end(0)
    dialect = find_dialect(window.text, suffix(window.path), separator, columns)
    records = sample(window.text, dialect)
    limits.check_size(0, usual_width([record.cells for record in records]))
    layout = find_layout([record.cells for record in records], header, columns)
    notes += layout.notes
    rows = records[layout.start :]
    names = layout.names and _names_for(rows, records[layout.header], layout, dialect)
    window.advance(records[layout.start - 1].end if layout.start else 0)
    return dialect, names, len(names) if names else usual_width([row.cells for row in rows])


def _names_for(rows: list[Record], header: Record, layout: Layout, dialect: Dialect) -> list[str]:
    """The header's names, with blanks for columns that all rows have and it lacks."""
    names = layout.names or []
    cells = [row.cells for row in rows if len(row.cells) > 1]
    lacking = usual_width(cells) - len(names)
    if lacking > 0 and not any(cell.strip() for row in cells for cell in row[len(names) :]):
        return names + [""] * lacking
    # R writes row names with no name above them. Elsewhere, the cause is a comma in a cell.
    is_from_r = dialect.separator != "," or header.quoted == len(names)
    are_distinct = len({row[0] for row in cells if len(row) == len(names) + 1}) == len(cells)
    return ["", *names] if lacking == 1 and is_from_r and are_distinct and cells[1:] else names


def _joined(tables: Iterator[pa.Table]) -> pa.Table:
    held, rows = [], 0
    for table in tables:
        held.append(table)
        rows += len(table)
        limits.check_size(rows, table.num_columns)
    return pa.concat_tables(held)
