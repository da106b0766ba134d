"""Parses a delimited file a chunk at a time.

Arrow is fast but trusting: it lets a stray quote swallow rows. So it gets only the chunks that are
well formed, and the few others are parsed row by row, where a fault can be put right or named.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from bakeoff import InputError
from bakeoff.data import limits
from bakeoff.plugins.loaders.body import Tally
from bakeoff.plugins.loaders.dialect import LINE, SPACES, Dialect, Record
from bakeoff.plugins.loaders.files import BLOCK_BYTES, check_line
from bakeoff.plugins.loaders.layout import excerpt, is_comment, positions

CHUNK_BYTES = 1 << 22
CHUNK_BYTES_A_COLUMN = 2_000
LINE_END = re.compile(rb"\r\n|\r|\n")


class Window:
    """The unread start of a file, with room for the longest line beyond any chunk."""

    def __init__(self, path: str, blocks: Iterator[bytes]) -> None:
        self.path = path
        self.text = bytearray()
        self._line = 1
        self._blocks = blocks

    def fill(self, size: int) -> None:
        while len(self.text) <= size + limits.MAX_LINE_BYTES:
            if (block := next(self._blocks, None)) is None:
                return
            self.text += block

    def line_end(self, at: int) -> int:
        found = LINE_END.search(self.text, at)
        end = found.end() if found else len(self.text)
        check_line(end - at, self.path)
        return end

    def line_at(self, offset: int) -> int:
        return self._line + (_count(self.text, b"\n", offset) or _count(self.text, b"\r", offset))

    def advance(self, size: int) -> None:
        self._line = self.line_at(size)
        del self.text[:size]


def _count(text: bytes | bytearray, byte: bytes, stop: int = -1) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8, stop) == ord(byte)))


def parse_chunks(window: Window, dialect: Dialect, width: int, tally: Tally) -> Iterator[pa.Table]:
    """At least one table of text. The window is empty by the time that the last is yielded."""
    # Each column of each chunk has a fixed cost, so a wide table gets larger chunks.
    wide = CHUNK_BYTES_A_COLUMN * width
    size = max(CHUNK_BYTES, wide, min(4 * wide, 16 * CHUNK_BYTES))
    schema = pa.schema((name, pa.large_string()) for name in positions(width))
    while True:
        window.fill(size)
        stop = _chunk_end(window, size, dialect.quote.encode())
        table = _parse_regular(bytes(memoryview(window.text)[:stop]), dialect, schema)
        if table is None:
            records = _records(window, stop, dialect, width)
            stop = records[-1].end if records else stop
            columns = list(zip(*_fitted(records, width, window, tally), strict=True))
            table = pa.table(columns, schema=schema) if columns else schema.empty_table()
        window.advance(stop)
        yield table
        if not window.text:
            return


def _chunk_end(window: Window, size: int, quote: bytes) -> int:
    """The end of a line, and if one is near, of a line that closes all quotes."""
    text = window.text
    # The last chunk is never tiny, so that it holds all of the table's foot.
    if len(text) < size * 1.1:
        return len(text)
    first = stop = window.line_end(size)
    is_open = bool(quote) and quote in text and _count(text, quote, stop) % 2
    while is_open and stop < min(first + size // 16, len(text)):
        line = LINE.match(text, stop)
        assert line
        is_open, stop = (is_open + line[1].count(quote)) % 2, line.end()
    return first if is_open else stop


def _parse_regular(chunk: bytes, dialect: Dialect, schema: pa.Schema) -> pa.Table | None:
    separator = dialect.separator.encode()
    has_quotes = bool(dialect.quote) and dialect.quote.encode() in chunk
    if len(separator) > 1 or dialect.separator == SPACES:
        return None
    if len(schema) == 1 and _has_empty_line(chunk):
        return None
    if has_quotes and not _is_well_quoted(chunk, dialect):
        return None
    # Small blocks stay in the processor's cache, and are parsed side by side.
    reading = csv.ReadOptions(
        column_names=schema.names, block_size=max(BLOCK_BYTES, CHUNK_BYTES_A_COLUMN * len(schema))
    )
    parsing = csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote or False,
        newlines_in_values=has_quotes,
    )
    converting = csv.ConvertOptions(column_types=schema, check_utf8=False)
    try:
        table = csv.read_csv(pa.BufferReader(chunk), reading, parsing, converting)
    except pa.ArrowInvalid:
        return None
    if has_quotes and (lines := _count(chunk.rstrip(), b"\n") + 1) > len(table):
        # Every line could be a row of its own, so two stray quotes may have paired up.
        return None if _count(chunk, separator) == lines * (len(schema) - 1) else table
    return table


def _has_empty_line(chunk: bytes) -> bool:
    pairs = b"\n\n", b"\n\r", b"\r\r"
    return chunk.startswith((b"\r", b"\n")) or any(pair in chunk for pair in pairs)


def _gaps(records: list[Record], text: bytearray) -> set[int]:
    """The starts of the lines that lie among the rows, and are not half of a doubled line end."""
    last, half = len(text.rstrip()), b"\r\n" if b"\r\r\n" in text else None
    return {r.start for r in records if r.end < last and text[r.start : r.end] != half}


def _is_well_quoted(chunk: bytes, dialect: Dialect) -> bool:
    if dialect.backslash and b"\\" in chunk:
        return False
    quote, ends = dialect.quote, rf"\x{ord(dialect.separator):02x}\r\n"
    cell = rf"(?:{quote}(?:[^{quote}]|{quote}{quote})*{quote}| *(?:[^ {quote}{ends}][^{ends}]*)?)"
    whole = rf"\A(?:{cell}[{ends}])*{cell}\z"
    return pc.match_substring_regex(pa.scalar(chunk, pa.large_binary()), whole).as_py()


def _records(window: Window, stop: int, dialect: Dialect, width: int) -> list[Record]:
    records = list(dialect.records(window.text, stop))
    breaks = _count(window.text, b"\n", max(stop - 1, 0))
    if width > 1 and len(records) <= breaks:
        lines = list(replace(dialect, quote="").records(window.text, stop))
        joined = len(lines) - len(records)
        is_doubtful = width > 2 or joined > 2 or any(record.strays for record in records)
        are_rows = all(len(line.cells) == width or line.cells == [""] for line in lines)
        if joined > 0 and is_doubtful and are_rows:
            return [
                _on_its_own(window.text[line.start : line.end], line, dialect) for line in lines
            ]
    return records


def _on_its_own(text: bytearray, line: Record, dialect: Dialect) -> Record:
    """The line as a row, where no quote may reach past its end."""
    cells = next(dialect.records(text, 1)).cells
    return line._replace(cells=cells) if len(cells) == len(line.cells) else line


def _fitted(records: list[Record], width: int, window: Window, tally: Tally) -> Iterator[list[str]]:
    """Rows of exactly `width` cells."""
    foot = len(records)
    if width > 2 and records and records[-1].end == len(window.text):
        while foot and len(records[foot - 1].cells) == 1:
            foot -= 1
    # In a table of one column, an empty line is how a spreadsheet saves a blank cell.
    gaps = _gaps(records, window.text) if width == 1 else set()
    short = []
    for at, record in enumerate(records):
        cells = record.cells
        if len(cells) == 1 and not cells[0].strip() and not record.quoted:
            if record.start in gaps:
                yield [""]
            continue
        if len(cells) == width:
            yield cells
        elif is_comment(cells, width) or 0 < foot <= at:
            tally.add("Lines of remarks left out", 1, excerpt(cells))
        elif len(cells) < width:
            short.append(record.start)
            yield cells + [""] * (width - len(cells))
        elif not any(map(str.strip, cells[width:])):
            yield cells[:width]
        else:
            raise InputError(
                f"Line {window.line_at(record.start):,} of {window.path} has {len(cells)} cells, "
                f"but the table has {width} columns: {excerpt(cells)}\n"
                "A cell that holds the separator must be in quotes. "
                "If the separator was mistaken, give --separator."
            )
    if short:
        where = f"line {window.line_at(short[0]):,}"
        tally.add("Rows with too few cells, filled up with blanks", len(short), where)
