"""What training learned about one column, and how that turns new cells into values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.contract.task import Feature, Kind
from bakeoff.data.cells import Cells, Reading, loose
from bakeoff.data.dates import read_clocks, read_dates
from bakeoff.data.numbers import read_numbers, without_unit
from bakeoff.data.options import Conventions

KINDS: tuple[Kind, ...] = ("number", "category", "date", "text", "image")


@dataclass(frozen=True)
class Column:
    """Its fields are saved with every model, so their names are part of the file format."""

    name: str
    kind: Kind
    used: bool = True
    why: str = ""
    """The reason for its kind, or for leaving it out."""
    missing: int = 0
    """How many training rows were blank."""
    identifies: bool = False
    """Whether `predict` copies it to its output."""
    levels: tuple[str, ...] = ()
    decimal: str = "."
    date_format: str | None = None
    unit: str = ""
    clock: bool = False
    """Whether its numbers are written as times of day."""
    usual: tuple[float, ...] = ()
    """For a number or date: the least, the greatest, the mean and the standard deviation."""
    singles: int = 0
    """For a category: how many levels had one row, which foretells how many will be new."""

    @cached_property
    def feature(self) -> Feature:
        return Feature(self.name, self.kind, self.levels)

    def describe(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("name", "kind", "missing", "used", "why")}

    def read(self, cells: Cells, given: Conventions) -> Reading:
        """Each cell's value depends on that cell alone."""
        if self.kind == "text":
            distinct = cells.distinct
            return Reading(distinct.spread(distinct.texts.to_numpy(zero_copy_only=False), ""))
        if self.kind == "category":
            return self._read_levels(cells)
        if self.kind == "date":
            return read_dates(cells, given.date_format or self.date_format, self.name)
        if self.clock and cells.holds == "text":
            return read_clocks(cells)
        return read_numbers(without_unit(cells, self.unit), given.decimal or self.decimal)

    def _read_levels(self, cells: Cells) -> Reading:
        texts = cells.distinct.texts
        found = pc.index_in(texts, value_set=self._levels).to_numpy(zero_copy_only=False)
        codes = found.astype(np.float64)
        unseen = np.isnan(codes)
        if unseen.any():
            others = texts.filter(unseen).to_pylist()
            codes[unseen] = [self._loosely.get(loose(text), np.nan) for text in others]
        return cells.distinct.reading(codes, {"unseen": np.isnan(codes)})

    @cached_property
    def _levels(self) -> Any:
        return pa.array(self.levels, pa.large_string())

    @cached_property
    def _loosely(self) -> dict[str, float]:
        """Another format may spell a level differently. A key that two levels share is unseen."""
        codes: dict[str, float] = {}
        for code, key in enumerate(map(loose, self.levels)):
            codes[key] = np.nan if key in codes else code
        return codes
