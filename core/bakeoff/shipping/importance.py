"""Permutation importance (Breiman, 2001), by original column."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.data.blocks import take
from bakeoff.data.dealing import sample_each_class
from bakeoff.data.rows import Rows
from bakeoff.scoring.metrics import weights
from bakeoff.scoring.objective import Objective
from bakeoff.shipping.swapping import MOST_COLUMNS, Probe, Swap, shortlist

SHUFFLES = 5
PREDICTED_ROWS = 100_000
"""About how many rows are predicted in all, whatever the table's size."""
MOST_ROWS = 2_000


def importances(
    probe: Probe, rows: Rows, objective: Objective, rng: np.random.Generator
) -> tuple[pd.DataFrame, int]:
    """How much worse the score gets when a column is shuffled; and on how many rows that was found.

    `spread` is the standard deviation over the shuffles. Both are NaN for a column that a wide
    table's shortlist passed over.
    """
    measured = min(len(probe.names), MOST_COLUMNS)
    chosen, sample = _sample(rows, min(PREDICTED_ROWS // (SHUFFLES * measured), MOST_ROWS), rng)
    intact = probe.model.probabilities(take(probe.blocks, chosen))

    def harms(groups: list[np.ndarray], by: Objective) -> list[float]:
        def loss(probabilities: np.ndarray) -> float:
            return by.loss(by.score(sample, probabilities, probe.model.decide(probabilities)))

        before, donors = loss(intact), rng.choice(len(rows), (len(chosen),), replace=False)
        swaps = (Swap(chosen, donors, probe.mask(group)) for group in groups)
        return [loss(shuffled) - before for shuffled in probe.predict(swaps)]

    # Unlike accuracy, log loss feels every change in a probability.
    kept = shortlist(len(probe.names), lambda groups: harms(groups, Objective("log_loss")), rng)
    found = np.full((SHUFFLES, len(probe.names)), np.nan)
    found[:, kept] = [harms(list(kept), objective) for _ in range(SHUFFLES)]
    table = pd.DataFrame(
        {"column": probe.names, "importance": found.mean(0), "spread": found.std(0, ddof=1)}
    )
    ranked = table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)
    return ranked, len(chosen)


def _sample(rows: Rows, size: int, rng: np.random.Generator) -> tuple[np.ndarray, Rows]:
    """As many rows of a rare class as of a common one, weighted to stand for the whole table."""
    if len(rows) <= size:
        return np.arange(len(rows)), rows
    counts = np.bincount(rows.y)
    each = max(size // int(np.count_nonzero(counts)), 1)
    chosen = sample_each_class(rows.y, each, rng)
    sample = rows.take(chosen)
    return chosen, replace(sample, weight=weights(sample) * np.maximum(counts / each, 1)[sample.y])
