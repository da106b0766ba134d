"""Hashes of rows and tables. They use no library's hash, so that they never change."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np

from bakeoff.data import threads
from bakeoff.data.blocks import Blocks, count_rows, in_order
from bakeoff.data.rows import Rows

_ODD = np.uint64(0x9E3779B97F4A7C15)
_CELLS_AT_ONCE = 2**17


def row_hashes(blocks: Blocks) -> np.ndarray:
    """A uint64 for each row. Rows with the same values have the same one."""
    hashes = np.zeros(count_rows(blocks), np.uint64)
    for block in in_order(blocks):
        hashes = hashes * _ODD + matrix_hashes(block.values)
    return hashes


def matrix_hashes(values: np.ndarray) -> np.ndarray:
    if values.dtype == np.uint8:
        return _digests(row.tobytes() for row in values)
    if values.dtype == object:
        texts = ("\0".join(row).encode(errors="replace") for row in values.tolist())
        return _digests(texts)
    salts = _mix(np.arange(1, values.shape[1] + 1, dtype=np.uint64) * _ODD)
    hashes = np.empty(len(values), np.uint64)

    def fill(rows: slice) -> None:
        bits = _bits(values[rows])
        bits += salts
        hashes[rows] = np.einsum("ij->i", _mix(bits))

    pieces = threads.slices(len(values), max(1, _CELLS_AT_ONCE // values.shape[1]))
    threads.each(fill, pieces, len(values) >= threads.LONG_TABLE)
    return hashes


def column_hashes(columns: Iterable[np.ndarray], rows: int) -> np.ndarray:
    """As `matrix_hashes`, for columns that are not side by side in memory."""
    hashes = np.zeros(rows, np.uint64)
    for column in columns:
        hashes += _bits(column)
        hashes = _mix(hashes)
    return hashes


def fingerprint(blocks: Blocks, hashes: np.ndarray, classes: np.ndarray, rows: Rows) -> str:
    """Tells prepared tables apart by their names, values, labels, weights, groups and times."""
    features = [(f.name, f.kind, f.levels) for block in in_order(blocks) for f in block.columns]
    digest = hashlib.sha256(json.dumps([features, [str(label) for label in classes]]).encode())
    digest.update(hashes.astype("<u8").data)
    for values in (rows.y, rows.weight, rows.groups, rows.times):
        digest.update(b"-" if values is None else values.astype("<f8").data)
    return digest.hexdigest()[:16]


def _bits(values: np.ndarray) -> np.ndarray:
    """Equal values get equal bits: adding 0 turns -0 into 0, and every NaN becomes infinity."""
    return np.fmin(values + 0.0, np.inf).view(np.uint64)


def _mix(bits: np.ndarray) -> np.ndarray:
    """Spreads every bit over the word, in place."""
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= _ODD
    return bits


def _digests(items: Iterable[bytes]) -> np.ndarray:
    digests = b"".join(hashlib.blake2b(item, digest_size=8).digest() for item in items)
    return np.frombuffer(digests, "<u8").astype(np.uint64)
