"""A comparison's conclusion, in plain words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from bakeoff.comparison.significance import ALPHA, tables_needed
from bakeoff.data.wording import count

if TYPE_CHECKING:
    from bakeoff.comparison.statistics import Statistics


def verdict(found: "Statistics") -> list[str]:
    if not found.ranks:
        return [f"No family has a score on {found.results.metric}, so there is nothing to rank."]
    if len(found.ranks) == 1:
        said = [f"Only {_names(list(found.ranks))} can be ranked, so nothing is compared."]
    else:
        said = _one_table(found) if len(found.block) == 1 else _many_tables(found)
    if families := found.left_out["classifiers"]:
        said.append(f"Left out of the ranks and tests, for want of a score: {_names(families)}.")
    if tables := found.left_out["datasets"]:
        said.append(
            f"Tables left out, because not every family has a score there: {_names(tables)}."
        )
    return said


def rivals(tests: pd.DataFrame, best: str) -> tuple[list[str], list[str]]:
    """The families that differ from `best`, and those that cannot be told from it."""
    own = tests[(tests["first"] == best) | (tests["second"] == best)]
    others = own["second"].where(own["first"] == best, own["first"])
    differs = own["p_holm"] < ALPHA
    return list(others[differs]), list(others[~differs])


def _one_table(found: "Statistics") -> list[str]:
    leaders, table = _leaders(found), found.block.index[0]
    score = found.block[leaders[0]].iloc[0]
    said = [f"On {table}, {_have(leaders)} the best {found.results.metric}, {score:.4f}."]
    if found.deciding_tests.empty:
        said.append("One split is too few to tell families apart: use more folds or repeats.")
    else:
        said.append(_pairwise(found, "the corrected resampled t-test"))
    return [*said, "One table is too few to tell which family is better on other tables."]


def _many_tables(found: "Statistics") -> list[str]:
    leaders, (tables, families) = _leaders(found), found.block.shape
    said = [
        f"On {found.results.metric} over {tables} tables, {_have(leaders)} the best mean rank, "
        f"{found.ranks[leaders[0]]:.2f} among {families} families."
    ]
    if found.friedman:
        p = found.friedman[1]
        outcome = "finds that the families differ" if p < ALPHA else "finds no clear difference"
        shown = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        said.append(f"The Friedman test {outcome} ({shown}).")
    if tables < (needed := tables_needed(families)):
        return [
            *said,
            f"There are too few tables to tell one family from another: with {families} families, "
            f"even one that won on every table would need {needed} tables to show it.",
        ]
    return [*said, _pairwise(found, "Wilcoxon's signed-rank test")]


def _pairwise(found: "Statistics", test: str) -> str:
    tests, best = found.deciding_tests, next(iter(found.ranks))
    start = f"By {test} with Holm's correction, at the {ALPHA:.0%} level,"
    differing = int((tests["p_holm"] < ALPHA).sum())
    if not differing:
        return (
            f"{start} no two families can be told apart, which does not show that they are equal."
        )
    apart, alike = rivals(tests, best)
    if not apart:
        return (
            f"{start} {best} cannot be told from any other; {count(differing, 'other pair')} can."
        )
    if not alike:
        return f"{start} {best} differs from every other family."
    return f"{start} {best} differs from {_names(apart)}, but cannot be told from {_names(alike)}."


def _leaders(found: "Statistics") -> list[str]:
    best = min(found.ranks.values())
    return [name for name, rank in found.ranks.items() if rank == best]


def _have(leaders: Sequence[str]) -> str:
    return f"{_names(leaders)} {'has' if len(leaders) == 1 else 'share'}"


def _names(names: Sequence[str], most: int = 6) -> str:
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
