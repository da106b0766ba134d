"""A linear model's weights as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bakeoff import Feature

MOST_WEIGHTS = 50
"""For each class. Text has tens of thousands."""


def describe_weights(estimator: Any, columns: Sequence[Feature], labels: Sequence[str]) -> str:
    """The `describe` field for an estimator with `coef_` and `intercept_`."""
    titles = [f"Score of {label!r} (the probabilities are the scores' softmax)" for label in labels]
    if len(estimator.coef_) == 1:
        titles = [f"Log odds of {labels[1]!r} against {labels[0]!r}"]
    paragraphs = []
    for title, weights, bias in zip(titles, estimator.coef_, estimator.intercept_, strict=True):
        largest = np.argsort(-np.abs(weights), kind="stable")[:MOST_WEIGHTS]
        lines = [f"{title}:", f"{bias:+10.4f}"]
        lines += [f"{weights[index]:+10.4f} * {columns[index].name}" for index in largest]
        if rest := len(weights) - len(largest):
            lines.append(f"  and {rest:,} smaller weights")
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)
