"""`bakeoff.explain`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.options import ColumnName, Conventions
from bakeoff.data.source import read_table
from bakeoff.data.wording import count
from bakeoff.errors import InputError
from bakeoff.model.model import Model
from bakeoff.records.atomic import replacing
from bakeoff.report.drawing import Drawing
from bakeoff.report.svg import as_svg
from bakeoff.shipping import pictures
from bakeoff.shipping.contributions import contributions
from bakeoff.shipping.importance import importances
from bakeoff.shipping.inputs import ModelSource, as_model, labelled_rows
from bakeoff.shipping.swapping import MOST_COLUMNS, Probe
from bakeoff.study.settings import check_count

FEWEST_ROWS = 5
"""A column is probed with the values of other rows, so there must be some."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    table: pd.DataFrame
    """Importances: column, importance, spread. Or, for chosen rows, contributions: row,
    prediction, class, probability, average, column, value, contribution."""
    metric: str | None
    """What importance is measured in. None for contributions."""
    rows: int
    """How many rows the importances were measured on, or how many are explained."""
    warnings: list[str]

    def save_picture(self, path: str | PathLike[str]) -> None:
        """Write a bar chart as PNG, SVG or PDF, going by the name's ending."""
        format = pictures.format_of(Path(path))
        with replacing(Path(path), durable=False) as draft:
            if format == "svg":
                draft.write_text(self._repr_svg_(), encoding="utf-8")
            else:
                from bakeoff.report import paper

                paper.save(self._drawing(), draft, format)

    def to_json(self) -> dict[str, Any]:
        if self.metric:
            return {
                "metric": self.metric,
                "rows": self.rows,
                "importances": self.table.to_dict("records"),
                "warnings": self.warnings,
            }
        own = ["column", "value", "contribution"]
        explained = [
            lines.drop(columns=own).to_dict("records")[0]
            | {"contributions": lines[own].to_dict("records")}
            for _, lines in self.table.groupby("row", sort=False)
        ]
        return {"rows": explained, "warnings": self.warnings}

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_svg_(self) -> str:
        return as_svg(self._drawing(), "Importances" if self.metric else "Contributions")

    def _drawing(self) -> Drawing:
        if self.metric:
            return pictures.importance_bars(self.table, self.metric)
        return pictures.contribution_bars(self.table)


def explain(
    model: ModelSource,
    data: Any,
    target: ColumnName | None = None,
    *,
    rows: int | Sequence[int] | None = None,
    metric: Any = None,
    seed: int = 0,
    reading: Mapping[str, Any] | None = None,
    trust: Sequence[str] = (),
) -> Explanation:
    """Find which columns a model relies on, from labelled rows.

    rows: positions counted from 1. With them, find what each column contributes to those rows'
        predictions, against the rest of `data`. That needs no labels.
    target, metric, reading, trust: as for `bakeoff.evaluate`.
    """
    check_count("seed", seed, 0)
    model, rng = as_model(model, trust), np.random.default_rng(seed)
    if rows is not None:
        return _of_rows(model, data, np.ravel(rows).tolist(), reading or {}, rng)
    dataset, objective, notes = labelled_rows(model, data, target, metric, reading)
    _need_rows(len(dataset.rows))
    table, measured_on = importances(Probe(model, dataset.blocks), dataset.rows, objective, rng)
    if table["importance"].isna().all():
        raise InputError(f"{objective.name} is undefined on these rows. Choose another --metric.")
    if len(table) > MOST_COLUMNS:
        notes.append(
            f"Of {len(table):,} columns, the {MOST_COLUMNS} that mattered most when shuffled in "
            "groups were measured singly. The others have no figure."
        )
    return Explanation(table, objective.name, measured_on, notes)


def _of_rows(
    model: Model, data: Any, rows: list[Any], reading: Mapping[str, Any], rng: np.random.Generator
) -> Explanation:
    schema, drift = model.schema, model.schema.drift()
    raw = read_table(data, schema.hint(reading))
    frame = schema.align(raw)
    _need_rows(len(frame))
    if not rows or any(type(row) is not int or not 1 <= row <= len(frame) for row in rows):
        raise InputError(f"Rows are counted from 1 to {len(frame):,}; got {rows}.")
    blocks = schema.read(frame, Conventions.among(reading, raw.decimal), drift)
    places = [row - 1 for row in dict.fromkeys(rows)]
    table = contributions(Probe(model, blocks), frame, places, rng)
    return Explanation(table, None, len(places), [*raw.notes, *drift.warnings()])


def _need_rows(rows: int) -> None:
    if rows < FEWEST_ROWS:
        raise InputError(
            f"An explanation compares rows with others, and the table has {count(rows, 'row')}."
            f"\nGive at least {FEWEST_ROWS}; some hundreds of typical ones are better."
        )
