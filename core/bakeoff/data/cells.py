"""One column's cells, in the form that every format shares: numbers, instants or text."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bakeoff.data.strings import flags, surely_differ, text_buffers
from bakeoff.errors import InputError

BLANKS = ("", "?", "nan", "NaN", "#N/A")
"""Blank in a column of any kind."""

ABSENT = frozenset(
    ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "<na>", "missing", "\\n"]
    + [".", "-", "--", "–", "—"]
)
"""Blank, in either case, among numbers or dates. In other columns they are values."""

FEW_ROWS = 10_000

_BLANKS = pa.array(BLANKS, pa.large_string())
_ABSENT = pa.array(sorted(ABSENT), pa.large_string())

Remark = Literal["odd", "bound", "infinite", "contrary", "unseen"]


@dataclass(frozen=True)
class Reading:
    """A column's values, and the cells that deserve a word: how many, and one of them."""

    values: np.ndarray
    remarks: dict[Remark, tuple[int, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Distinct:
    """A column's different texts, trimmed. Work on these costs less than work on every row."""

    texts: Any
    codes: np.ndarray
    """Each row's index into `texts`, or -1 for a blank."""

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    @cached_property
    def absent(self) -> np.ndarray:
        return flags(pc.is_in(pc.ascii_lower(self.texts), value_set=_ABSENT))

    def spread(self, values: np.ndarray, blank: Any = np.nan) -> np.ndarray:
        """Give each row the value of its text."""
        return np.append(values, np.array([blank], values.dtype)).take(self.codes)

    def reading(self, values: np.ndarray, marked: dict[Remark, np.ndarray]) -> Reading:
        remarks = {
            remark: (int(self.counts[mask].sum()), self.texts[int(mask.argmax())].as_py())
            for remark, mask in marked.items()
            if mask.any()
        }
        return Reading(self.spread(values), remarks)


@dataclass(frozen=True)
class Cells:
    array: Any
    """An Arrow array, chunked or not, of integers, floats, timestamps or large strings."""
    declared: bool = False
    """Whether the source calls it a category."""
    order: tuple[str, ...] = ()
    """The order of the levels, where the source gives them one."""

    def __len__(self) -> int:
        return len(self.array)

    @cached_property
    def holds(self) -> Literal["numbers", "instants", "text"]:
        if _is_text(self.array):
            return "text"
        return "instants" if pa.types.is_timestamp(self.array.type) else "numbers"

    @cached_property
    def distinct(self) -> Distinct:
        texts, codes = _encoded(self.array)
        tidy = pc.utf8_trim_whitespace(texts) if _may_be_padded(texts) else texts
        blank = pc.is_in(tidy, value_set=_BLANKS) if _may_be_blank(tidy) else None
        if (blank is not None and blank.true_count) or tidy is not texts:
            merged = (tidy if blank is None else pc.if_else(blank, None, tidy)).dictionary_encode()
            codes, tidy = np.append(_codes(merged), np.int32(-1))[codes], merged.dictionary
        return Distinct(tidy, codes)

    @cached_property
    def chunks(self) -> list[Any]:
        return self.array.chunks if isinstance(self.array, pa.ChunkedArray) else [self.array]

    @cached_property
    def head(self) -> list[str]:
        """The first few texts, as a cheap hint of what the rest hold."""
        return [cell.strip() for cell in self.array[:16].to_pylist() if cell]

    def texts(self) -> Any:
        return _as_text(self.array)

    def contains(self, character: bytes) -> bool:
        """Whether any text has this character, found without visiting each cell."""
        spans = map(text_buffers, self.chunks)
        return any((data[at[0] : at[-1]] == ord(character)).any() for at, data in spans)

    def starts_with(self, character: str) -> np.ndarray:
        return flags(pc.starts_with(pc.ascii_ltrim_whitespace(self.array), character))


def cells_of(column: pd.Series) -> Cells:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        levels = cells_of(pd.Series(dtype.categories)).array
        codes = column.array.codes
        order = (
            tuple(text.strip() for text in _as_text(levels).to_pylist()) if dtype.ordered else ()
        )
        return Cells(levels.take(pa.array(codes, mask=codes < 0)), True, order)
    if dtype.kind == "c":
        raise InputError(f"Complex data not supported: column {column.name!r} holds some.")
    if isinstance(dtype, pd.PeriodDtype):
        return cells_of(column.dt.to_timestamp())
    if isinstance(dtype, pd.SparseDtype):
        return cells_of(column.sparse.to_dense())
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        values = column.to_numpy(np.float64 if dtype.kind == "f" else dtype.newbyteorder("="))
        return Cells(pa.array(values, from_pandas=True))
    try:
        own = getattr(column.array, "__arrow_array__", None)
        array = own() if own else _from_objects(column)
        if isinstance(array, pa.ChunkedArray) and (len(array) < 50_000 or not _is_text(array)):
            array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        return Cells(_plain(array), pa.types.is_dictionary(array.type))
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError):
        return Cells(pa.array([spell(cell) for cell in column], pa.large_string()))


def folded(text: str) -> str:
    """Without differences of case, spacing, Unicode form or a full stop after the last word."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def loose(text: str) -> str:
    """A key that the spellings of one value share: 1, 1.0, 01 and True; yes and YES."""
    text = folded(text)
    if whole := re.fullmatch(r"\+?(-?)0*([0-9]+)(?:[.,]0*)?", text):
        return whole[1] + whole[2]
    if re.fullmatch(r"[-+]?[0-9]*[.,]?[0-9]+(e[-+]?[0-9]+)?", text):
        number = float(text.replace(",", "."))
        return str(int(number)) if number.is_integer() else repr(number)
    return {"true": "1", "false": "0"}.get(text, text)


def _is_text(array: Any) -> bool:
    return pa.types.is_large_string(array.type)


def _encoded(array: Any) -> tuple[Any, np.ndarray]:
    """The different values as text, in order of appearance, and each row's place among them."""
    is_long_text = len(array) > FEW_ROWS and _is_text(array)
    if is_long_text and surely_differ(array[:FEW_ROWS]) and surely_differ(array):
        joined = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        return joined, np.arange(len(array), dtype=np.int32)
    encoded = array.dictionary_encode()
    parts = encoded.chunks if isinstance(encoded, pa.ChunkedArray) else [encoded]
    return _as_text(parts[-1].dictionary), np.concatenate([_codes(part) for part in parts])


def _codes(encoded: Any) -> np.ndarray:
    indices = encoded.indices
    return (indices.fill_null(-1) if indices.null_count else indices).to_numpy()


def _may_be_padded(texts: Any) -> bool:
    """Whether a text starts or ends with anything but a printed ASCII character."""
    offsets, data = text_buffers(texts)
    if not len(data):
        return False
    ends = data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")
    return any(((end <= 32) | (end >= 127)).any() for end in ends)


def _may_be_blank(texts: Any) -> bool:
    return bool((np.diff(text_buffers(texts)[0]) <= max(map(len, BLANKS))).any())


def _from_objects(column: pd.Series) -> Any:
    # Left to itself, Arrow would turn a mixed column's True into 1.0 and its instants into days.
    if column.dtype == object and pd.api.types.infer_dtype(column) in ("mixed", "date"):
        raise TypeError("cells of several types")
    return pa.array(column, from_pandas=True)


def _plain(array: Any) -> Any:
    kind, types = array.type, pa.types
    if types.is_large_string(kind) or types.is_integer(kind) or types.is_timestamp(kind):
        return array
    if types.is_dictionary(kind):
        return _plain(array.dictionary_decode())
    if types.is_boolean(kind):
        return pc.if_else(array, "True", "False").cast(pa.large_string())
    if types.is_floating(kind):
        return array.cast(pa.float64())
    if types.is_date(kind):
        return array.cast(pa.timestamp("s"))
    if types.is_duration(kind):
        return pa.array(array.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    if types.is_decimal(kind):
        text = array.cast(pa.large_string())
        return text.cast(pa.float64()) if kind.scale else text
    return array.cast(pa.large_string())


def _as_text(array: Any) -> Any:
    text = array.cast(pa.large_string())
    if pa.types.is_timestamp(array.type):
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    return text


def spell(cell: Any) -> str | None:
    """A cell of a column that mixes types, as a text file would hold it."""
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return None
    if isinstance(cell, float | np.floating):
        text = repr(float(cell)).removesuffix(".0")
        # A fourth decimal keeps 1.234 from being read as a thousand.
        return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return str(cell).encode(errors="replace").decode()
