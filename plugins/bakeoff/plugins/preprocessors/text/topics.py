"""Sparse terms as about a hundred dense numbers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy import sparse

from bakeoff import Feature
from bakeoff.data.dealing import sample_each_class
from bakeoff.plugins.preprocessors._transformer import Transformer

SAMPLED_ROWS = 10_000
PROJECTED_TERMS = 3_000
"""The saved projection has a row for each term that it uses, so it uses only the most telling."""

TWIN_SIMILARITY = 0.7
"""Terms that are more alike than this, as are the pieces of one word, are not both kept."""


class Topics(Transformer):
    """A truncated SVD, and beside it the few `terms` that say most about the label.

    The SVD leans towards terms that differ between the classes, since what varies most in a text
    is seldom what its label depends on.
    """

    def __init__(self, components: int = 64, terms: int = 32, seed: int = 0) -> None:
        self.components = components
        self.terms = terms
        self.seed = seed

    def fit(self, X: sparse.csr_matrix, y: np.ndarray) -> Self:
        rng = np.random.default_rng(self.seed)
        if X.shape[1] <= self.components + self.terms:
            self.kept_, self.projected_ = np.arange(X.shape[1]), np.arange(0)
            self.projection_ = np.zeros((0, 0), np.float16)
            return self
        relevance = _relevance(X, y)
        if len(y) > SAMPLED_ROWS:
            X = X[sample_each_class(y, SAMPLED_ROWS // (y.max() + 1) + 1, rng)]
        ranked = np.argsort(-relevance, kind="stable")
        self.kept_ = _without_twins(X, ranked[: 8 * self.terms])[: self.terms]
        self.projected_ = np.sort(ranked[:PROJECTED_TERMS])
        emphasis = (relevance[self.projected_] / max(relevance.max(), 1e-12)) ** 0.25
        leaning = (X[:, self.projected_] @ sparse.diags(emphasis)).astype(np.float32)
        directions = _main_directions(leaning, self.components, rng)
        self.projection_ = (directions * emphasis[:, None]).astype(np.float16)
        return self

    def transform(self, X: sparse.csr_matrix) -> np.ndarray:
        topics = X[:, self.projected_] @ self.projection_.astype(np.float32)
        return np.hstack([topics, X[:, self.kept_].toarray()])

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        leading = [self.projected_[np.abs(topic).argmax()] for topic in self.projection_.T]
        names = [f"topic {n} ({columns[term].name})" for n, term in enumerate(leading, 1)]
        return [Feature(name) for name in names + [columns[term].name for term in self.kept_]]


def _relevance(X: sparse.csr_matrix, y: np.ndarray) -> np.ndarray:
    """Each term's G statistic: how unevenly its weight is spread over the classes."""
    membership = sparse.csr_matrix((np.ones(len(y), X.dtype), (y, np.arange(len(y)))))
    observed = (membership @ X).tocoo()
    totals = np.bincount(observed.col, observed.data, X.shape[1])
    expected = totals[observed.col] * (np.bincount(y) / len(y))[observed.row]
    each = observed.data * np.log(observed.data / expected)
    return np.maximum(np.bincount(observed.col, each, X.shape[1]), 0)


def _without_twins(X: sparse.csr_matrix, ranked: np.ndarray) -> np.ndarray:
    columns = X[:, ranked].toarray()
    columns /= np.maximum(np.linalg.norm(columns, axis=0), 1e-12)
    alike = columns.T @ columns > TWIN_SIMILARITY
    kept: list[int] = []
    for index in range(len(ranked)):
        if not alike[index, kept].any():
            kept.append(index)
    return ranked[kept]


def _main_directions(X: sparse.csr_matrix, count: int, rng: np.random.Generator) -> np.ndarray:
    """Right singular vectors by a randomised SVD (Halko, Martinsson and Tropp, 2011)."""
    basis = rng.standard_normal((X.shape[1], count + 8), dtype=np.float32)
    for _ in range(2):
        basis = np.linalg.qr(X.T @ (X @ basis))[0]
    reduced = (X @ basis).astype(np.float64)
    strengths, rotation = np.linalg.eigh(reduced.T @ reduced)
    # Directions beyond the rank of the rows hold only rounding noise, which scaling would enlarge.
    real = np.flatnonzero(strengths > 1e-8 * strengths[-1])
    return basis @ rotation[:, real[::-1][:count]]
