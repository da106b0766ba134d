"""The `save`, `load` and `describe` fields of a family with `coef_` and `intercept_`."""

from collections.abc import Sequence
from typing import Any

from bakeoff import Feature

MOST_WEIGHTS = 50
"""For each class. Text has tens of thousands."""


def save_weights(estimator: Any) -> bytes:
    from bakeoff.model.archive import pack

    weights = {"coef": estimator.coef_, "intercept": estimator.intercept_}
    return pack({}, {"classes": estimator.classes_, **weights})


def load_weights(data: bytes) -> Any:
    from bakeoff.plugins.classifiers._fitted_linear import FittedLinear

    return FittedLinear(data)


def describe_weights(estimator: Any, columns: Sequence[Feature], labels: Sequence[str]) -> str:
    titles = [f"Score of {label!r} (the probabilities are the scores' softmax)" for label in labels]
    if len(estimator.coef_) == 1:
        titles = [f"Log odds of {labels[1]!r} against {labels[0]!r}"]
    paragraphs = []
    for title, weights, bias in zip(titles, estimator.coef_, estimator.intercept_, strict=True):
        largest = (-abs(weights)).argsort(kind="stable")[:MOST_WEIGHTS]
        lines = [f"{title}:", f"{bias:+10.4f}"]
        lines += [f"{weights[index]:+10.4f} * {columns[index].name}" for index in largest]
        if rest := len(weights) - len(largest):
            lines.append(f"  and {rest:,} smaller weights")
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs)
