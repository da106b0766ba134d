"""Keeps the columns that are related to the label, whatever the shape of the relation."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import ndtr, xlogy

from bakeoff import Feature
from bakeoff.data.dealing import sample_each_class
from bakeoff.plugins.preprocessors._transformer import Transformer

QUANTILES = np.arange(1, 8) / 8
BINS = len(QUANTILES) + 3
"""The mean is one more edge, which splits a column that is nearly constant. Blanks come last."""

FALSE_DISCOVERIES = 0.2
SAMPLED_CELLS = 20_000_000
CHUNK_CELLS = 500_000


class Screen(Transformer):
    """Tests each column alone, and keeps those that pass Benjamini and Hochberg's (1995) rule.

    It keeps no more than `most`. Since a column may matter only together with others, it keeps at
    least one for every ten rows, from 20 to 200.
    """

    def __init__(self, most: int = 1000, seed: int = 0) -> None:
        self.most = most
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        width, classes = X.shape[1], y.max() + 1
        per_class = max(SAMPLED_CELLS // width, 2000) // classes + 1
        rows = np.arange(len(y))
        if len(y) > per_class * classes:
            rows = sample_each_class(y, per_class, np.random.default_rng(self.seed))
        step = CHUNK_CELLS // max(len(rows), classes * BINS) + 1
        chunks = (X[rows, start : start + step].T for start in range(0, width, step))
        evidence = np.concatenate([_evidence(_tables(chunk, y[rows])) for chunk in chunks])
        order = np.argsort(-evidence, kind="stable")
        # The best of three tests has up to three times the chance of a fluke.
        chance = 3 * ndtr(-evidence[order])
        passed = np.flatnonzero(chance <= FALSE_DISCOVERIES * np.arange(1, width + 1) / width)
        count = max(passed.max(initial=0) + 1, np.clip(len(y) // 10, 20, 200))
        self.kept_ = np.sort(order[: min(count, self.most)])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X.take(self.kept_, axis=1)

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        return [columns[index] for index in self.kept_]


def _tables(columns: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Counts of rows by column, class and bin. `columns` has one column in each of its rows."""
    columns = np.ascontiguousarray(columns)
    blank = np.isnan(columns)
    known = np.maximum(len(y) - blank.sum(axis=1, keepdims=True), 1)
    edges = np.take_along_axis(np.sort(columns), (QUANTILES * (known - 1)).astype(int), axis=1)
    means = np.where(blank, 0, columns / known).sum(axis=1, keepdims=True)
    bins = blank * np.uint8(BINS - 1)
    for edge in np.hstack([edges, means]).T:
        bins += columns > edge[:, None]
    shape = len(columns), y.max() + 1, BINS
    cells = (np.arange(shape[0])[:, None] * shape[1] + y) * BINS + bins
    return np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape).astype(float)


def _evidence(tables: np.ndarray) -> np.ndarray:
    """For each column, the largest normal score of three tests of the classes' distributions.

    Ranks find a shift, distances from the middle rank a difference in spread, and the G-test, with
    less power, any other difference.
    """
    by_bin, by_class = tables.sum(axis=1), tables.sum(axis=2)
    total = by_bin.sum(axis=1, keepdims=True)
    freedom = max(int(np.count_nonzero(by_class[0])) - 1, 1)
    expected = by_class[:, :, None] * by_bin[:, None, :] / total[:, :, None]
    g = 2 * xlogy(tables, tables / np.maximum(expected, 1e-12)).sum(axis=(1, 2))
    used_bins = np.count_nonzero(by_bin, axis=1)
    # Williams's (1976) correction, without which small bins and classes inflate G.
    smallness = [total[:, 0] * (1 / np.where(n, n, np.inf)).sum(1) - 1 for n in (by_bin, by_class)]
    cells = np.maximum(freedom * (used_bins - 1), 1)
    g /= 1 + smallness[0] * smallness[1] / (6 * total[:, 0] * cells)
    scores = [_normal_score(g, cells)]

    known = by_bin[:, :-1]
    ranks = np.zeros_like(by_bin)
    ranks[:, :-1] = np.cumsum(known, axis=1) - (known + known.sum(axis=1, keepdims=True)) / 2
    for values in (ranks, ranks**2):
        centred = values - (values * by_bin).sum(axis=1, keepdims=True) / total
        variance = (centred**2 * by_bin).sum(axis=1) / total[:, 0]
        between = (np.einsum("ckb,cb->ck", tables, centred) ** 2 / np.maximum(by_class, 1)).sum(1)
        scores.append(_normal_score(between / np.maximum(variance, 1e-12), freedom))
    return np.where(used_bins > 1, np.max(scores, axis=0), -np.inf)


def _normal_score(chi_square: np.ndarray, freedom: np.ndarray | int) -> np.ndarray:
    """Wilson and Hilferty's (1931) transform, which unlike a p-value never underflows."""
    variance = 2 / (9 * freedom)
    return (np.cbrt(chi_square / freedom) - 1 + variance) / np.sqrt(variance)
