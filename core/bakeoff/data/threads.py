"""Spreads work on long tables over the cores. Arrow and NumPy release the interpreter's lock."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import pyarrow as pa

LONG_TABLE = 100_000
MOST_THREADS = 16

T = TypeVar("T")


def count() -> int:
    """It follows OMP_NUM_THREADS, and so is 1 in a worker."""
    return min(pa.cpu_count(), MOST_THREADS)


def each(function: Callable[[Any], T], items: Iterable[Any], side_by_side: bool) -> list[T]:
    if not side_by_side or count() == 1:
        return list(map(function, items))
    with ThreadPoolExecutor(count()) as pool:
        return list(pool.map(function, items))


def slices(rows: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, rows, size)]
