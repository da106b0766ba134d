"""One fitted chain of preprocessors and its estimator: how it is stored, and how it predicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bakeoff.contract.task import Feature, Kind
from bakeoff.data.blocks import Block, Blocks, in_order, join


@dataclass(frozen=True)
class Step:
    """A fitted preprocessor."""

    preprocessor: str
    takes: tuple[Kind, ...]
    keeps: bool
    gives: tuple[tuple[Kind, int], ...]
    """The kinds of its output columns, as runs."""
    blob: str

    def merge(self, blocks: Blocks, output: Any, columns: Sequence[Feature] = ()) -> Blocks:
        """The table after this step, given the transformer's output."""
        merged = {k: block for k, block in blocks.items() if self.keeps or k not in self.takes}
        start = 0
        for kind, count in self.gives:
            values = output if len(self.gives) == 1 else output[:, start : start + count]
            block = Block(_in_form_of(kind, values), columns[start : start + count])
            merged[kind] = join([merged[kind], block]) if kind in merged else block
            start += count
        return merged

    def apply(self, transformer: Any, blocks: Blocks) -> Blocks:
        return self.merge(blocks, as_matrix(transformer.transform(own_copy(blocks, self.takes))))


@dataclass(frozen=True)
class Pipeline:
    """What one fit leaves behind. The fitted objects themselves are blobs, named by digest."""

    steps: tuple[Step, ...]
    blob: str
    own_format: bool
    """Whether the family's `save` wrote the estimator, and not skops."""
    sparse: bool
    classes: tuple[int, ...]
    """The classes that its training rows had."""
    rounds: int | None = None
    """The report at which early stopping ended it."""

    @property
    def blobs(self) -> list[str]:
        return [*(step.blob for step in self.steps), self.blob]

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Pipeline":
        steps = tuple(
            Step(
                **step | {"takes": tuple(step["takes"]), "gives": tuple(map(tuple, step["gives"]))}
            )
            for step in fields["steps"]
        )
        return replace(cls(**fields), steps=steps, classes=tuple(fields["classes"]))


def as_matrix(output: Any) -> Any:
    """A transformer's output as a NumPy array or a CSR matrix."""
    return output.tocsr() if hasattr(output, "tocsr") else np.asarray(output)


def own_copy(blocks: Blocks, kinds: Sequence[Kind] | None = None) -> Any:
    """These columns as a matrix that a plugin may write to, since the blocks are shared."""
    parts = in_order(blocks) if kinds is None else in_order(blocks, kinds)
    values = join([Block(part.values, ()) for part in parts]).values
    return values.copy() if len(parts) == 1 else values


def estimator_input(blocks: Blocks, sparse: bool) -> Any:
    matrix = own_copy(blocks)
    return matrix if sparse or isinstance(matrix, np.ndarray) else matrix.toarray()


def probabilities_of(estimator: Any, matrix: Any, classes: int) -> np.ndarray:
    """An estimator's checked probabilities. Bare decision scores go through a softmax, which
    keeps their order; calibration gives them a scale."""
    rows = matrix.shape[0]
    if hasattr(estimator, "predict_proba"):
        method, output = "predict_proba", np.asarray(estimator.predict_proba(matrix), dtype=float)
    elif hasattr(estimator, "decision_function"):
        method, output = "decision_function", np.asarray(estimator.decision_function(matrix), float)
        if classes == 2 and output.shape in {(rows,), (rows, 1)}:
            output = np.column_stack([np.zeros(rows), output])
    else:
        raise TypeError("the estimator has neither predict_proba nor decision_function")
    if output.shape != (rows, classes):
        raise ValueError(f"{method} returned the shape {output.shape}, not {(rows, classes)}")
    if not np.isfinite(output).all():
        raise ValueError(f"{method} returned NaN or infinity")
    if method == "decision_function":
        output = np.exp(output - output.max(axis=1, keepdims=True))
    totals = output.sum(axis=1, keepdims=True)
    if output.min(initial=0) < -1e-6 or totals.min(initial=1) <= 0:
        raise ValueError("predict_proba returned negative numbers, or a row of zeros")
    return np.maximum(output, 0) / totals


def widen(probabilities: np.ndarray, present: Sequence[int], classes: int) -> np.ndarray:
    """Add a column of zeros for each class that the training rows lacked."""
    if len(present) == classes:
        return probabilities
    wide = np.zeros((len(probabilities), classes), probabilities.dtype)
    wide[:, list(present)] = probabilities
    return wide


def _in_form_of(kind: Kind, values: Any) -> Any:
    if kind in ("text", "image", "term"):
        return values
    return np.asarray(values if isinstance(values, np.ndarray) else values.toarray(), dtype=float)
