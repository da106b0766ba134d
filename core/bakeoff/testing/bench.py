"""Fits a family on a sample table just as a study's worker does, and reads the model back."""

import pickle
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bakeoff.contract.records import Classifier
from bakeoff.contract.space import Params
from bakeoff.data.blocks import take
from bakeoff.model.pipeline import estimator_input, probabilities_of
from bakeoff.model.serial import Unpacker
from bakeoff.search.config import Config
from bakeoff.search.lineup import Variant, resolve
from bakeoff.testing.samples import TEST, TRAIN
from bakeoff.testing.verdict import ConformanceError
from bakeoff.workers import fitting
from bakeoff.workers.job import Fold, Job, Table
from bakeoff.workers.preparing import Cache


@dataclass(frozen=True)
class Fit:
    classifier: Classifier
    table: Table
    probabilities: Any
    """Of the test rows, from the estimator before it was saved."""
    pipeline: Any
    blobs: dict[str, bytes]

    @cached_property
    def loaded(self) -> dict[str, Any]:
        unpacker = Unpacker(self.classifier.trusted)
        return {
            name: unpacker.unpack(
                self.blobs[name], self.classifier.load if name == self.pipeline.blob else None
            )
            for name in self.pipeline.blobs
        }

    @property
    def estimator(self) -> Any:
        return self.loaded[self.pipeline.blob]

    def matrix(self, rows: np.ndarray) -> Any:
        blocks = take(self.table.blocks, rows)
        for step in self.pipeline.steps:
            blocks = step.apply(self.loaded[step.blob], blocks)
        return estimator_input(blocks, self.pipeline.sparse)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """The probabilities that the saved model gives these rows of the table."""
        return probabilities_of(self.estimator, self.matrix(rows), self.table.rows.classes)


class Bench(ExitStack):
    """Holds the family's resource, from the first fit until it is left."""

    def __init__(self, classifier: Classifier, fixed: Params) -> None:
        super().__init__()
        self.classifier = classifier
        self.family = resolve(Variant(classifier, params=fixed))
        self._cache = Cache()

    def fit(
        self,
        table: Table,
        config: Config | None = None,
        *,
        hook: Callable[..., object] | None = None,
        **job_fields: Any,
    ) -> Fit:
        """`hook` stands in for the family's `fit`."""
        family = resolve(replace(self.classifier, fit=hook)) if hook else self.family
        config = config or self.family.defaults()
        job = Job((), table.id, Fold.of(TRAIN, TEST), family.label, config, 0, guest=family.guest)
        result = fitting.run(
            replace(job, resource=self._resource, **job_fields), table, self._cache
        )
        if result.error:
            raise ConformanceError(result.error.removeprefix(f"{ConformanceError.__name__}: "))
        return Fit(self.classifier, table, result.probabilities, result.pipeline, result.blobs)

    @cached_property
    def _resource(self) -> Any:
        if self.classifier.resource is None:
            return None
        return pickle.loads(pickle.dumps(self.enter_context(self.classifier.resource())))
