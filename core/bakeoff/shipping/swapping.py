"""Predicts rows in which some columns hold another row's values, which is how a blend is probed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from bakeoff.data.blocks import Block, Blocks
from bakeoff.model.batches import ROWS_AT_ONCE
from bakeoff.model.model import Model

BATCH_CELLS = 8_000_000
MOST_COLUMNS = 100
"""Of a wider table, only the columns that `shortlist` finds are measured singly."""


@dataclass(frozen=True)
class Swap:
    rows: np.ndarray
    donors: np.ndarray
    """For each of `rows`, the row that lends it values."""
    lent: np.ndarray
    """Whether each of the schema's used columns is lent: for all rows alike, or for each."""


class Probe:
    """A model with a table. Columns are numbered as in `schema.used`."""

    def __init__(self, model: Model, blocks: Blocks) -> None:
        self.model, self.blocks = model, blocks
        self.names = [column.name for column in model.schema.used]
        kinds = np.array([column.kind for column in model.schema.used])
        # An image is one column, so its single place is broadcast over all of its pixels.
        self._places = {kind: np.flatnonzero(kinds == kind) for kind in blocks}
        width = sum(block.values.shape[1] for block in blocks.values())
        self._batch_rows = min(ROWS_AT_ONCE, BATCH_CELLS // width)

    def mask(self, columns: np.ndarray | int) -> np.ndarray:
        return np.isin(np.arange(len(self.names)), columns)

    def predict(self, swaps: Iterable[Swap]) -> Iterator[np.ndarray]:
        """The probabilities of each swap, which all have as many rows. Many share a call."""
        waiting = iter(swaps)
        for first in waiting:
            batch = [first, *islice(waiting, max(self._batch_rows // len(first.rows) - 1, 0))]
            yield from np.split(self.model.probabilities(self._mixed(batch)), len(batch))

    def _mixed(self, swaps: Sequence[Swap]) -> Blocks:
        mixed: Blocks = {}
        for kind, block in self.blocks.items():
            values, places = block.values, self._places[kind]
            parts = [np.where(s.lent[..., places], values[s.donors], values[s.rows]) for s in swaps]
            mixed[kind] = Block(np.concatenate(parts), block.columns)
        return mixed


def shortlist(
    columns: int, effects: Callable[[list[np.ndarray]], Sequence[float]], rng: np.random.Generator
) -> np.ndarray:
    """At most `MOST_COLUMNS` columns, by adaptive group testing.

    Each round deals the columns into groups, asks for the effect of each whole group, and keeps
    the strongest quarter. So the number of rounds grows with the logarithm of the width.
    """
    kept = np.arange(columns)
    while len(kept) > MOST_COLUMNS:
        groups = np.array_split(rng.permutation(kept), MOST_COLUMNS)
        strongest = np.argsort(np.negative(effects(groups)), kind="stable")
        kept = np.concatenate([groups[index] for index in strongest])
        kept = kept[: max(len(kept) // 4, MOST_COLUMNS)]
    return np.sort(kept)
