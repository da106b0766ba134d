"""Types and audits a table's columns, and gathers the used ones into blocks."""

import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bakeoff.contract.records import RawTable
from bakeoff.data import images, kinds, threads, wording
from bakeoff.data.audit import audit
from bakeoff.data.blocks import Blocks
from bakeoff.data.cells import Cells, cells_of
from bakeoff.data.column import Column
from bakeoff.data.conventions import Settled
from bakeoff.data.extras import not_orderable
from bakeoff.data.kinds import Typed
from bakeoff.data.levels import with_levels
from bakeoff.data.numbers import mixed_units
from bakeoff.data.options import Conventions
from bakeoff.data.roles import Roles
from bakeoff.data.schema import stack
from bakeoff.errors import InputError

SERIAL_DAYS = 32_874, 51_136
"""1990 to 2039, as spreadsheets count days."""


@dataclass(frozen=True)
class Columns:
    columns: tuple[Column, ...]
    blocks: Blocks
    """Empty if no column is usable."""
    group: str | None
    notes: list[str]
    image_shape: images.Shape | None


@dataclass(frozen=True)
class TypedTable:
    """Every column but the target."""

    frame: pd.DataFrame
    typed: dict[str, Typed]
    settled: Settled
    image: tuple[str, images.Shape] | None


def type_table(
    table: RawTable, roles: Roles, given: Conventions, only: Collection[str | None] | None = None
) -> TypedTable:
    """With `only`, the other columns just help to settle how numbers and dates are written."""
    series = {name: column for name, column in table.frame.items() if name != roles.target}
    shapes = {name: shape for name, c in series.items() if (shape := images.image_shape(c))}
    if len(shapes) > 1:
        raise InputError(f"A table may have one column of images, not {wording.listed(shapes)}.")
    cells = {name: cells_of(column) for name, column in series.items() if name not in shapes}
    settled = Settled(cells, given, table.decimal)
    cells = {name: column for name, column in cells.items() if only is None or name in only}
    is_long = len(table.frame) >= threads.LONG_TABLE
    decided = threads.each(lambda name: _type(name, cells[name], roles, settled), cells, is_long)
    typed = dict(zip(cells, decided, strict=True))
    return TypedTable(table.frame, typed, settled, next(iter(shapes.items()), None))


def choose_columns(table: TypedTable, roles: Roles, y: np.ndarray | None, wanted: bool) -> Columns:
    found = audit(table.typed, roles, y, wanted)
    if table.image:
        return _with_image(table, found.columns, found.group, found.notes)
    learned = [_learn(c, table.typed[name]) for name, c in found.columns.items() if c.used]
    used = [column for column, _, _ in learned]
    blocks = stack(used, [values for _, values, _ in learned])
    columns = found.columns | {column.name: column for column in used}
    numbers, dates = ([c.name for c in used if c.kind == kind] for kind in ("number", "date"))
    guessed = [name for name in columns if name not in roles.types and name not in roles.drop]
    notes = [
        *table.settled.assumptions(numbers, dates),
        *wording.at_most([note for _, _, notes in learned for note in notes]),
        *wording.at_most([note for name in guessed for note in _unit_notes(table.typed[name])]),
        *wording.at_most([note for name in guessed for note in _serial_notes(table.typed[name])]),
        *found.notes,
    ]
    return Columns(tuple(columns.values()), blocks, found.group, notes, None)


def _type(name: str, cells: Cells, roles: Roles, settled: Settled) -> Typed:
    if name == roles.weight:
        return kinds.as_kind(name, cells, "number", settled)
    if name in roles.types:
        typed = kinds.as_kind(name, cells, roles.types[name], settled)
    elif name == roles.time:
        typed = kinds.guess(name, replace(cells, declared=False), settled)
    elif name in roles.drop or name == roles.group:
        # A column that no model will see must not stop the study.
        with suppress(InputError):
            return kinds.guess(name, cells, settled)
        return kinds.as_kind(name, cells, "category", settled)
    else:
        return kinds.guess(name, cells, settled)
    if name != roles.time or typed.column.kind in ("number", "date"):
        return typed
    with suppress(InputError):
        return kinds.as_kind(name, cells, "number", settled)
    raise not_orderable(name, cells)


def _learn(column: Column, typed: Typed) -> tuple[Column, np.ndarray, list[str]]:
    """A used column as the schema keeps it, its values as the blocks hold them, and its notes."""
    if column.kind == "category":
        return with_levels(column, typed.cells)
    if column.kind == "text":
        return column, column.read(typed.cells, Conventions()).values, []
    remarks = typed.reading.remarks.items()
    notes = [wording.remark(column.name, column.kind, what, *found) for what, found in remarks]
    return replace(column, usual=_usual(typed.values, column.missing)), typed.values, notes


def _serial_notes(typed: Typed) -> list[str]:
    """A spreadsheet's dates become bare numbers when their cells lose their format."""
    first, last = SERIAL_DAYS
    if typed.column.kind != "number" or (typed.values[:32] < first).any():
        return []
    known, name = typed.values[~np.isnan(typed.values)], typed.column.name
    if len(np.unique(known[:1000])) < 10 or known.min() < first or known.max() > last:
        return []
    return [
        f"{name!r} is read as numbers, but they could be a spreadsheet's dates. "
        f"If so, use --type {shlex.quote(f'{name}=date')}."
    ]


def _unit_notes(typed: Typed) -> list[str]:
    column = typed.column
    may_be_amounts = column.kind in ("category", "text") and typed.cells.holds == "text"
    if not may_be_amounts or not (examples := mixed_units(typed.cells)):
        return []
    return [
        f"{column.name!r} is not read as a number, since its units differ: "
        f"{wording.listed(examples)}. Convert its cells to one unit."
    ]


def _usual(values: np.ndarray, missing: int) -> tuple[float, ...]:
    values = values[~np.isnan(values)] if missing else values
    mean = values.sum() / len(values)
    spread = values[:: len(values) // 20_000 + 1] - mean
    deviation = np.sqrt((spread * spread).sum() / len(spread))
    return float(values.min()), float(values.max()), float(mean), float(deviation)


def _with_image(
    table: TypedTable, others: Mapping[str, Column], group: str | None, notes: list[str]
) -> Columns:
    """A model of images sees their pixels alone."""
    assert table.image
    name, shape = table.image
    unused = [other for other, column in others.items() if column.used]
    columns = {
        other: replace(column, used=False, why="beside images", identifies=True)
        for other, column in others.items()
        if column.used
    }
    columns = {
        **others,
        **columns,
        name: Column(name, "image", why="{} by {} by {}".format(*shape)),
    }
    if unused:
        notes = [*notes, f"Only the images are used, and not {wording.listed(unused)}."]
    ordered = tuple(columns[other] for other in table.frame.columns if other in columns)
    blocks: Blocks = {"image": images.pixels(name, table.frame[name], shape)}
    return Columns(ordered, blocks, group, notes, shape)
