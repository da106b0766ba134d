"""Warns where new rows differ sharply from training's. It adds up batch by batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bakeoff.data import wording
from bakeoff.data.blocks import Blocks
from bakeoff.data.cells import Remark
from bakeoff.data.column import Column

SHARP = 0.2
"""The share of rows by which a column must differ."""

Remarks = dict[tuple[str, Remark], tuple[int, str]]


@dataclass
class Drift:
    columns: Sequence[Column]
    """The used columns."""
    trained_rows: int
    rows: int = 0
    remarks: Remarks = field(default_factory=dict)
    sums: dict[str, np.ndarray] = field(default_factory=dict)
    """For each kind, by column: blanks, values out of range, those far out, standard scores."""

    def add(self, blocks: Blocks, remarks: Remarks) -> None:
        for key, (cells, example) in remarks.items():
            before, example = self.remarks.get(key, (0, example))
            self.remarks[key] = (before + cells, example)
        for kind, block in blocks.items():
            if kind != "image":
                columns = [column for column in self.columns if column.kind == kind]
                self.sums[kind] = self.sums.get(kind, 0) + _sums(block.values, columns)
        self.rows += len(next(iter(blocks.values())).values)

    def warnings(self) -> list[str]:
        found = []
        for kind, sums in self.sums.items() if self.rows else ():
            columns = [column for column in self.columns if column.kind == kind]
            for column, (blank, *ranges) in zip(columns, sums.T.tolist(), strict=True):
                found += self._cells(column, blank) + self._range(column, blank, *ranges)
        return wording.at_most(found)

    def _cells(self, column: Column, blank: float) -> list[str]:
        found = []
        filled, filled_before = self.rows - blank, self.trained_rows - column.missing
        for what in ("odd", "infinite", "unseen", "bound", "contrary") if self.remarks else ():
            cells, example = self.remarks.get((column.name, what), (0, ""))
            blank -= cells if what in ("odd", "infinite", "unseen") else 0
            if cells and (what != "unseen" or self._more(cells, column.singles, SHARP / 4)):
                found.append(wording.remark(column.name, column.kind, what, cells, example))
        if self._more(blank, column.missing) or self._more(filled, filled_before, 2 * SHARP):
            found.append(
                f"{column.name!r} is blank in {blank / self.rows:.0%} of the rows, against "
                f"{column.missing / self.trained_rows:.0%} in training.{_lost_level(column)}"
            )
        return found

    def _range(
        self, column: Column, blank: float, outside: float, far: float, scores: float
    ) -> list[str]:
        filled = self.rows - blank
        if not column.usual or not filled:
            return []
        low, high, mean = (_show(column, value) for value in column.usual[:3])
        # New dates are expected to lie after the old ones.
        if far or (column.kind == "number" and self._more(outside, 0)):
            values = wording.count(int(outside), "value")
            return [f"{column.name!r} has {values} outside training's range, {low} to {high}."]
        if column.kind == "number" and filled >= 30 and abs(scores) > 1.5 * filled:
            side = "above" if scores > 0 else "below"
            return [f"The values of {column.name!r} lie far {side} training's mean, {mean}."]
        return []

    def _more(self, now: float, before: float, margin: float = SHARP) -> bool:
        """Whether a share has grown by the margin, and by more than a few rows would by chance."""
        share, usual = now / self.rows, (before + 0.5) / (self.trained_rows + 1)
        if share < usual + margin:
            return False
        rest = (1 - share) * np.log((1 - share) / (1 - usual)) if share < 1 else 0
        return bool(self.rows * (share * np.log(share / usual) + rest) > 4)


def _sums(values: np.ndarray, columns: Sequence[Column]) -> np.ndarray:
    sums = np.zeros((4, len(columns)))
    sums[0] = (values == "" if values.dtype == object else np.isnan(values)).sum(axis=0)
    if all(column.usual for column in columns):
        low, high, mean, deviation = np.array([column.usual for column in columns]).T
        beyond, span = np.maximum(low - values, values - high), high - low
        sums[1] = (beyond > 0.05 * span).sum(axis=0)
        sums[2] = (beyond > 5 * span).sum(axis=0)
        scores = (values - mean) / np.where(deviation > 0, deviation, np.inf)
        sums[3] = np.nansum(scores.clip(-5, 5), axis=0)
    return sums


def _lost_level(column: Column) -> str:
    lost = [level for level in ("NA", "N/A", "None", "NULL") if level in column.levels]
    advice = " pandas reads its level {!r} as blank, unless given keep_default_na=False."
    return advice.format(lost[0]) if lost else ""


def _show(column: Column, value: float) -> str:
    return str(np.datetime64(int(value), "s"))[:10] if column.kind == "date" else f"{value:.6g}"
