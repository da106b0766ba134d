"""The splits that all trials of a search share, and the rows that they score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bakeoff.contract.task import Task
from bakeoff.data import splits
from bakeoff.data.blocks import in_order
from bakeoff.data.rows import Rows
from bakeoff.scoring.pooling import Truth
from bakeoff.workers.job import Fold, Table

LARGE_ROWS = 10_000
CROSS_FIT_PARTS = 5


@dataclass(frozen=True)
class Layout:
    table: Table
    folds: tuple[Fold, ...]
    """Their test rows are disjoint, and need not cover the table."""
    seed: int

    @classmethod
    def of(cls, table: Table, chosen: Sequence[splits.Split], seed: int) -> "Layout":
        return cls(table, tuple(Fold.of(split.train, split.test) for split in chosen), seed)

    @cached_property
    def scored(self) -> np.ndarray:
        """The rows that get an out-of-fold prediction, in the table's order."""
        return np.sort(np.concatenate([fold.test for fold in self.folds]))

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.table.rows.take(self.scored))

    @cached_property
    def parts(self) -> np.ndarray:
        """For each scored row, the part in which it is left out when choices are cross-fitted."""
        assigned = splits.parts(self.truth.rows, CROSS_FIT_PARTS, self.seed + 1)
        return np.unique(assigned, return_inverse=True)[1]

    @cached_property
    def prior(self) -> np.ndarray:
        return self.table.rows.take(self._used).prior()

    @cached_property
    def task(self) -> Task:
        """The typed table, with the training rows of the largest fold."""
        columns = tuple(c for block in in_order(self.table.blocks) for c in block.columns)
        rows = max(len(fold.train) for fold in self.folds)
        shape = self.table.image_shape
        return Task(rows, self.table.rows.classes, columns, self.seed, image_shape=shape)

    @cached_property
    def _used(self) -> np.ndarray:
        return np.union1d(self.scored, self.folds[-1].train)

    def slots(self, fold: Fold) -> np.ndarray:
        """Where a fold's test rows are among the scored rows."""
        return np.searchsorted(self.scored, fold.test)

    def repeat(self, number: int) -> tuple[Fold, ...]:
        """Other folds over the same rows. A holdout, or splits by time, stay as they are."""
        rows = self.table.rows
        if number == 0 or len(self.scored) < len(rows):
            return self.folds
        again = Layout.of(self.table, splits.folds(rows, len(self.folds), self.seed + number), 0)
        return again.folds if len(again.scored) == len(rows) else self.folds

    def describe(self) -> str:
        rows = self.table.rows
        if len(self.folds) == 1:
            which = "latest " if rows.times is not None else ""
            return f"a holdout of the {which}{len(self.scored):,} rows"
        by = " by time" if rows.times is not None else ""
        whole = ", groups kept whole" if rows.groups is not None else ""
        return f"{len(self.folds)} folds{by}{whole}"


def choose_layout(
    table: Table, seed: int, worker_seconds: float | None, folds: int | None = None
) -> Layout:
    """Folds where there is time for them. On a large table, a few long fits and one holdout."""
    rows = table.rows
    count = folds or _affordable_folds(table, worker_seconds)
    if count > 1:
        return Layout.of(table, splits.folds(rows, count, seed), seed)
    return Layout.of(table, [splits.holdout(rows, _holdout_size(rows), seed)], seed)


def _affordable_folds(table: Table, worker_seconds: float | None) -> int:
    rows = table.rows
    if worker_seconds is None:
        return 6 if len(rows) < LARGE_ROWS else 1
    columns = sum(len(b.columns) * (100 if k == "text" else 1) for k, b in table.blocks.items())
    # How many times over the budget would cover a plain fit, at a microsecond a cell and class.
    fits = worker_seconds / (1e-6 * len(rows) * (min(columns, 500) + 10) * rows.classes / 2)
    if len(rows) >= LARGE_ROWS:
        # Folds must leave each fit as long as a holdout needs, or more time gives a worse model.
        return 6 if fits >= 6 * 300 else 1
    return 6 if fits >= 12 else 4 if fits >= 4 or len(rows) < 3000 else 1


def _holdout_size(rows: Rows) -> int:
    """A fourteenth of the rows, or more to get 150 of them outside the commonest class."""
    outside = 1 - np.bincount(rows.y).max() / len(rows)
    wanted = max(min(len(rows) // 14, 10_000), 1200, min(int(150 / outside), 50_000))
    return min(wanted, len(rows) // 4)
