"""How a delimited file separates and quotes its cells.

The standard sniffer is misled by a title, a ragged row or a stray quote, so each likely dialect is
tried on the file's first rows, and the one that makes the most regular table wins.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bakeoff.plugins.loaders.layout import (
    SAMPLE_ROWS,
    SEARCHED_ROWS,
    is_comment,
    is_figure,
    names_among,
    usual_width,
)

SAMPLE_BYTES = 1 << 18
ONE_COLUMN = "\x1f"
SPACES = " "
# Ties go to the earlier: a comma is the likeliest to be found inside cells.
SEPARATORS = ("\t", ";", "|", ",", SPACES)
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
LINE = re.compile(rb"([^\r\n]*)(?:\r\n|\r|\n|\Z)")


class Record(NamedTuple):
    cells: list[str]
    start: int
    end: int
    quoted: int = 0
    """How many of the cells were in quotes."""
    strays: int = 0
    """How many began with a quote that they did not close, and were taken as they stand."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    """Empty if quotes are ordinary characters."""
    backslash: bool = False
    """Whether a quote inside a cell has a backslash before it, rather than being doubled."""

    def records(self, text: bytes | bytearray, stop: int) -> Iterator[Record]:
        """The rows that start before `stop`."""
        quote, at = self.quote.encode(), 0
        separator = None if self.separator == SPACES else self.separator
        while at < stop and (line := LINE.match(text, at)):
            if quote and quote in line[1]:
                record = self._quoted_record(text, at)
            else:
                record = Record(line[1].decode().split(separator) or [""], at, line.end())
            yield record
            at = record.end

    def _quoted_record(self, text: bytes | bytearray, start: int) -> Record:
        cells, quoted, strays = [], 0, 0
        for match in self._cell.finditer(text, start):
            inside, plain, line_end = match.groups()
            if inside is None:
                cells.append(plain.decode())
                strays += cells[-1].startswith(self.quote)
            else:
                cell = inside.decode()
                if self.backslash:
                    cells.append(re.sub(r"""\\([\\'"%])""", r"\1", cell))
                else:
                    cells.append(cell.replace(self.quote * 2, self.quote))
                quoted += 1
            if line_end is not None:
                break
        return Record(cells, start, match.end(), quoted, strays)

    @cached_property
    def _cell(self) -> re.Pattern[bytes]:
        """A cell and what ends it. Spaces around its quotes do not count."""
        quote, separator = self.quote, re.escape(self.separator)
        inside = rf"[^{quote}\\]++|\\." if self.backslash else rf"[^{quote}]++|{quote}{quote}"
        plain = rf"[^\r\n{separator}]*+" if len(self.separator.encode()) == 1 else r"[^\r\n]*?"
        spaces, end = " *+", rf"(\r\n|\r|\n|\Z)|{separator}"
        if self.separator == SPACES:
            plain, spaces, end = r"[^ \t\r\n]*+", "", r"[ \t]*+(\r\n|\r|\n|\Z)|[ \t]++"
        pattern = rf" *+(?:{quote}((?:{inside})*+){quote}{spaces}|({plain}))(?:{end})"
        return re.compile(pattern.encode(), re.DOTALL)


def sample(text: bytes | bytearray, dialect: Dialect) -> list[Record]:
    records: list[Record] = []
    for record in dialect.records(text, len(text)):
        records.append(record)
        if len(records) >= (SAMPLE_ROWS if record.end < SAMPLE_BYTES else 12):
            break
    return records


def find_dialect(
    text: bytes | bytearray, suffix: str, separator: str | None, columns: Sequence[str]
) -> Dialect:
    head = text[:SAMPLE_BYTES]
    if separator:
        separators = [SEPARATOR_NAMES.get(separator, separator)]
    else:
        separators = [*(mark for mark in SEPARATORS if mark.encode() in head), ONE_COLUMN]
    quotings = [('"', False)]
    quotings += [("'", False)] if b"'" in head else []
    quotings += [(quote, True) for quote in "\"'" if f"\\{quote}".encode() in head]
    dialects = [Dialect(mark, *quoting) for mark in separators for quoting in quotings]
    best = max(
        dialects, key=lambda dialect: _merit(dialect, sample(text, dialect), suffix, columns)
    )
    # Many writers of tab-separated text never quote.
    if best.separator == "\t" and _quoting(list(best.records(text, len(head)))) < 0:
        return Dialect("\t", quote="")
    return best


def _quoting(records: list[Record]) -> float:
    """From -10, if the cells that open a quote never close it, to 1 if they all do."""
    quoted, strays = sum(r.quoted for r in records), sum(r.strays for r in records)
    return (quoted - 10 * strays) / (quoted + strays + 1)


def _merit(dialect: Dialect, records: list[Record], suffix: str, columns: Sequence[str]) -> float:
    """About 1 for a regular table, and 1 more if it has the expected column names."""
    width = usual_width([record.cells for record in records])
    rows = [r.cells for r in records if "".join(r.cells).strip() and not is_comment(r.cells, width)]
    if dialect.separator == ONE_COLUMN:
        regularity, headers = 0.55, rows[:1]
    else:
        regularity = _regularity(rows)
        headers = [row for row in rows[:SEARCHED_ROWS] if len(row) > 1] if regularity > 0.3 else []
    # A few lines of prose can have the same number of words, or of commas.
    if dialect.separator == SPACES:
        has_figures = any(sum(map(is_figure, row)) * 2 >= len(row) for row in rows[1:4])
        is_likely = len(rows) > 2 and (has_figures or suffix not in (".csv", ".tsv"))
        regularity, headers = 0.7 * regularity * is_likely, []
    elif suffix == ".tsv" and dialect.separator not in ("\t", ONE_COLUMN):
        regularity *= len(rows) > 4 and regularity > 0.9
    # Likewise two apostrophes, lines apart, are seldom a pair of quotes.
    is_strained = dialect.quote == "'" and any("\n" in cell for row in rows for cell in row)
    hints = 0.0001 * _quoting(records) - 0.001 * is_strained
    return regularity + any(names_among(headers, columns)) + hints


def _regularity(rows: list[list[str]]) -> float:
    """The share of rows with the usual number of cells. A shorter one counts as a half."""
    width = usual_width(rows)
    if width < 2:
        return 0
    # Lines above the table count for little, even where they outnumber its rows.
    above = next(at for at, row in enumerate(rows) if len(row) > 1)
    fits = sum(1 if len(row) == width else 0.5 * (1 < len(row) < width) for row in rows)
    return fits / (len(rows) - 0.75 * above)
