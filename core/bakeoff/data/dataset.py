"""From a source to the table that a study works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.contract.records import RawTable
from bakeoff.data import repeats
from bakeoff.data.blocks import Blocks
from bakeoff.data.cells import Cells, cells_of, loose
from bakeoff.data.columns import Columns, choose_columns, type_table
from bakeoff.data.extras import group_codes, set_aside, usable_rows
from bakeoff.data.hashing import fingerprint, row_hashes
from bakeoff.data.labels import Labels, labels_apart, match_labels, read_labels
from bakeoff.data.leaks import find_leaks
from bakeoff.data.options import Conventions, DataOptions
from bakeoff.data.roles import Roles, assign_roles, expected_names, find_column, no_target
from bakeoff.data.rows import Rows
from bakeoff.data.schema import Schema
from bakeoff.data.source import describe, read_table, stem
from bakeoff.data.wording import count, listed, quoted
from bakeoff.errors import InputError

__all__ = ["Dataset", "prepare", "prepare_labelled", "read", "row_hashes", "shared_with"]

_NO_OPTIONS = DataOptions()


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    source: str | None
    schema: Schema
    blocks: Blocks = field(repr=False)
    rows: Rows = field(repr=False)
    fingerprint: str
    notes: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    """What the audit found that could make the score misleading."""
    latest: tuple[str, np.ndarray] | None = field(default=None, repr=False)
    """Without --time, a date column's name and values, by which the latest rows can be scored."""
    group_names: Any = field(default=None, repr=False)
    """The different values of the column that groups the rows, as an Arrow array."""
    unseen: Mapping[str, int] = field(default_factory=dict)
    """The rows that were set aside for each label that training never saw."""
    positions: np.ndarray | None = field(default=None, repr=False)
    """Where some rows were set aside, the place of each of the others in the source."""

    @property
    def class_counts(self) -> dict[str, int]:
        counts = np.bincount(self.rows.y, minlength=self.rows.classes).tolist()
        return dict(zip(map(str, self.schema.classes), counts, strict=True))


def read(source: Any, options: DataOptions) -> RawTable:
    table = read_table(source, {**options.reading, "columns": expected_names(options)})
    if not len(table.frame):
        raise InputError("The table has no rows.")
    return table


def prepare(source: Any, options: DataOptions = _NO_OPTIONS, labels: Any = None) -> Dataset:
    """Read, type and audit a table. `labels` stands in for a target column."""
    return prepare_table(read(source, options), source, options, labels)


def prepare_table(
    table: RawTable, source: Any, options: DataOptions, labels: Any = None
) -> Dataset:
    roles = assign_roles(table, options, labelled_apart=labels is not None)
    given = Conventions.among(options.reading)
    if labels is None and roles.target is None:
        raise no_target(table.frame)
    target = table.frame[roles.target] if labels is None else labels_apart(labels, table.frame)
    from_file = labels is None and describe(source) is not None
    frame, found, notes = _labelled_rows(table, target, roles, given, from_file)
    typed = type_table(replace(table, frame=frame), roles, given)
    chosen = choose_columns(typed, roles, found.y, options.audit)
    _need_columns(chosen)
    schema = Schema(
        target=str(target.name),
        classes=found.classes,
        columns=chosen.columns,
        rows=len(frame),
        image_shape=chosen.image_shape,
        target_position=table.frame.columns.get_loc(roles.target) if roles.target else None,
        has_header=table.has_header,
        group=chosen.group,
        time=roles.time,
        weight=roles.weight,
    )
    weight, times = (typed.typed[n].values if n else None for n in (roles.weight, roles.time))
    group = typed.typed[chosen.group].cells if chosen.group else None
    rows = Rows(found.y, len(found.classes), weight, times=times)
    dataset = _assemble(source, schema, chosen.blocks, rows, group, options.audit)
    return replace(
        dataset,
        notes=(*table.notes, *notes, *chosen.notes, *dataset.notes),
        findings=tuple(find_leaks(dataset.blocks, dataset.rows)),
        positions=None if frame is table.frame else frame.index.to_numpy(),
    )


def prepare_labelled(
    source: Any, schema: Schema, options: DataOptions = _NO_OPTIONS, labels: Any = None
) -> Dataset:
    """Read labelled rows as a saved schema says. Its group, time and weight apply if present."""
    table = read_table(source, schema.hint(options.reading))
    frame, given = schema.align(table), Conventions.among(options.reading, table.decimal)
    target = _target_of(frame, schema, options) if labels is None else labels_apart(labels, frame)
    y, unseen = match_labels(target, schema.classes)
    group, time, weight = (
        _role(frame, role, getattr(options, role), getattr(schema, role))
        for role in ("group", "time", "weight")
    )
    extras = {name: _ordered(name, frame, schema, given) for name in (weight, time) if name}
    usable, notes = usable_rows(y, *((n, extras[n]) if n else None for n in (weight, time)))
    notes += set_aside(np.count_nonzero(y < 0) - sum(unseen.values()), "no label")
    notes += _unseen_notes(unseen, len(y))
    if not usable.any():
        raise InputError("\n".join(["No row has a label that the model knows.", *notes]))
    frame, drift = frame if usable.all() else frame[usable], schema.drift()
    blocks = schema.read(frame, given, drift)
    rows = Rows(y, len(schema.classes), extras.get(weight or ""), times=extras.get(time or ""))
    cells = cells_of(frame[group]) if group else None
    dataset = _assemble(source, schema, blocks, rows.take(usable), cells, options.audit)
    said = (*table.notes, *notes, *drift.warnings())
    return replace(dataset, notes=said, unseen=unseen)


