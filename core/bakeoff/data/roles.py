"""Finds the columns that the options name, and refuses options that contradict each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import cast

import pandas as pd

from bakeoff.contract.records import RawTable
from bakeoff.contract.task import Kind
from bakeoff.data.column import KINDS
from bakeoff.data.column_names import plain_name
from bakeoff.data.options import ColumnName, DataOptions
from bakeoff.data.wording import listed
from bakeoff.errors import InputError, did_you_mean

TARGET_NAMES = ("target", "class", "label")


@dataclass(frozen=True)
class Roles:
    target: str | None = None
    """None where the labels come apart from the table, or the table has none."""
    drop: frozenset[str] = frozenset()
    keep: frozenset[str] = frozenset()
    types: Mapping[str, Kind] = field(default_factory=dict)
    group: str | None = None
    time: str | None = None
    weight: str | None = None


def expected_names(options: DataOptions) -> list[str]:
    given = (options.target, options.group, options.time, options.weight)
    return [str(n) for n in (*given, *options.drop, *options.keep, *options.types) if n is not None]


def assign_roles(table: RawTable, options: DataOptions, labelled_apart: bool) -> Roles:
    def find(option: str, name: ColumnName | None) -> str | None:
        return None if name is None else find_column(table.frame, name, option)

    target = None if labelled_apart else find("--target", options.target) or implied_target(table)
    roles = Roles(
        target,
        frozenset(find_columns(table.frame, options.drop, "--drop")),
        frozenset(find_columns(table.frame, options.keep, "--keep")),
        {find_column(table.frame, n, "--type"): _kind(kind) for n, kind in options.types.items()},
        find("--group", options.group),
        find("--time", options.time),
        find("--weight", options.weight),
    )
    _check(roles)
    return roles


def find_column(frame: pd.DataFrame, given: ColumnName, option: str) -> str:
    name = plain_name(given)
    if name in frame.columns:
        return name
    raise InputError(
        f"{option} names {name!r}, but the table has no such column."
        f"{did_you_mean(name, frame.columns[:5000])}\nIts columns are {listed(frame.columns, 30)}."
    )


def find_columns(frame: pd.DataFrame, given: Iterable[ColumnName], option: str) -> list[str]:
    """Commas separate names, unless a column has the whole name."""
    names = [plain_name(name) for name in given]
    parts = (part for name in names for part in ([name] if name in frame else name.split(",")))
    return list(dict.fromkeys(find_column(frame, part, option) for part in parts))


def implied_target(table: RawTable) -> str | None:
    if table.target is not None and table.target in table.frame.columns:
        return table.target
    found = [name for name in table.frame.columns if name.lower() in TARGET_NAMES]
    return found[0] if len(found) == 1 else None


def no_target(frame: pd.DataFrame) -> InputError:
    """The last and the first columns are the likeliest, and then those with the fewest values."""
    names = list(dict.fromkeys([*frame.columns[::-1][:100], *frame.columns[:100]]))
    counts = {name: frame[name].iloc[:5000].astype(str).nunique() for name in names}
    ends = (frame.columns[-1], frame.columns[0])
    few = [name for name in names if 2 <= counts[name] <= 30]
    likely = sorted(few, key=lambda name: (name not in ends, counts[name]))[:6]
    offer = f"Likely columns: {listed(likely)}" if likely else f"Columns: {listed(frame.columns)}"
    return InputError(f"Say which column holds the labels, with --target.\n{offer}.")


def _kind(kind: str) -> Kind:
    if kind not in KINDS:
        raise InputError(
            f"--type takes number, category, date or text, not {kind!r}."
            + did_you_mean(str(kind), KINDS)
        )
    return cast(Kind, kind)


def _check(roles: Roles) -> None:
    single = {"--group": roles.group, "--time": roles.time, "--weight": roles.weight}
    for option, name in single.items():
        if name is not None and name == roles.target:
            raise InputError(f"{name!r} is the target, so it cannot also be given to {option}.")
        if name in roles.keep and option != "--time":
            raise InputError(
                f"{name!r} is given to {option}, so --keep cannot make it a predictor."
            )
    if roles.target in roles.drop:
        raise InputError(f"{roles.target!r} is the target, so it cannot be dropped.")
    if both := roles.drop & roles.keep:
        raise InputError(f"{listed(sorted(both))} cannot be given to both --drop and --keep.")
