"""Decides which columns a model may use, and which one groups the rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bakeoff.data import wording
from bakeoff.data.column import Column
from bakeoff.data.groups import Repeating, find_repeating
from bakeoff.data.hashing import column_hashes, matrix_hashes
from bakeoff.data.hints import hint, says_id
from bakeoff.data.identifiers import why_identifier
from bakeoff.data.kinds import Typed
from bakeoff.data.repeats import count_different, first_of_each
from bakeoff.data.roles import Roles

_CODED = ("category", "text")


@dataclass(frozen=True)
class Audit:
    columns: dict[str, Column]
    group: str | None
    notes: list[str]


def audit(typed: Mapping[str, Typed], roles: Roles, y: np.ndarray | None, wanted: bool) -> Audit:
    """Unless it is `wanted`, only constant columns and those that the options name are left out."""
    given = dict.fromkeys(roles.drop, "left out by --drop")
    given |= {roles.weight: "weights the rows"} if roles.weight else {}
    given |= {roles.group: "groups the rows"} if roles.group else {}
    constant = {name: why for name, column in typed.items() if (why := _why_constant(column))}
    settled = {*constant, *roles.keep, roles.weight, roles.group}
    open_ = [column for name, column in typed.items() if wanted and name not in settled]
    open_ = [column for column in open_ if column.whole or column.column.kind in _CODED]
    identifiers, rows = _identifiers(open_, typed, y) if open_ else ({}, np.empty(0, int))
    left_out = constant | identifiers | given
    group, notes = roles.group, []
    predictors = [column for name, column in typed.items() if name not in left_out]
    candidates = [column for column in open_ if column.column.name != roles.time]
    found = None if y is None else find_repeating(candidates, predictors, y, rows)
    if found and group:
        notes = _crossing(found, typed[found.name], typed[group])
    elif found:
        group, notes = found.name, [_grouped(found)]
        if found.is_code:
            identifiers.pop(group, None)
            left_out[group] = "a repeating identifier, which groups the rows"
    copied = {*identifiers, group if group in left_out else None}
    copied |= {name for name in typed if says_id(name) and hint(name) != "ordinary"}
    columns = {
        name: replace(
            column.column,
            used=name not in left_out,
            why=left_out.get(name, column.column.why),
            missing=int(np.count_nonzero(np.isnan(column.values))),
            identifies=name in copied,
        )
        for name, column in typed.items()
    }
    return Audit(columns, group, _left_out(identifiers, constant, given) + notes)


def _why_constant(typed: Typed) -> str | None:
    """One value beside blanks is no constant: being blank may tell something."""
    values = typed.values
    if np.isnan(values[0]):
        return "empty" if np.isnan(values).all() else None
    same = all((part == values[0]).all() for part in (values[:32], values))
    return "the same in every row" if same else None


def _identifiers(
    candidates: list[Typed], typed: Mapping[str, Typed], y: np.ndarray | None
) -> tuple[dict[str, str], np.ndarray]:
    """Why each identifier is one, and the rows that differ in more than their identifiers.

    A copied row repeats its identifier too, and one identifier can hide that rows are copies.
    """
    found: dict[str, str] = {}
    rows = np.empty(0, int)
    while rest := [column for name, column in typed.items() if name not in found]:
        before, rows = len(rows), _different_rows(rest, y)
        if len(rows) == before:
            break
        # Where there are few different rows, they are just the different values of one column.
        copied = len(rest) > 2 and 0.1 <= len(rows) / len(rest[0].values) < 1
        among = rows if copied else slice(None)
        left = (column for column in candidates if column.column.name not in found)
        more = {t.column.name: why for t in left if (why := why_identifier(t, among))}
        if not more:
            break
        found |= more
    return found, rows


def _different_rows(typed: list[Typed], y: np.ndarray | None) -> np.ndarray:
    rows = len(typed[0].values)
    if any(t.column.kind in _CODED and len(t.cells.distinct.texts) == rows for t in typed):
        return np.arange(rows)
    columns = [column.values for column in typed] + ([] if y is None else [y])
    if rows < 20_000:
        return first_of_each(matrix_hashes(np.array(columns).T))
    return first_of_each(column_hashes(columns, rows))


def _grouped(found: Repeating) -> str:
    fate = " It is not used as a predictor." if found.is_code else ""
    return (
        f"The rows are grouped by {found.name!r}: it has {found.sharing.groups:,} values, and rows "
        f"that share one agree on the label {found.sharing.agreement:.0%} of the time. Each group "
        f"stays on one side of every split.{fate} If it is an ordinary column, name it with --keep."
    )


def _crossing(found: Repeating, own: Typed, group: Typed) -> list[str]:
    """The user's choice of group stands, but may split the rows of another identifier."""
    values, groups = own.values[~np.isnan(own.values)], group.values[~np.isnan(own.values)]
    if count_different(column_hashes([values, groups], len(values))) <= found.sharing.groups:
        return []
    return [
        f"Rows that share a value of {found.name!r} agree on the label "
        f"{found.sharing.agreement:.0%} of the time, and --group {group.column.name} puts them on "
        f"both sides of a split. If new rows will have new values of {found.name!r}, the score is "
        "too good: group by that instead."
    ]


def _left_out(
    identifiers: Mapping[str, str], constant: Mapping[str, str], given: Mapping[str, str]
) -> list[str]:
    notes = wording.at_most(
        [
            f"{name!r} is left out as {why}. --keep puts it back."
            for name, why in identifiers.items()
            if name not in given
        ]
    )
    if names := [name for name in constant if name not in given]:
        notes.append(f"Left out as empty or the same in every row: {wording.listed(names)}.")
    return notes
