"""How a delimited file separates and quotes its cells.

The standard sniffer is misled by a title, a ragged row or a stray quote, so each likely dialect is
tried on the file's first rows, and the one that makes the most regular table wins.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bakeoff.plugins.loaders.layout import SAMPLE_ROWS, is_comment, names_among, usual_width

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
        quote = self.quote
        separator = r"[ \t]+" if self.separator == SPACES else re.escape(self.separator)
        inside = rf"[^{quote}\\]++|\\." if self.backslash else rf"[^{quote}]++|{quote}{quote}"
        end = rf" *+(\r\n|\r|\n|\Z)|{separator}"
        pattern = rf" *+(?:{quote}((?:{inside})*+){quote} *?|([^\r\n]*?))(?:{end})"
        return re.compile(pattern.encode(), re.DOTALL)


def sample(text: bytes | bytearray, dialect: Dialect) -> list[Record]:
    records: list[Record] = []
    for record in dialect.records(text, len(text)):
        records.append(record)
        if len(records) >= (SAMPLE_ROWS if record.end < SAMPLE_BYTES else 12):
            break
    return records


def find_dialect(text: bytes | bytearray, separator: str | None, columns: Sequence[str]) -> Dialect:
    head = text[:SAMPLE_BYTES]
    if separator:
        separators = [SEPARATOR_NAMES.get(separator, separator)]
    else:
        separators = [*(mark for mark in SEPARATORS if mark.encode() in head), ONE_COLUMN]
    quotings = [('"', False)]
    quotings += [("'", False)] if b"'" in head else []
    quotings += [(quote, True) for quote in "\"'" if f"\\{quote}".encode() in head]
    dialects = [Dialect(mark, *quoting) for mark in separators for quoting in quotings]
    best = max(dialects, key=lambda dialect: _merit(dialect, sample(text, dialect), columns))
    # Many writers of tab-separated text never quote.
    if best.separator == "\t" and _quoting(list(best.records(text, len(head)))) < 0:
        return Dialect("\t", quote="")
    return best


def _quoting(records: list[Record]) -> float:
    """From -10, if the cells that open a quote never close it, to 1 if they all do."""
    quoted, strays = sum(r.quoted for r in records), sum(r.strays for r in records)
    return (quoted - 10 * strays) / (quoted + strays + 1)


def _merit(dialect: Dialect, records: list[Record], columns: Sequence[str]) -> float:
    """About 1 for a regular table, and more if it has the expected column names."""
    rows = [r.cells for r in records if any(map(str.strip, r.cells)) and not is_comment(r.cells)]
    width = usual_width(rows)
    if dialect.separator == ONE_COLUMN:
        regularity, headers = 0.55, rows[:1]
    elif width < 2 or (dialect.separator == SPACES and len(rows) < 3):
        regularity, headers = 0.0, []
    else:
        # Lines above the table count for little, even where they outnumber its rows.
        above = next(at for at, row in enumerate(rows) if len(row) > 1)
        fits = sum(1 if len(row) == width else 0.5 * (1 < len(row) < width) for row in rows)
        regularity = fits / (len(rows) - 0.75 * above)
        regularity *= 0.7 if dialect.separator == SPACES else 1
        headers = [row for row in rows[:30] if len(row) > 1] if regularity > 0.3 else []
    is_expected = dialect.separator != SPACES and any(names_among(headers, columns))
    return regularity + is_expected + 0.0001 * _quoting(records)
