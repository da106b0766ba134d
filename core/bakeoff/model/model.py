"""The fitted blend."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np

from bakeoff.contract.records import Classifier
from bakeoff.contract.registry import OWN_PACKAGE, installed
from bakeoff.data.blocks import Blocks, count_rows, take
from bakeoff.data.schema import Schema
from bakeoff.data.source import read_batches
from bakeoff.errors import InputError
from bakeoff.model import batches
from bakeoff.model.pipeline import Pipeline, estimator_input, probabilities_of, widen
from bakeoff.model.serial import Unpacker
from bakeoff.scoring.blend import Blend
from bakeoff.scoring.decision import Decision


@dataclass(frozen=True)
class Member:
    """One configuration, as fitted on each of its folds or on all rows."""

    family: str
    classifier: str
    preprocessors: str
    params: dict[str, Any]
    pipelines: tuple[Pipeline, ...]
    max_rows: int | None = None
    holds_rows: bool = False

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Member":
        pipelines = tuple(map(Pipeline.from_json, fields["pipelines"]))
        return replace(cls(**fields), pipelines=pipelines)


@dataclass(repr=False, eq=False)
class Model:
    """Takes raw rows with the columns that it was trained on."""

    schema: Schema
    members: tuple[Member, ...]
    blend: Blend
    decision: Decision
    about: dict[str, Any]
    """Its study's name, metric and estimate, library versions, and the packages of its plugins."""
    blobs: Mapping[str, bytes]
    guests: Mapping[str, Classifier] = field(default_factory=dict)
    """The families that are no installed plugin. They come from the caller, and are not saved."""
    trust: Sequence[str] = ()
    _fitted: dict[str, Any] = field(default_factory=dict, init=False)

    @property
    def classes_(self) -> np.ndarray:
        return self.schema.classes

    def predict_proba(self, data: Any) -> np.ndarray:
        """One row for each row of `data`, and one column for each of `classes_`."""
        pieces = []
        for table in self._read(data):
            blocks, drift = self.schema.encode(table)
            for line in drift:
                warnings.warn(line, stacklevel=2)
            pieces.append(self.probabilities(blocks))
        return np.concatenate(pieces)

    def predict(self, data: Any, threshold: float | None = None) -> Any:
        """The labels: for a DataFrame a Series with its index, and otherwise an array."""
        import pandas as pd

        labels = self.classes_[self.decide(self.predict_proba(data), threshold)]
        if isinstance(data, pd.DataFrame):
            return pd.Series(labels, index=data.index, name="prediction")
        return labels

    def save(self, path: str | PathLike[str]) -> None:
        from bakeoff.model.file import save

        save(self, path)

    def probabilities(self, blocks: Blocks) -> np.ndarray:
        """The same as `predict_proba`, for columns that the schema has encoded."""
        classes, fitted = len(self.classes_), self.fitted()
        result = np.empty((count_rows(blocks), classes))

        def fill(rows: slice) -> None:
            raw = member_probabilities(self.members, fitted, take(blocks, rows), classes)
            result[rows] = self.blend.apply(raw).T

        batches.run(fill, len(result), threaded=self._is_built_in())
        return result

    def decide(self, probabilities: np.ndarray, threshold: float | None = None) -> np.ndarray:
        return self.decision.apply(probabilities, threshold)

    def fitted(self) -> dict[str, Any]:
        """The transformers and estimators by blob, unpacked on first need."""
        if not self._fitted:
            self._fitted = unpack_members(self.members, self.blobs, self.guests, self.trust)
        return self._fitted

    def __repr__(self) -> str:
        parts = zip(self.members, self.blend.weights, strict=True)
        return f"Model({', '.join(f'{member.family} {weight:.0%}' for member, weight in parts)})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_fitted": {}}

    def _is_built_in(self) -> bool:
        """Others' code is not known to be safe in threads."""
        own = all(plugin["package"] == OWN_PACKAGE for plugin in self.about.get("plugins", ()))
        known = installed().classifiers.keys() - self.guests.keys()
        return own and all(member.classifier in known for member in self.members)

    def _read(self, data: Any) -> Iterable[Any]:
        is_path = isinstance(data, str | PathLike)
        return read_batches(data, self.schema.hint()) if is_path else [data]


def unpack_members(
    members: Sequence[Member],
    blobs: Mapping[str, bytes],
    guests: Mapping[str, Classifier] | None = None,
    trust: Sequence[str] = (),
) -> dict[str, Any]:
    guests = guests or {}
    unpacker = Unpacker([*trust, *(name for guest in guests.values() for name in guest.trusted)])
    fitted: dict[str, Any] = {}
    for member in members:
        family = guests.get(member.classifier) or installed().classifiers.get(member.classifier)
        for pipeline in member.pipelines:
            load = family.load if family and pipeline.own_format else None
            if pipeline.own_format and load is None:
                raise InputError(
                    f"The model needs the `load` function of {member.classifier!r}. "
                    "Pass that Classifier as bakeoff.load(path, classifiers=[...])."
                )
            for name in set(pipeline.blobs) - fitted.keys():
                fitted[name] = unpacker.unpack(blobs[name], load if name == pipeline.blob else None)
    return fitted


def member_probabilities(
    members: Sequence[Member], fitted: Mapping[str, Any], blocks: Blocks, classes: int
) -> list[np.ndarray]:
    """Each member's mean probabilities over its pipelines, as classes by rows."""
    totals = [np.zeros((count_rows(blocks), classes)) for _ in members]
    fits = [(pipeline, index) for index, m in enumerate(members) for pipeline in m.pipelines]
    # In this order, pipelines that share their first steps are neighbours.
    path: list[tuple[str, Blocks]] = [("", blocks)]
    for pipeline, index in sorted(fits, key=lambda fit: fit[0].blobs[:-1]):
        for depth, step in enumerate(pipeline.steps, start=1):
            if depth >= len(path) or path[depth][0] != step.blob:
                path[depth:] = [(step.blob, step.apply(fitted[step.blob], path[depth - 1][1]))]
        matrix = estimator_input(path[len(pipeline.steps)][1], pipeline.sparse)
        found = probabilities_of(fitted[pipeline.blob], matrix, len(pipeline.classes))
        totals[index] += widen(found, pipeline.classes, classes)
    return [total.T / len(member.pipelines) for total, member in zip(totals, members, strict=True)]
