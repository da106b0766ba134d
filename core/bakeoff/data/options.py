"""What the user has said about a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bakeoff.errors import InputError

ColumnName = str | int
"""A name, or a position from 1 where the file has no header."""


@dataclass(frozen=True)
class DataOptions:
    target: ColumnName | None = None
    drop: Sequence[ColumnName] = ()
    keep: Sequence[ColumnName] = ()
    """Columns that the audit must take for ordinary predictors."""
    types: Mapping[Any, str] = field(default_factory=dict)
    """The kind of a column, where the guess will not do."""
    group: ColumnName | None = None
    time: ColumnName | None = None
    weight: ColumnName | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    """The loader's options, and `decimal` and `date_format`."""
    audit: bool = True
    """Without it, no column is left out as an identifier and no rows are grouped unasked."""

    def __post_init__(self) -> None:
        for name in ("drop", "keep"):
            given = getattr(self, name)
            if given is None or isinstance(given, str | int):
                given = () if given is None else (given,)
            object.__setattr__(self, name, tuple(given))
        object.__setattr__(self, "types", dict(self.types or {}))
        object.__setattr__(self, "reading", dict(self.reading or {}))


@dataclass(frozen=True)
class Conventions:
    """How to read a number or date that could be read in two ways. None leaves it open."""

    decimal: str | None = None
    date_format: str | None = None
    """A strptime format, or just the order: dmy, mdy or ymd."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        if self.date_format not in (None, "dmy", "mdy", "ymd") and "%" not in self.date_format:
            raise InputError(
                "--date-format takes dmy, mdy, ymd or a format such as %d/%m/%Y, "
                f"not {self.date_format!r}."
            )

    @classmethod
    def among(cls, reading: Mapping[str, Any], decimal: str | None = None) -> "Conventions":
        return cls(reading.get("decimal") or decimal, reading.get("date_format"))


def parse_types(pairs: Sequence[str]) -> dict[str, str]:
    """Read each COL=KIND. A column's name may itself hold an equals sign."""
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--type takes COL=KIND, as in zip=category, not {pair!r}.")
    return {name: kind for name, _, kind in (pair.rpartition("=") for pair in pairs)}
