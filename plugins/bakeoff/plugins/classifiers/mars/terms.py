"""Basis functions: products of hinges."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

ABOVE, BELOW, LINEAR = 1, -1, 0


class Factor(NamedTuple):
    """max(0, x - knot) if `side` is ABOVE, max(0, knot - x) if BELOW, and x - knot if LINEAR."""

    input: int
    side: int
    knot: float

    def of(self, x: np.ndarray) -> np.ndarray:
        if self.side == LINEAR:
            return x - self.knot
        return np.maximum(self.side * (x - self.knot), 0.0)

    def describe(self, name: str) -> str:
        if self.side == BELOW:
            return f"h({self.knot:.6g} - {name})"
        shifted = f"{name} {'+' if self.knot < 0 else '-'} {abs(self.knot):.6g}"
        if self.side == ABOVE:
            return f"h({shifted})"
        return f"({shifted})" if self.knot else name


Term = tuple[Factor, ...]
"""A product. The empty one is the intercept."""

_RECORD = np.dtype([("term", "i8"), ("input", "i8"), ("side", "i8"), ("knot", "f8")])


def evaluate(term: Term, values: Mapping[int, np.ndarray], rows: int) -> np.ndarray:
    """The term on every row, given the values of its inputs."""
    product = np.ones(rows)
    for factor in term:
        product *= factor.of(values[factor.input])
    return product


def pack(terms: Sequence[Term]) -> np.ndarray:
    """Terms other than the intercept as one record array, with a row for each factor."""
    return np.array([(at, *factor) for at, term in enumerate(terms) for factor in term], _RECORD)


def unpack(factors: np.ndarray) -> list[Term]:
    terms: dict[int, Term] = {}
    for at, *fields in factors.tolist():
        terms[at] = (*terms.get(at, ()), Factor(*fields))
    return list(terms.values())
