"""Settles each column's decimal mark and date order, and never does so silently on a guess.

The user's option comes first, then the column's own cells, then the rest of the table.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from bakeoff.data import dates
from bakeoff.data.cells import Cells
from bakeoff.data.numbers import Spelling, decimal_mark
from bakeoff.data.options import Conventions
from bakeoff.data.strings import matches
from bakeoff.errors import InputError


class Settled:
    def __init__(self, cells: Mapping[str, Cells], given: Conventions, decimal: str | None) -> None:
        """`decimal` is the mark that the format prescribes, if it does."""
        self.given = given
        self._cells = cells
        self._prescribed = decimal
        self._marks: dict[str, Spelling] = {}
        self._assumed_orders: dict[str, str] = {}

    def decimal(self, name: str) -> str:
        return self.given.decimal or self._mark(name).shown or self._table_mark or "."

    def date_format(self, name: str) -> str | None:
        cells = self._cells[name]
        if self.given.date_format or cells.holds != "text":
            return self.given.date_format
        own = dates.date_order(cells)
        if own.shown or not own.doubtful:
            return own.shown
        if self._table_order:
            return self._table_order
        if re.fullmatch(r"[0-9]+\. ?[0-9]+\. ?[0-9]{4}\.?", own.doubtful):
            self._assumed_orders[name] = own.doubtful
            return "dmy"
        raise dates.two_ways(name, own.doubtful)

    def assumptions(self, numbers: Iterable[str], dated: Iterable[str]) -> list[str]:
        """What was taken for granted in these columns. Raises where that would be too bold."""
        notes = [
            f"In {name!r}, {self._assumed_orders[name]!r} was read with the day first. "
            "If the month comes first, use --date-format mdy."
            for name in dated
            if name in self._assumed_orders
        ]
        if self.given.decimal:
            return notes
        doubtful = {name: cell for name in numbers if (cell := self._mark(name).doubtful)}
        if not doubtful or self._table_mark:
            return notes
        for name, cell in doubtful.items():
            # Beside 850, the cell 1.234 is as likely to be the greater as the lesser.
            if "." in cell and matches(self._cells[name].distinct.texts, "^-?[0-9]{3}$").any():
                raise InputError(
                    f"In column {name!r}, {cell!r} is ambiguous: the point could mark decimals or "
                    "thousands.\nGive the decimal mark with --decimal . or --decimal ,"
                )
        name, cell = next(iter(doubtful.items()))
        role = "point marks decimals" if "." in cell else "comma marks thousands"
        return [
            *notes,
            f"In {name!r}, {cell!r} is ambiguous; it was taken that the {role}. "
            "If the table has decimal commas, use --decimal ,",
        ]

    def _mark(self, name: str) -> Spelling:
        if name not in self._marks:
            self._marks[name] = decimal_mark(self._cells[name])
        return self._marks[name]

    @cached_property
    def _table_mark(self) -> str | None:
        return self._prescribed or _agreed(self._mark(name).shown for name in self._cells)

    @cached_property
    def _table_order(self) -> str | None:
        texts = (cells for cells in self._cells.values() if cells.holds == "text")
        return _agreed(dates.date_order(c).shown for c in texts if dates.resembles_dates(c))


def _agreed(shown: Iterable[str | None]) -> str | None:
    found = set(shown) - {None}
    return found.pop() if len(found) == 1 else None
