"""The table that `predict` gives: identifiers, the prediction, and each class's probability."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from bakeoff.contract.records import RawTable
from bakeoff.data.drift import Drift
from bakeoff.data.options import ColumnName, Conventions
from bakeoff.data.roles import find_columns
from bakeoff.data.source import read_batches

if TYPE_CHECKING:
    from bakeoff.model.model import Model


def prediction_table(
    model: "Model",
    frame: pd.DataFrame,
    ids: Sequence[ColumnName] | None = None,
    threshold: float | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each raw row, with its index; and warnings where they differ from training's.

    `ids` names the columns to copy. By default they are those that training took for identifiers.
    """
    drift = model.schema.drift()
    return _predict(model, RawTable(frame), ids, threshold, {}, drift), drift.warnings()


def prediction_batches(
    model: "Model",
    source: Any,
    reading: Mapping[str, Any],
    ids: Sequence[ColumnName] | None,
    threshold: float | None,
    notes: list[str],
) -> Iterator[pd.DataFrame]:
    """The same in pieces of bounded size. After the last, `notes` has each warning once."""
    drift = model.schema.drift()
    said: dict[str, None] = {}
    for table in read_batches(source, model.schema.hint(reading)):
        said |= dict.fromkeys(table.notes)
        yield _predict(model, table, ids, threshold, reading, drift)
    notes += [*said, *drift.warnings()]


def _predict(
    model: "Model",
    table: RawTable,
    ids: Sequence[ColumnName] | None,
    threshold: float | None,
    reading: Mapping[str, Any],
    drift: Drift,
) -> pd.DataFrame:
    schema = model.schema
    frame = schema.align(table)
    copied = [c.name for c in schema.columns if c.identifies and c.name in frame.columns]
    if ids:
        copied = find_columns(frame, ids, "--id")
    blocks = schema.read(frame, Conventions.among(reading, table.decimal), drift)
    probabilities = model.probabilities(blocks)
    codes = model.decide(probabilities, threshold)
    own = {"prediction": pd.Series(schema.classes).take(codes).array}
    own |= {f"p_{label}": probabilities[:, code] for code, label in enumerate(schema.classes)}
    columns = {}
    for name in copied:
        shown = name
        while shown in own or shown in columns:
            shown += " (input)"
        columns[shown] = frame[name].array
    return pd.DataFrame(columns | own).set_axis(frame.index)
