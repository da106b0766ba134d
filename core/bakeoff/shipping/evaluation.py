"""`bakeoff.evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bakeoff.data.options import ColumnName
from bakeoff.scoring.estimate import Estimate
from bakeoff.scoring.metrics import confusion_matrix
from bakeoff.shipping.inputs import ModelSource, as_model, labelled_rows
from bakeoff.study.testing import score_on, unseen_note


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    rows: int
    estimate: Estimate
    """The score on these rows, with its 95% interval and the baseline."""
    expected: Estimate
    """What training said to expect."""
    scores: dict[str, float]
    confusion: pd.DataFrame
    """The rows of each true class (down) by predicted class (across), whatever their weights."""
    positive: str | None
    threshold: float | None
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "estimate": self.estimate.to_json(),
            "expected": self.expected.to_json(),
            "classes": [str(label) for label in self.confusion.columns],
            "confusion": self.confusion.to_numpy().tolist(),
        }

    def __repr__(self) -> str:
        return f"<Evaluation on {self.rows:,} rows: {self.estimate}>"


def evaluate(
    model: ModelSource,
    data: Any,
    target: ColumnName | None = None,
    *,
    metric: Any = None,
    reading: Mapping[str, Any] | None = None,
    trust: Sequence[str] = (),
) -> Evaluation:
    """Score a model, its file or its study's name on labelled rows that it has not seen.

    target: the label column, if its name differs from training's.
    metric: the one that gets an interval; by default the study's. It changes no prediction.
    reading, trust: as for `bakeoff.tune` and `bakeoff.load`.
    """
    model = as_model(model, trust)
    dataset, objective, notes = labelled_rows(model, data, target, metric, reading)
    probabilities = model.probabilities(dataset.blocks)
    scored = score_on(model, dataset, objective, probabilities=probabilities)
    counts = confusion_matrix(replace(dataset.rows, weight=None), model.decide(probabilities))
    true, predicted = (pd.Index(model.classes_, name=name) for name in ("true", "predicted"))
    positive = objective.positive
    return Evaluation(
        len(dataset.rows),
        Estimate.from_json(scored["estimate"]),
        Estimate.from_json(model.about["estimate"]),
        scored["scores"],
        pd.DataFrame(counts, true, predicted),
        None if positive is None else str(model.classes_[positive]),
        model.decision.threshold,
        notes + unseen_note(dataset, model.decide(probabilities)),
    )
