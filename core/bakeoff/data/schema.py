"""What a model remembers of its table, so that new rows are read exactly as the old were."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.contract.records import RawTable
from bakeoff.data import images, threads
from bakeoff.data.blocks import Block, Blocks
from bakeoff.data.cells import Reading, cells_of
from bakeoff.data.column import KINDS, Column
from bakeoff.data.drift import Drift, Remarks
from bakeoff.data.labels import find_classes
from bakeoff.data.limits import LARGEST
from bakeoff.data.options import Conventions
from bakeoff.data.source import named, read_table
from bakeoff.data.wording import count, listed
from bakeoff.errors import InputError, did_you_mean


@dataclass(frozen=True, eq=False)
class Schema:
    target: str
    classes: np.ndarray
    """The labels as they went in, sorted."""
    columns: tuple[Column, ...]
    """Every column but the target, in the table's order."""
    rows: int
    image_shape: tuple[int, int, int] | None = None
    target_position: int | None = None
    """Counted from 0; None where the labels came apart from the table."""
    has_header: bool = True
    group: str | None = None
    time: str | None = None
    weight: str | None = None

    @cached_property
    def used(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.used)

    @cached_property
    def names(self) -> list[str]:
        """The training table's columns, with the target in its place."""
        names = [column.name for column in self.columns]
        if self.target_position is not None:
            names.insert(self.target_position, self.target)
        return names

    def class_index(self, label: object) -> int:
        index = int(find_classes([label], self.classes)[0])
        if index < 0:
            raise InputError(
                f"{label!r} is not a class of {self.target!r}. "
                f"The classes are {listed(self.classes, 20)}."
            )
        return index

    def encode(self, data: Any) -> tuple[Blocks, list[str]]:
        """The blocks of a table in any form, and warnings where they have drifted."""
        table = RawTable(data) if isinstance(data, pd.DataFrame) else data
        if not isinstance(table, RawTable):
            table = read_table(data, self.hint())
        drift = self.drift()
        blocks = self.read(self.align(table), Conventions(table.decimal), drift)
        return blocks, drift.warnings()

    def hint(self, reading: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The loader's options, with the names that help it to find the header."""
        return {**(reading or {}), "columns": self.names}

    def drift(self) -> Drift:
        return Drift(self.used, self.rows)

    def align(self, table: RawTable) -> pd.DataFrame:
        """The frame under training's names. Without names of its own, it goes by position."""
        frame = table.frame
        if table.has_header:
            numbered = frame.columns.inferred_type == "integer"
            frame = named(frame)
            if not numbered:
                return self._by_name(frame)
            if self.has_header and {column.name for column in self.columns} <= set(frame.columns):
                return frame
        choices = ([c.name for c in self.columns], self.names, [c.name for c in self.used])
        for names in choices:
            if len(names) == frame.shape[1]:
                return frame.set_axis(names, axis=1)
        raise InputError(
            f"The table has {count(frame.shape[1], 'column')} and no names for them, but the model "
            f"expects {len(self.columns):,}: {listed(choices[0])}."
        )

    def read(self, frame: pd.DataFrame, given: Conventions, drift: Drift) -> Blocks:
        """The blocks of an aligned table, which `drift` takes note of."""
        remarks: Remarks = {}
        if self.image_shape:
            name = self.used[0].name
            blocks: Blocks = {"image": images.pixels(name, frame[name], self.image_shape)}
        else:
            ready = self._ready_numbers(frame)
            readings = [
                Reading(ready[c.name])
                if c.name in ready
                else c.read(cells_of(frame[c.name]), given)
                for c in self.used
            ]
            for column, reading in zip(self.used, readings, strict=True):
                remarks |= {(column.name, what): n for what, n in reading.remarks.items()}
            blocks = stack(self.used, [reading.values for reading in readings])
        drift.add(blocks, remarks)
        return blocks

    def to_json(self) -> dict[str, Any]:
        saved = {field.name: getattr(self, field.name) for field in fields(self)}
        return saved | {
            "classes": self.classes.tolist(),
            "class_type": self.classes.dtype.name,
            "columns": [_column_json(column) for column in self.columns],
            "image_shape": self.image_shape and list(self.image_shape),
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Schema":
        values = _known(cls, saved)
        values["classes"] = np.array(saved["classes"], saved["class_type"])
        values["columns"] = tuple(Column(**_known(Column, column)) for column in saved["columns"])
        return cls(**values)

    def describe(self) -> dict[str, Any]:
        """Names, kinds and counts, with no cell of the table, for records that others may see."""
        return {
            "target": self.target,
            "classes": [str(label) for label in self.classes],
            "rows": self.rows,
            "columns": [column.describe() for column in self.columns],
        }

    def _by_name(self, frame: pd.DataFrame) -> pd.DataFrame:
        present, known = set(frame.columns), set(self.names)
        if known <= present:
            return frame
        spare = {name.casefold(): name for name in frame.columns if name not in known}
        absent = [name for name in self.names if name not in present]
        found = {spare.pop(name.casefold()): name for name in absent if name.casefold() in spare}
        present.update(found.values())
        if missing := [column.name for column in self.used if column.name not in present]:
            raise InputError(
                f"The table lacks {count(len(missing), 'column')} that the model needs: "
                f"{listed(missing, 20)}.{did_you_mean(missing[0], spare.values())}"
            )
        return frame.rename(columns=found) if found else frame

    def _ready_numbers(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """Number columns that need no reading, taken all at once: a wide table has thousands."""
        kinds = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
        names = [c.name for c in self.used if c.kind == "number" and kinds[c.name].kind in "iuf"]
        if len(names) < 8:
            return {}
        values = frame[names].to_numpy(np.float64, na_value=np.nan).T
        tame = ~(np.abs(values) > LARGEST).any(axis=1)
        return {name: row for name, row, keep in zip(names, values, tame, strict=True) if keep}


def stack(columns: Sequence[Column], values: Iterable[np.ndarray]) -> Blocks:
    """One block for each kind, with the columns in their order."""
    pairs = list(zip(columns, values, strict=True))
    blocks: Blocks = {}
    for kind in KINDS:
        if chosen := [(column, cells) for column, cells in pairs if column.kind == kind]:
            matrix = _side_by_side([cells for _, cells in chosen])
            blocks[kind] = Block(matrix, tuple(column.feature for column, _ in chosen))
    return blocks


def _side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    """Some thousands of rows at a time, which stay in the processor's cache."""
    matrix = np.empty((len(columns[0]), len(columns)), columns[0].dtype)

    def fill(rows: slice) -> None:
        matrix[rows] = np.array([column[rows] for column in columns]).T

    threads.each(fill, threads.slices(len(matrix), 8192), len(matrix) >= threads.LONG_TABLE)
    return matrix


def _column_json(column: Column) -> dict[str, Any]:
    values = ((field.name, getattr(column, field.name)) for field in fields(column))
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values}


def _known(record: Any, saved: Mapping[str, Any]) -> dict[str, Any]:
    values = ((name, saved[name]) for name in record.__dataclass_fields__ if name in saved)
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values}
