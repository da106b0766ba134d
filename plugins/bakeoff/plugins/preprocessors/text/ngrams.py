"""Finds and counts the n-grams of many texts at once, as hashes, with no loop over n-grams.

Saved models hold these hashes, so the way in which they are computed must never change.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

LONGEST_TEXT = 20_000
"""Characters beyond this many are not read."""

CHARACTER_LENGTHS = (2, 3, 4)
INDEX_BITS = 24
"""A sort key is an n-gram's hash above its index, so one batch holds under 2**24 n-grams."""

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
POWERS = np.cumprod(np.full(64, MULTIPLIER))
SPACE, LETTER, SYMBOL = range(3)
UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


@dataclass(frozen=True)
class Ngrams:
    """Every occurrence of an n-gram in a batch of texts."""

    source: str
    hashes: np.ndarray
    rows: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    def spell(self, occurrences: np.ndarray) -> list[str]:
        spans = zip(self.starts[occurrences].tolist(), self.ends[occurrences].tolist(), strict=True)
        return [self.source[start:end] for start, end in spans]


@dataclass(frozen=True)
class Counts:
    """A matrix of texts by distinct n-grams, column by column."""

    hashes: np.ndarray
    """Of each n-gram, in ascending order."""
    examples: np.ndarray
    """An occurrence of each."""
    texts: np.ndarray
    """How many texts have each. It has that many consecutive entries in `rows` and `counts`."""
    rows: np.ndarray
    counts: np.ndarray


def tidy(texts: Iterable[str]) -> list[str]:
    """One form for each character, no case, and single spaces as the only white space."""
    folded = (unicodedata.normalize("NFKC", text[:LONGEST_TEXT]).casefold() for text in texts)
    return [" ".join(text.split())[:LONGEST_TEXT] for text in folded]


def words(texts: Sequence[str]) -> Ngrams:
    """Words and pairs of words. A symbol is a word, as is a character of an unspaced script."""
    source = "\n".join(texts) + "\n"
    codes = _code_points(source)
    kinds = _kinds(codes)
    continues = np.append(False, (kinds[1:] == LETTER) & (kinds[:-1] == LETTER))
    inside = kinds != SPACE
    starts = np.flatnonzero(inside & ~continues)
    ends = np.flatnonzero(inside[:-1] & ~continues[1:]) + 1
    lengths = ends - starts
    offsets = np.flatnonzero(inside) - np.repeat(starts, lengths)
    single = np.add.reduceat(codes[inside] * POWERS[offsets % 64], np.cumsum(lengths) - lengths)
    rows = np.cumsum(codes == ord("\n"), dtype=np.int32)[starts]
    first = np.flatnonzero(rows[1:] == rows[:-1])
    scrambled = (single[first] ^ (single[first] >> 29)) * MULTIPLIER
    return Ngrams(
        source,
        np.concatenate([single, (scrambled + single[first + 1]) * MULTIPLIER]),
        np.concatenate([rows, rows[first]]),
        np.concatenate([starts, starts[first]]),
        np.concatenate([ends, ends[first + 1]]),
    )


def characters(texts: Sequence[str]) -> Ngrams:
    """Runs of characters. Every digit reads as 0: these give a number's shape, words its value."""
    source = "".join(f" {text} \n" if text else "\n" for text in texts)
    source = source.translate(str.maketrans("123456789", "0" * 9))
    codes = _code_points(source)
    inside = codes != ord("\n")
    rows = np.cumsum(~inside, dtype=np.int32)
    hashes, whole, found = codes * MULTIPLIER, inside, []
    for length in range(2, max(CHARACTER_LENGTHS) + 1):
        hashes = (hashes[:-1] + codes[length - 1 :]) * MULTIPLIER
        whole = whole[:-1] & inside[length - 1 :]
        if length in CHARACTER_LENGTHS:
            starts = np.flatnonzero(whole).astype(np.int32)
            found.append((hashes[whole], rows[starts], starts, starts + length))
    return Ngrams(source, *map(np.concatenate, zip(*found, strict=True)))


def count(ngrams: Ngrams) -> Counts:
    """One sort brings each n-gram's occurrences together, in the order of their texts."""
    mask = np.uint64(2**INDEX_BITS - 1)
    keys = ngrams.hashes & ~mask
    keys |= np.arange(len(keys), dtype=np.uint64)
    keys.sort()
    occurrences = (keys & mask).view(np.int64)
    rows = ngrams.rows[occurrences]
    keys >>= INDEX_BITS
    new_ngram = _changes(keys)
    entries = np.flatnonzero(new_ngram | _changes(rows))
    columns = np.flatnonzero(new_ngram[entries])
    return Counts(
        hashes=keys[entries[columns]],
        examples=occurrences[entries[columns]],
        texts=np.diff(columns, append=len(entries)),
        rows=rows[entries],
        counts=np.diff(entries, append=len(keys)),
    )


def _changes(values: np.ndarray) -> np.ndarray:
    changed = np.ones(len(values), bool)
    changed[1:] = values[1:] != values[:-1]
    return changed


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _kinds(codes: np.ndarray) -> np.ndarray:
    seen = np.bincount(codes)
    table = np.zeros(len(seen), np.uint8)
    table[seen > 0] = [_kind(chr(code)) for code in np.flatnonzero(seen)]
    return table[codes]


def _kind(character: str) -> int:
    category = unicodedata.category(character)[0]
    if category == "S" or unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS):
        return SYMBOL
    return LETTER if category in "LMN" else SPACE
