"""The tests that a tree may ask, each with its answers for the training rows as a set of bits."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

MOST_TERMS = 1000
"""How many of a sparse matrix's rarely filled columns are on offer."""

COMMON = 0.1
"""A column of a sparse matrix that is filled in this share of the rows is always on offer."""

MOST_WEIGHTS = 64
"""Beyond this many distinct weights, the fitness rounds each to within 9%."""


@dataclass(frozen=True)
class Words:
    """The rows dealt into 64-bit words, such that those of a word share a class and a weight.

    A weighted count of classes is then a count of bits.
    """

    bit: np.ndarray
    """The place of each row."""
    weight: np.ndarray
    """The weight of each word's rows."""
    class_starts: np.ndarray
    """Where the words of each class start, and where the last ends."""

    def pack(self, values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """For each threshold, the set of rows whose value is above it."""
        placed = np.full(64 * len(self.weight), -np.inf)
        placed[self.bit] = values
        return np.array([np.packbits(placed > each).view(np.uint64) for each in thresholds])


@dataclass(frozen=True)
class Questions:
    """Tests of the form input > threshold, sorted by input and then by threshold."""

    input: np.ndarray
    threshold: np.ndarray
    answers: np.ndarray
    """Tests by words: the rows that pass."""


def deal_rows(labels: np.ndarray, weights: np.ndarray) -> Words:
    if len(np.unique(weights)) > MOST_WEIGHTS:
        weights = np.exp2(np.round(4 * np.log2(weights)) / 4)
    order = np.lexsort((weights, labels))
    labels, weights = labels[order], weights[order]
    firsts = np.flatnonzero(np.r_[True, (np.diff(labels) != 0) | (np.diff(weights) != 0)])
    sizes = np.diff(firsts, append=len(order))
    words = -(-sizes // 64)
    bit = np.empty_like(order)
    bit[order] = np.arange(len(order)) + np.repeat(64 * (words.cumsum() - words) - firsts, sizes)
    classes = np.repeat(labels[firsts], words)
    class_starts = np.append(np.unique(classes, return_index=True)[1], len(classes))
    return Words(bit, np.repeat(weights[firsts], words), class_starts)


def ask(inputs: Iterable[np.ndarray], weights: np.ndarray, words: Words, most: int) -> Questions:
    """Up to `most` tests on each input."""
    thresholds, answers = [], []
    for values in inputs:
        thresholds.append(_thresholds(values, weights, most))
        answers.append(words.pack(values, thresholds[-1]))
    owners = np.repeat(np.arange(len(thresholds)), [len(each) for each in thresholds])
    return Questions(owners, np.concatenate(thresholds), np.concatenate(answers))


def offered_columns(X: Any, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """All columns of a dense matrix. Of a sparse one, the common ones and the most telling terms.

    A term is ranked by the chi-squared statistic of its presence against the class.
    """
    if not sparse.issparse(X) or X.shape[1] <= MOST_TERMS:
        return np.arange(X.shape[1])
    classes = np.unique(labels, return_inverse=True)[1]
    members = sparse.csr_array((weights, (classes, np.arange(len(labels)))))
    observed = (members @ (X != 0).astype(np.float64)).toarray()
    filled = observed.sum(axis=0)
    expected = np.outer(members.sum(axis=1) / weights.sum(), filled)
    scores = (np.square(observed - expected) / expected.clip(1e-12)).sum(axis=0)
    common = filled >= COMMON * weights.sum()
    telling = np.argsort(np.where(common, np.inf, -scores), kind="stable")[:MOST_TERMS]
    return np.union1d(np.flatnonzero(common), telling)


def _thresholds(values: np.ndarray, weights: np.ndarray, most: int) -> np.ndarray:
    """Midpoints between neighbouring values: all of them, or those at evenly spaced quantiles."""
    distinct, which = np.unique(values, return_inverse=True)
    gaps = np.arange(len(distinct) - 1)
    if len(gaps) > most:
        below = np.bincount(which, weights).cumsum()
        quantiles = below[-1] * np.arange(1, most + 1) / (most + 1)
        gaps = np.unique(np.searchsorted(below, quantiles).clip(max=gaps[-1]))
    low, high = distinct[gaps], distinct[gaps + 1]
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)
