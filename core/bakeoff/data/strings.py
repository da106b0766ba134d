"""Quick looks at Arrow arrays of large strings."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SPREAD = np.uint64(0xD6E8FEB86659FD93)


def text_buffers(texts: Any) -> tuple[np.ndarray, np.ndarray]:
    """Where each of an array's large strings starts, and the bytes of them all."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return starts, np.frombuffer(data or b"", np.uint8)


def flags(array: Any) -> np.ndarray:
    return (array.fill_null(False) if array.null_count else array).to_numpy(zero_copy_only=False)


def matches(texts: Any, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(texts, pattern))


def surely_differ(texts: Any) -> bool:
    """Whether no two have the same length and the same eight bytes at each end. Sorting those as
    numbers is several times as fast as hashing the strings."""
    keys = np.concatenate([_ends(chunk) for chunk in getattr(texts, "chunks", [texts])])
    keys.sort()
    return not texts.null_count and not (keys[1:] == keys[:-1]).any()


def _ends(texts: Any) -> np.ndarray:
    offsets, data = text_buffers(texts)
    padded = np.concatenate([data[offsets[0] : offsets[-1]], np.zeros(8, np.uint8)])
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
    starts, lengths = offsets[:-1] - offsets[0], np.diff(offsets)
    first, last = words[starts], words[starts + np.maximum(lengths - 8, 0)]
    # The shift drops the bytes that follow a short text.
    beyond = (8 * np.maximum(8 - lengths, 0)).astype(np.uint64)
    return (first << beyond) * _SPREAD + (last << beyond) + lengths.astype(np.uint64)


def sample(texts: Any, size: int = 200) -> list[str]:
    """Evenly spaced, so that the same table always gives the same sample."""
    if len(texts) > size:
        texts = texts.take(np.linspace(0, len(texts) - 1, size).astype(np.int64))
    return texts.to_pylist()


def without_empty(texts: Any) -> Any:
    """The same texts with a null for each empty one. The bytes are not copied."""
    offsets, data = text_buffers(texts)
    filled = offsets[1:] != offsets[:-1]
    if filled.all():
        return texts
    if texts.null_count:
        filled &= flags(texts.is_valid())
    buffers = (np.packbits(filled, bitorder="little"), offsets, data)
    return pa.Array.from_buffers(texts.type, len(texts), list(map(pa.py_buffer, buffers)))
