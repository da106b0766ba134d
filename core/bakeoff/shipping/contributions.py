"""Each column's part in a prediction: sampled Shapley values (Štrumbelj and Kononenko, 2010)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bakeoff.data.blocks import count_rows, take
from bakeoff.shipping.swapping import Probe, Swap, shortlist

AVERAGED_ROWS = 2_000
PREDICTED_ROWS = 8_000
"""About how many rows are predicted for each one that is explained."""
MOST_DONORS = 128
REST = "(all other columns)"


def contributions(
    probe: Probe, cells: pd.DataFrame, rows: Sequence[int], rng: np.random.Generator
) -> pd.DataFrame:
    """For each of `rows`, counted from 0, a line for each column, the most telling first.

    They explain the probability of the positive class or, of many, the predicted one, and add up
    to that probability less its average over the table.
    """
    model, size = probe.model, count_rows(probe.blocks)
    pool = rng.choice(size, min(size, AVERAGED_ROWS), replace=False)
    usual, own = np.split(model.probabilities(take(probe.blocks, np.r_[pool, rows])), [len(pool)])
    lines: list[dict[str, Any]] = []
    for row, probabilities, predicted in zip(rows, own, model.decide(own), strict=True):
        label = predicted if model.decision.positive is None else model.decision.positive
        probability, average = probabilities[label], usual[:, label].mean()
        ordered = pool[np.argsort(usual[:, label], kind="stable")]
        kept = _telling_columns(probe, row, label, probability, _spaced(ordered, 32), rng)
        values = _summing_to(probability - average, _shapley(probe, row, label, kept, ordered, rng))
        named = [(probe.names[column], _cell(cells, row, probe.names[column])) for column in kept]
        shared = {
            "row": row + 1,
            "prediction": model.classes_[predicted],
            "class": model.classes_[label],
            "probability": probability,
            "average": average,
        }
        parts = zip([*named, (REST, None)], values, strict=False)
        lines += [
            shared | {"column": name, "value": cell, "contribution": value}
            for (name, cell), value in sorted(parts, key=lambda part: -abs(part[1]))
        ]
    return pd.DataFrame(lines)


def _telling_columns(
    probe: Probe,
    row: int,
    label: int,
    probability: float,
    donors: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    def shifts(groups: list[np.ndarray]) -> list[float]:
        swaps = (Swap(np.full(len(donors), row), donors, probe.mask(group)) for group in groups)
        return [np.abs(found[:, label] - probability).mean() for found in probe.predict(swaps)]

    return shortlist(len(probe.names), shifts, rng)


def _shapley(
    probe: Probe,
    row: int,
    label: int,
    kept: np.ndarray,
    ordered: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """A value for each of `kept`, and one more for the remaining columns, if there are any.

    Each walk turns a donor into the row, a column at a time in a random order, and credits each
    column with the change that it makes. The reverse order is walked too, which cancels much of
    the sampling error.
    """
    player = np.full(len(probe.names), len(kept))
    player[kept] = np.arange(len(kept))
    players = player.max() + 1
    donors = _spaced(ordered, min(PREDICTED_ROWS // (2 * players), MOST_DONORS))
    turns = rng.permuted(np.tile(np.arange(players), (len(donors), 1)), axis=1)
    turns, donors = np.vstack([turns, players - 1 - turns]), np.tile(donors, 2)
    rows, by_column = np.full(len(donors), row), turns[:, player]
    swaps = (Swap(rows, donors, by_column >= step) for step in range(players + 1))
    walks = np.column_stack([found[:, label] for found in probe.predict(swaps)])
    return np.take_along_axis(np.diff(walks), turns, axis=1).mean(axis=0)


def _spaced(ordered: np.ndarray, count: int) -> np.ndarray:
    """Rows at even steps, each as often as every other if they are fewer than `count`."""
    if len(ordered) <= count:
        return np.repeat(ordered, count // len(ordered))
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)]


def _summing_to(total: float, values: np.ndarray) -> np.ndarray:
    """The donors' average differs a little from the table's. Larger values take more of that."""
    sizes = np.abs(values)
    return values + (total - values.sum()) * sizes / sizes.sum() if sizes.any() else values


def _cell(cells: pd.DataFrame, row: int, name: str) -> Any:
    cell = cells[name].iloc[row]
    return None if np.ndim(cell) or pd.isna(cell) else cell
