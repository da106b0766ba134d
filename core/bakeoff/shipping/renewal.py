"""Reads newer training rows. The decisions about columns stand, and the rest is learned anew."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data import kinds
from bakeoff.data.cells import Cells, cells_of
from bakeoff.data.column import Column
from bakeoff.data.columns import TypedTable, choose_columns
from bakeoff.data.conventions import Settled
from bakeoff.data.dataset import Dataset, prepare_labelled
from bakeoff.data.labels import find_classes, match_labels, read_labels
from bakeoff.data.leaks import find_leaks
from bakeoff.data.options import ColumnName, Conventions, DataOptions
from bakeoff.data.roles import Roles, find_column
from bakeoff.data.schema import Schema
from bakeoff.data.source import describe, read_table
from bakeoff.data.wording import listed
from bakeoff.errors import InputError

MANY_CLASSES = 20
"""A target that had more classes than this is not mistaken for an amount or an identifier."""


def renew(
    old: Schema, source: Any, target: ColumnName | None, reading: Mapping[str, Any]
) -> Dataset:
    """The rows, read by the old kinds and conventions, with their own levels and classes."""
    table = read_table(source, old.hint(reading))
    frame, given = (
        _with_roles(old, old.align(table), target),
        Conventions.among(reading, table.decimal),
    )
    classes, class_notes = _classes(old, frame[old.target], describe(source) is not None)
    columns, column_notes = _columns(old, frame, given)
    schema = replace(old, classes=classes, columns=columns, rows=len(frame))
    dataset = prepare_labelled(frame, schema, DataOptions(reading=asdict(given)))
    if np.ptp(dataset.rows.y) == 0:
        raise InputError(f"The rows have only one class of {old.target!r}; they need two or more.")
    return replace(
        dataset,
        schema=replace(schema, rows=len(dataset.rows)),
        notes=tuple(dict.fromkeys([*table.notes, *class_notes, *column_notes, *dataset.notes])),
        findings=tuple(find_leaks(dataset.blocks, dataset.rows)),
    )


def _with_roles(old: Schema, frame: pd.DataFrame, target: ColumnName | None) -> pd.DataFrame:
    """The frame with its labels under training's name, if it has all that the folds depend on."""
    if old.target not in frame.columns:
        if target is None:
            raise InputError(f"The table lacks the column with the labels, {old.target!r}.")
        frame = frame.rename(columns={find_column(frame, target, "--target"): old.target})
    for name, does in ((old.group, "groups"), (old.time, "orders"), (old.weight, "weights")):
        if name and name not in frame.columns:
            raise InputError(f"The table lacks the column {name!r}, which {does} the rows.")
    if not len(frame):
        raise InputError("The table has no rows.")
    return frame


def _classes(old: Schema, labels: pd.Series, from_file: bool) -> tuple[np.ndarray, list[str]]:
    """The classes that the rows have. Those that the model knows keep their spelling and type."""
    codes, unseen = match_labels(labels, old.classes)
    present = np.isin(np.arange(len(old.classes)), codes)
    classes, notes = old.classes[present], []
    if unseen:
        found = read_labels(old.target, labels, from_file, len(old.classes) > MANY_CLASSES).classes
        new = found[find_classes(found, old.classes) < 0]
        if len(classes) and classes.dtype.kind != new.dtype.kind:
            classes, new = (np.array([str(label) for label in c], object) for c in (classes, new))
        classes = np.union1d(classes, new) if len(classes) else new
        notes.append(f"New classes: {listed(new)}.")
    if not len(classes):
        raise InputError(f"No row has a label in {old.target!r}.")
    if not present.all():
        gone = listed(old.classes[~present])
        notes.append(f"No row is labelled {gone} any more, so the new model never predicts that.")
    return classes, notes


def _columns(
    old: Schema, frame: pd.DataFrame, given: Conventions
) -> tuple[tuple[Column, ...], list[str]]:
    if old.image_shape:
        return old.columns, []
    cells = {column.name: cells_of(frame[column.name]) for column in old.used}
    # Each column has its own conventions already, so nothing is left to be settled.
    settled = Settled({}, Conventions("."), None)
    typed = {c.name: _typed(c, cells[c.name], given, settled) for c in old.used}
    chosen = choose_columns(TypedTable(frame, typed, settled, None), Roles(), None, wanted=False)
    if not chosen.blocks:
        raise InputError("Every column that the model uses is empty or the same in every row.")
    learned = {column.name: column for column in chosen.columns}
    columns = tuple(
        replace(learned[c.name], identifies=c.identifies) if c.used else c for c in old.columns
    )
    return columns, chosen.notes


def _typed(column: Column, cells: Cells, given: Conventions, settled: Settled) -> kinds.Typed:
    if column.kind in ("number", "date"):
        return kinds.Typed(column, cells, column.read(cells, given))
    return replace(kinds.as_kind(column.name, cells, column.kind, settled), column=column)
