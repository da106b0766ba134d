"""A typed table, as one matrix for each kind of column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.contract.task import Feature, Kind

ORDER: tuple[Kind, ...] = ("number", "category", "flag", "term", "date", "text", "image")


@dataclass(frozen=True)
class Block:
    """Rows by columns: object for text, uint8 for an image, CSR for terms, otherwise float64."""

    values: Any
    columns: Sequence[Feature]


Blocks = dict[Kind, Block]
"""Holds only the kinds that the table has."""


def count_rows(blocks: Blocks) -> int:
    return int(next(iter(blocks.values())).values.shape[0])


def take(blocks: Blocks, rows: np.ndarray | slice) -> Blocks:
    return {kind: Block(block.values[rows], block.columns) for kind, block in blocks.items()}


def in_order(blocks: Blocks, kinds: Iterable[Kind] = ORDER) -> list[Block]:
    return [blocks[kind] for kind in ORDER if kind in blocks and kind in kinds]


def join(parts: Sequence[Block]) -> Block:
    """Put blocks side by side. The result is sparse if any of them is."""
    if len(parts) == 1:
        return parts[0]
    columns = tuple(column for part in parts for column in part.columns)
    if all(isinstance(part.values, np.ndarray) for part in parts):
        return Block(np.hstack([part.values for part in parts]), columns)
    from scipy import sparse

    stacked = sparse.hstack([sparse.csr_matrix(part.values) for part in parts], format="csr")
    return Block(stacked, columns)