def shared_with(train: Dataset, test: Dataset) -> tuple[int, int | None]:
    """How many test rows have a copy in training, and how many groups the two have in common."""
    old, new = (row_hashes(repeats.with_plain_text(each.blocks)) for each in (train, test))
    copied = int(pd.Index(new).isin(old).sum())
    if train.group_names is None or test.group_names is None:
        return copied, None
    known = set(map(loose, train.group_names.to_pylist()))
    return copied, sum(loose(name) in known for name in test.group_names.to_pylist())


def _labelled_rows(
    table: RawTable, target: pd.Series, roles: Roles, given: Conventions, from_file: bool
) -> tuple[pd.DataFrame, Labels, list[str]]:
    """Rows that cannot be learned from go first, so that they inform nothing."""
    name, frame = str(target.name), table.frame
    found = read_labels(name, target, from_file, as_written=roles.target in roles.types)
    notes = [*found.notes, *set_aside(np.count_nonzero(found.y < 0), "no label")]
    weight = time = None
    if roles.weight or roles.time:
        typed = type_table(table, roles, given, only=(roles.weight, roles.time)).typed
        weight, time = ((n, typed[n].values) if n else None for n in (roles.weight, roles.time))
    usable, more = usable_rows(found.y, weight, time)
    notes += more
    if not usable.all():
        frame, found = frame.reset_index(drop=True)[usable], found.take(usable)
    if len(found.classes) < 2:
        has = f"only one class, {quoted(found.classes[0])}" if len(frame) else "no labels"
        problem = f"The target {name!r} has {has}; it needs two or more."
        raise InputError("\n".join([problem, *notes]))
    if single := found.classes[np.bincount(found.y) == 1].tolist():
        notes.append(f"A class with one row cannot be both learned and tested: {listed(single)}.")
    return frame, found, notes


def _assemble(
    source: Any,
    schema: Schema,
    blocks: Blocks,
    rows: Rows,
    group: Cells | None,
    audited: bool,
) -> Dataset:
    hashes = row_hashes(blocks)
    copies, notes = repeats.copies(blocks, hashes, rows.y) if audited else (None, [])
    rows = replace(
        rows,
        weight=None if rows.weight is None else rows.weight / rows.weight.mean(),
        groups=repeats.merge(None if group is None else group_codes(group), copies),
    )
    return Dataset(
        stem(source),
        describe(source),
        schema,
        blocks,
        rows,
        fingerprint(blocks, hashes, schema.classes, rows),
        tuple(notes),
        latest=_latest(blocks) if rows.times is None else None,
        group_names=None if group is None else group.distinct.texts,
    )


def _need_columns(chosen: Columns) -> None:
    if chosen.blocks:
        return
    reasons = [f"{column.name!r}: {column.why}" for column in chosen.columns[:6]]
    if any(column.identifies for column in chosen.columns):
        reasons.append("--keep puts an identifier back.")
    reasons = reasons or ["The table has no column besides the target."]
    raise InputError("\n".join(["No column can be used to predict the label.", *reasons]))


def _latest(blocks: Blocks) -> tuple[str, np.ndarray] | None:
    """Of the dates that most rows have, the most recent: a date of birth says less of the row's."""
    if "date" not in blocks:
        return None
    block = blocks["date"]
    filled = np.flatnonzero(np.isnan(block.values).mean(axis=0) < 0.5)
    if not len(filled):
        return None
    index = filled[np.nanmean(block.values[:, filled], axis=0).argmax()]
    return block.columns[index].name, block.values[:, index]


def _target_of(frame: pd.DataFrame, schema: Schema, options: DataOptions) -> pd.Series:
    if schema.target in frame.columns:
        return frame[schema.target]
    if options.target in (None, schema.target):
        raise InputError(f"The table lacks the column with the labels, {schema.target!r}.")
    return frame[find_column(frame, options.target, "--target")]


def _role(frame: pd.DataFrame, role: str, given: Any, saved: str | None) -> str | None:
    if given is not None and str(given) != saved:
        return find_column(frame, given, f"--{role}")
    return saved if saved in frame.columns else None


def _ordered(name: str, frame: pd.DataFrame, schema: Schema, given: Conventions) -> np.ndarray:
    """The numbers of a weight or time column."""
    known = [c for c in schema.columns if c.name == name and c.kind in ("number", "date")]
    if known:
        return known[0].read(cells_of(frame[name]), given).values
    return type_table(RawTable(frame), Roles(time=name), given, only=[name]).typed[name].values


def _unseen_notes(unseen: Mapping[str, int], rows: int) -> list[str]:
    if not unseen:
        return []
    total = sum(unseen.values())
    return [
        f"Training never saw the label of {count(total, 'row')} ({total / rows:.1%}): "
        f"{listed(unseen)}. The model cannot get these right, and the scores leave them out."
    ]
