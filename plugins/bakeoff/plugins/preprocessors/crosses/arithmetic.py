"""Sums, differences, products and ratios of two numbers, which a tree is slow to build."""

from collections.abc import Sequence
from itertools import combinations
from typing import Self

import numpy as np

from bakeoff import Feature
from bakeoff.data.limits import LARGEST
from bakeoff.plugins.preprocessors._transformer import Transformer
from bakeoff.plugins.preprocessors.encoding.target import indicators

MOST_COLUMNS = 12
SAMPLE = 6000
BINS = 12
OPERATIONS = {"-": np.subtract, "+": np.add, "*": np.multiply, "/": np.divide}


class Arithmetic(Transformer):
    """Keeps those whose quantiles best explain what the columns leave unexplained apart."""

    def __init__(self, most: int = 12, seed: int = 0) -> None:
        self.most = most
        self.seed = seed

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        sample = np.random.default_rng(self.seed).permutation(len(X))[:SAMPLE]
        X, residuals = X[sample], indicators(y[sample], 4)
        residuals -= residuals.mean(axis=1, keepdims=True)
        bins = [_bins(column) for column in X.T]
        columns = _pick(bins, residuals.copy(), MOST_COLUMNS)
        for column in 2 * columns:
            residuals -= _means(bins[column], residuals)[:, bins[column]]
        pairs = [(a, sign, b) for a, b in combinations(columns, 2) for sign in OPERATIONS]
        chosen = _pick([_bins(_computed(X, *pair)) for pair in pairs], residuals, self.most)
        self.pairs_ = [pairs[index] for index in chosen]
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([_computed(X, *pair) for pair in self.pairs_])

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        return [Feature(f"{columns[a].name} {s} {columns[b].name}") for a, s, b in self.pairs_]


def _computed(X: np.ndarray, first: int, sign: str, second: int) -> np.ndarray:
    """Finite, and blank only where one of the two is."""
    a, b = X[:, first], X[:, second]
    with np.errstate(all="ignore"):
        values = OPERATIONS[sign](a, b)
    if sign == "/":
        values[(a == 0) & (b == 0)] = 0
    return values.clip(-LARGEST, LARGEST)


def _bins(column: np.ndarray) -> np.ndarray:
    ordered = np.sort(column[:500])
    edges = ordered[np.arange(1, BINS) * len(ordered) // BINS]
    return (column > edges[:, None]).sum(axis=0, dtype=np.uint8).astype(np.intp)


def _means(bins: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    return np.array([np.bincount(bins, each) for each in residuals]) / (np.bincount(bins) + 10)


def _gain(bins: np.ndarray, residuals: np.ndarray) -> float:
    return float((_means(bins, residuals) ** 2).sum(axis=0) @ np.bincount(bins))


def _pick(bins: list[np.ndarray], residuals: np.ndarray, most: int) -> list[int]:
    """Greedily. A gain seldom grows as others are picked, so only the leaders are scored anew."""
    gains = np.array([_gain(each, residuals) for each in bins])
    chosen: list[int] = []
    for _ in range(min(most, len(bins))):
        best, fresh = int(gains.argmax()), set()
        while best not in fresh:
            gains[best] = _gain(bins[best], residuals)
            fresh.add(best)
            best = int(gains.argmax())
        residuals -= 0.5 * _means(bins[best], residuals)[:, bins[best]]
        gains[best] = -1
        chosen.append(best)
    return chosen
