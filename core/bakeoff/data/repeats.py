"""Keeps the copies of a row together, unless the table's few values repeat by nature.

A copy in training hands the model the answer for its twin. But where a few discrete columns allow
few different rows, new rows will repeat old ones too, and a score that forbade that would be low.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bakeoff.data.blocks import Blocks, count_rows, in_order
from bakeoff.data.cells import folded
from bakeoff.data.hashing import column_hashes, row_hashes
from bakeoff.data.wording import count

FEWEST_DIFFERENT = 20
"""Fewer different rows cannot be dealt into folds."""
MOST_DISCRETE_COLUMNS = 64
"""With more, no row repeats by chance."""


def count_different(hashes: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(hashes)))) + bool(len(hashes))


def first_of_each(hashes: np.ndarray) -> np.ndarray:
    if count_different(hashes) == len(hashes):
        return np.arange(len(hashes))
    return np.flatnonzero(~pd.Index(hashes).duplicated())


def copies(
    blocks: Blocks, hashes: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray | None, list[str]]:
    """Codes that the copies of a row share, or None; and a note on what was done.

    `hashes` are the rows' own. Copies may differ in the case and spacing of a text and, if they
    agree on the label, in their dates: a record that is exported twice gets two time stamps.
    """
    if "text" in blocks:
        blocks = with_plain_text(blocks)
        hashes = row_hashes(blocks)
    undated: Blocks = {kind: block for kind, block in blocks.items() if kind != "date"}
    if 0 < len(undated) < len(blocks):
        others = row_hashes(undated)
        if count_different(others) < count_different(hashes):
            codes, notes = _equal_rows(undated, others, y)
            if codes is not None and _kappa(codes, y) >= 0.5:
                return codes, [f"Dates aside, {note}" for note in notes]
    return _equal_rows(blocks, hashes, y)


def with_plain_text(blocks: Blocks) -> Blocks:
    """Without the differences that a text's features do not see either."""
    if "text" not in blocks:
        return blocks
    plain = np.frompyfunc(folded, 1, 1)
    return {**blocks, "text": replace(blocks["text"], values=plain(blocks["text"].values))}


def _equal_rows(
    blocks: Blocks, hashes: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray | None, list[str]]:
    rows, different = len(hashes), count_different(hashes)
    if different == rows:
        return None, []
    codes = pd.factorize(hashes)[0]
    start = f"{count(rows - different, 'row')} of {rows:,} repeat an earlier row."
    start = start.replace("repeat", "repeats") if rows - different == 1 else start
    if different < FEWEST_DIFFERENT or _natural(blocks, codes, different, y):
        return None, [
            f"{start} Columns with so few values repeat by nature, as they will in new rows, so "
            "these rows are split like any others."
        ]
    common = _commonplace(codes, y)
    if not common.any():
        return codes, [f"{start} The copies of a row stay on one side of every split."]
    codes = pd.factorize(np.where(common, different + np.arange(rows), codes))[0]
    return codes if codes.max() + 1 < rows else None, [
        f"{start} The copies of a row stay on one side of every split, except for "
        f"{count(int(common.sum()), 'row')} with values so common that they will recur."
    ]


def merge(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    """Groups in which rows are together if they are in either grouping."""
    if first is None or second is None:
        return second if first is None else first
    leader = np.empty(second.max() + 1, first.dtype)
    leader[second] = first
    linked = leader[second] != first
    if not linked.any():
        return first
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges = (first[linked], leader[second][linked])
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(first.max() + 1,) * 2)
    return connected_components(graph, directed=False)[1].astype(np.int64)[first]


def _natural(blocks: Blocks, codes: np.ndarray, different: int, y: np.ndarray) -> bool:
    """Whether columns shuffled apart repeat about as much, or do repeat while copies disagree."""
    parts = in_order(blocks, ("number", "category", "date"))
    if len(parts) < len(blocks) or sum(len(p.columns) for p in parts) > MOST_DISCRETE_COLUMNS:
        return False
    rows = count_rows(blocks)
    generator = np.random.default_rng(0)
    order = generator.permutation(rows)
    columns = (column for part in parts for column in part.values[order].T)
    shuffled = (np.roll(column, generator.integers(rows)) for column in columns)
    by_chance = count_different(column_hashes(shuffled, rows))
    if rows - by_chance >= 0.5 * (rows - different) and different >= 0.8 * by_chance:
        return True
    return rows - by_chance >= 0.1 * (rows - different) and _kappa(codes, y) < 0.5


def _kappa(codes: np.ndarray, y: np.ndarray) -> float:
    """How far copies agree on the label, from 0 for chance to 1."""
    leader = np.empty(codes.max() + 1, np.int64)
    leader[codes] = np.arange(len(codes))
    copied = leader[codes] != np.arange(len(codes))
    chance = 1 - ((np.bincount(y[copied]) / copied.sum()) ** 2).sum()
    return 1 - (y[leader[codes]] != y)[copied].mean() / chance if chance else 1.0


def _commonplace(codes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Rows such as the one of all zeros. An oversampled rare class is not among them."""
    sizes = np.bincount(codes)
    if sizes.max() <= 20:
        return np.zeros(len(codes), bool)
    usual = np.bincount(codes, y == np.bincount(y).argmax()) > sizes / 2
    large = (sizes > 0.1 * len(y)) | (
        usual & (sizes > 0.01 * len(y)) & (sizes > 5 * np.median(sizes))
    )
    return (large & (sizes > 20))[codes]
