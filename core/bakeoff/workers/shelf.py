"""One copy of each table, in memory that all local workers map."""

import mmap
import pickle
import tempfile
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bakeoff.workers.job import Table

ALIGNMENT = 64


@dataclass(frozen=True)
class Place:
    """Where on the shelf a table is: the spans of its pickle and of its arrays."""

    descriptor: int
    spans: tuple[tuple[int, int], ...]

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
        if table.id in self.places:
            return
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(table, protocol=5, buffer_callback=buffers.append)
        spans = []
        for piece in (memoryview(head), *(buffer.raw() for buffer in buffers)):
            self._file.write(bytes(-self._file.tell() % ALIGNMENT))
            start = self._file.tell()
            spans.append((start, start + self._file.write(piece)))
        self._file.flush()
        self.places[table.id] = Place(self.descriptor, tuple(spans))

    def close(self) -> None:
        self._file.close()
