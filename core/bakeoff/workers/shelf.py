"""One copy of each table, in memory that all local workers map."""

import mmap
import pickle
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bakeoff.errors import BakeoffError

if TYPE_CHECKING:
    from bakeoff.workers.job import Table

ALIGNMENT = 64
Spans = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Place:
    """Where on the shelf a table is: the spans of its pickle and of its arrays."""

    descriptor: int
    spans: Spans

    def fetch(self) -> "Table":
        memory = memoryview(mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_READ))
        head, *buffers = (memory[start:end] for start, end in self.spans)
        return pickle.loads(head, buffers=buffers)


class Shelf:
    """A file with no name, which workers inherit. Not even kill -9 leaves the rows on disk."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.descriptor = self._file.fileno()
        self.places: dict[str, Place] = {}

    def put(self, table: "Table") -> None:
        if table.id not in self.places:
            pieces, spans = lay_out(table)
            for piece in pieces:
                self.write(piece)
            self.label(table.id, spans)

    def write(self, piece: bytes | memoryview) -> None:
        try:
            self._file.write(piece)
            self._file.flush()
        except OSError as error:
            raise BakeoffError(
                f"Cannot write the workers' copy of the table to {tempfile.gettempdir()}: "
                f"{error.strerror}.\nMake room there, or set TMPDIR to another folder."
            ) from error

    def label(self, table: str, spans: Spans) -> None:
        """Name the table whose pieces have just been written."""
        base = self._file.tell() - spans[-1][1]
        self.places[table] = Place(self.descriptor, tuple((base + a, base + b) for a, b in spans))
        self.write(_padding(self._file.tell()))

    def close(self) -> None:
        # What could not be written is tried again here.
        with suppress(OSError):
            self._file.close()


def lay_out(table: "Table") -> tuple[list[memoryview], Spans]:
    """The pieces to write, which copy none of the table's arrays, and the spans that result."""
    buffers: list[pickle.PickleBuffer] = []
    head = pickle.dumps(table, protocol=5, buffer_callback=buffers.append)
    pieces, spans, end = [], [], 0
    for piece in (memoryview(head), *(buffer.raw() for buffer in buffers)):
        gap = memoryview(_padding(end))
        start = end + len(gap)
        end = start + len(piece)
        pieces += [gap, piece]
        spans.append((start, end))
    return pieces, tuple(spans)


def _padding(offset: int) -> bytes:
    return bytes(-offset % ALIGNMENT)
