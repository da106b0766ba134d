"""Scores a finished model on labelled rows that it has not seen."""

from typing import Any

import numpy as np

from bakeoff.data.dataset import Dataset, shared_with
from bakeoff.model.model import Model
from bakeoff.scoring.estimate import estimate
from bakeoff.scoring.objective import Objective


def score_on(
    model: Model,
    test: Dataset,
    objective: Objective,
    training: Dataset | None = None,
    probabilities: np.ndarray | None = None,
) -> dict[str, Any]:
    """With `training`, also count what the two tables share. `probabilities` saves predicting."""
    if probabilities is None:
        probabilities = model.probabilities(test.blocks)
    predicted = model.decide(probabilities)
    rows, groups = shared_with(training, test) if training else (None, None)
    found = estimate(objective, test.rows, probabilities, predicted, model.blend.prior, 0)
    warnings = [*test.notes, *unseen_note(test, predicted)]
    if rows or groups:
        shared = [f"{rows:,} rows"] * bool(rows) + [f"{groups or 0:,} groups"] * bool(groups)
        warnings.append(
            f"The test table shares {' and '.join(shared)} with training, "
            "which can flatter its score."
        )
    return {
        "rows": len(test.rows),
        "estimate": found.to_json(),
        "scores": objective.all_scores(test.rows, probabilities, predicted),
        "shared_rows": rows,
        "shared_groups": groups,
        "warnings": warnings,
    }


def unseen_note(test: Dataset, predicted: np.ndarray) -> list[str]:
    """The scores leave out rows whose label training never had; this counts them in."""
    if not test.unseen:
        return []
    right = np.sum(predicted == test.rows.y) / (len(predicted) + sum(test.unseen.values()))
    return [f"With the rows of unknown classes counted as wrong, {right:.1%} of all are right."]
