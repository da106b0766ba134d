"""What `evaluate`, `explain` and `refit` start from: a model, its metric, and labelled rows."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

from bakeoff.data.dataset import Dataset, prepare_labelled
from bakeoff.data.options import ColumnName, DataOptions
from bakeoff.errors import InputError
from bakeoff.model.file import load
from bakeoff.model.model import Model
from bakeoff.scoring.objective import Objective, check_metric

ModelSource = Model | str | PathLike[str]
"""A model, its file, or its study's name."""


def as_model(given: ModelSource, trust: Sequence[str] = ()) -> Model:
    if isinstance(given, Model):
        return given
    if not isinstance(given, str | PathLike):
        raise InputError(
            f"Expected a model, its file or its study's name, not a {type(given).__name__}. "
            "A study's model is `study.model`."
        )
    return load(given, trust)


def metric_for(model: Model, given: Any) -> tuple[Any, list[str]]:
    """The metric that was asked for, or else the study's; and a note if that is out of reach."""
    if given is not None:
        check_metric(given)
        return given, []
    stored = model.about["metric"]
    try:
        check_metric(stored)
    except InputError:
        return "log_loss", [
            f"A model does not store its study's scorer, {stored}, so log_loss is used. "
            "In Python, pass the scorer as `metric`."
        ]
    return stored, []


def labelled_rows(
    model: Model,
    data: Any,
    target: ColumnName | None,
    metric: Any,
    reading: Mapping[str, Any] | None,
) -> tuple[Dataset, Objective, list[str]]:
    """The rows as the model reads them, what they are scored by, and notes on both."""
    metric, notes = metric_for(model, metric)
    dataset = prepare_labelled(data, model.schema, DataOptions(target, reading=reading or {}))
    if dataset.fingerprint == model.about.get("fingerprint"):
        notes.append(
            "These are the rows that the model was trained on, so they flatter it. "
            "Use rows that it has not seen."
        )
    objective = Objective.create(metric, dataset.rows, model.classes_, model.decision.positive)
    return dataset, objective, [*notes, *dataset.notes]
