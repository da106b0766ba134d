"""Fits a chain of preprocessors on a fold's training rows, once for all the jobs that share it."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

import numpy as np

from bakeoff.contract.records import Classifier, Preprocessor
from bakeoff.contract.registry import installed
from bakeoff.contract.space import Params, from_labels, with_defaults
from bakeoff.contract.task import Feature, Task
from bakeoff.data import splits
from bakeoff.data.blocks import Blocks, in_order, take
from bakeoff.data.rows import Rows
from bakeoff.model.pipeline import Step, as_matrix, own_copy
from bakeoff.model.serial import pack
from bakeoff.search.config import Config

CACHE_BYTES = 400 * 2**20
RAW_KINDS = {"date", "text", "image"}


@dataclass(frozen=True)
class Prepared:
    """A fold after some steps of a chain."""

    train: Blocks
    others: tuple[Blocks, ...]
    """The test rows, and then any rows held out for early stopping."""
    rows: Rows
    """Of the training rows, with the classes among them numbered from 0."""
    image_shape: tuple[int, int, int] | None
    steps: tuple[Step, ...] = ()
    blobs: dict[str, bytes] = field(default_factory=dict)
    fit_seconds: float = 0.0
    predict_seconds: float = 0.0

    def task(self, columns: Sequence[Feature], seed: int, sparse: bool) -> Task:
        shape, rows = self.image_shape, self.rows
        return Task(
            rows=len(self.rows),
            classes=self.rows.classes,
            columns=tuple(columns),
            seed=seed,
            sparse=sparse,
            image_shape=shape if shape and len(columns) == np.prod(shape) else None,
            inner_folds=lambda: [(s.train, s.test) for s in splits.folds(rows, 5, seed)],
        )

    def bytes(self) -> int:
        matrices = [b.values for blocks in (self.train, *self.others) for b in blocks.values()]
        dense = sum(m.nbytes if isinstance(m, np.ndarray) else 12 * m.nnz for m in matrices)
        return dense + sum(map(len, self.blobs.values()))


class Cache:
    """Prepared folds. The least recently used go first."""

    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[Prepared, int]] = OrderedDict()
        self._bytes = 0

    def get(self, key: Hashable, make: Callable[[], Prepared]) -> Prepared:
        if key in self._entries:
            self._entries.move_to_end(key)
            return self._entries[key][0]
        prepared = make()
        # The constant stands for the Python objects, which outweigh a tiny table.
        size = prepared.bytes() + 2**20
        if size <= CACHE_BYTES // 2:
            self._entries[key] = prepared, size
            self._bytes += size
        while self._bytes > CACHE_BYTES:
            self._bytes -= self._entries.popitem(last=False)[1][1]
        return prepared


def start(
    blocks: Blocks, rows: Rows, image_shape: Any, train: np.ndarray, others: Sequence[np.ndarray]
) -> Prepared:
    known = rows.take(train)
    present, y = np.unique(known.y, return_inverse=True)
    renumbered = replace(known, y=y, classes=len(present))
    held = tuple(take(blocks, positions) for positions in others)
    return Prepared(take(blocks, train), held, renumbered, image_shape)


def whole_chain(classifier: Classifier, config: Config) -> list[tuple[Preprocessor, Params]]:
    """The configuration's steps, behind those that every family gets."""
    registry = installed()
    uses = ("always",) if classifier.sparse else ("always", "dense")
    automatic = [
        step
        for step in registry.preprocessors.values()
        if step.use in uses and step.name not in config.steps and not step.unavailable()
    ]
    named = [registry.find("preprocessor", name) for name in config.steps]
    # Dates, text and images become numbers first, and a step that the chain names has first pick.
    raw = [step for step in named + automatic if RAW_KINDS & set(step.takes)]
    automatic.sort(key=lambda step: step.use == "dense")
    ordered = raw + [step for step in automatic + named if step not in raw]
    return [
        (step, with_defaults(step.space, from_labels(step.space, config.step_params(step.name))))
        for step in ordered
    ]


def advance(
    before: Prepared, step: Preprocessor, params: Params, seed: int, keep: bool
) -> Prepared:
    """Fit one more step. With `keep`, its transformer is packed too."""
    parts = in_order(before.train, step.takes)
    columns = [column for part in parts for column in part.columns]
    sparse = any(not isinstance(part.values, np.ndarray) for part in parts)
    transformer = step.build(params, before.task(columns, seed, sparse)) if columns else None
    if transformer is None:
        return before
    started = time.perf_counter()
    y = before.rows.y.copy()
    output = as_matrix(transformer.fit_transform(own_copy(before.train, step.takes), y))
    if output.ndim != 2 or output.shape[0] != len(y):
        raise ValueError(f"the preprocessor {step.name} returned the shape {output.shape}")
    fit_seconds = time.perf_counter() - started
    described = describe_output(step, transformer, columns, output)
    gives = tuple((kind, len(list(run))) for kind, run in groupby(c.kind for c in described))
    name, blob = pack(transformer) if keep else ("", b"")
    fitted = Step(step.name, tuple(step.takes), step.keeps, gives, name)
    train, fitted_at = fitted.merge(before.train, output, described), time.perf_counter()
    return replace(
        before,
        train=train,
        others=tuple(fitted.apply(transformer, blocks) for blocks in before.others),
        steps=(*before.steps, fitted),
        blobs=before.blobs | {name: blob},
        fit_seconds=before.fit_seconds + fit_seconds,
        predict_seconds=before.predict_seconds + time.perf_counter() - fitted_at,
    )


def describe_output(
    step: Preprocessor, transformer: Any, columns: list[Feature], output: Any
) -> tuple[Feature, ...]:
    if hasattr(transformer, "describe"):
        described = tuple(transformer.describe(columns))
        if len(described) != output.shape[1]:
            raise ValueError(f"the preprocessor {step.name} describes other columns than it gives")
        return described
    kind: Any = "number" if isinstance(output, np.ndarray) else "term"
    return tuple(Feature(f"{step.name}{index}", kind) for index in range(output.shape[1]))
