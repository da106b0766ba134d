"""Where knots may go, and sums over the hinges at all of them in one sweep down each input.

Lowering a knot by d adds d to the hinge on every row that was above it, so each knot's sums follow
from those of the knot before (Friedman 1991, section 3.9).
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, log, log2
from typing import NamedTuple

import numpy as np
from numba import njit

RUN_CHANCE = 0.05
"""The accepted chance that a knot merely follows a run of errors of one sign (section 3.8)."""

MOST_KNOTS = 1000
"""The automatic span widens so that an input offers no more, which bounds the search's memory."""


class SortedInputs(NamedTuple):
    """Each input's rows from the highest value down, end to end.

    Rows at an input's lowest value are left out, since every hinge is 0 there. Flags and counts
    that are mostly 0 therefore cost little.
    """

    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    lowest: np.ndarray

    def column(self, at: int, rows: int) -> np.ndarray:
        """One input in the rows' own order."""
        held = slice(self.starts[at], self.starts[at + 1])
        column = np.full(rows, self.lowest[at])
        column[self.rows[held]] = self.values[held]
        return column


class Knots(NamedTuple):
    """Each input's knots from the highest down, end to end.

    An input's last knot is its lowest value, where the hinge is the linear term.
    """

    starts: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Spans:
    """The rows to leave between knots and at either end. None takes Friedman's formula."""

    between: int | None
    end: int | None

    def ranks(self, support: float, inputs: int, interaction: bool) -> np.ndarray:
        """Which of the rows where a parent is not 0 offer a knot, counted from the top."""
        end = self.end or int(3 - log2(RUN_CHANCE / inputs))  # Equation 45.
        if interaction:
            end *= 3  # As earth does: products are the most apt to fit a few rows at an edge.
        formula = -log2(-log(1 - RUN_CHANCE) / (inputs * support)) / 2.5  # Equation 43.
        between = self.between or max(int(formula), ceil(support / MOST_KNOTS))
        room = round(support) - 2 * end - 1
        return end + 1 + room % between // 2 + np.arange(0, room + 1, between)


def sort_inputs(inputs: Iterable[np.ndarray]) -> SortedInputs:
    rows, values, lowest = [], [], []
    for column in inputs:
        lowest.append(column.min())
        above = np.flatnonzero(column > lowest[-1])
        rows.append(above[np.argsort(-column[above])].astype(np.uint32))
        values.append(column[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)])
    return SortedInputs(starts, np.concatenate(rows), np.concatenate(values), np.array(lowest))


def place_knots(
    inputs: SortedInputs, counts: np.ndarray, ranks: np.ndarray, allowed: np.ndarray
) -> Knots:
    """The distinct values of each allowed input at `ranks`, where a row counts `counts` times."""
    knots = [np.empty(0)] * len(allowed)
    for at in np.flatnonzero(allowed):
        held = slice(inputs.starts[at], inputs.starts[at + 1])
        values, lowest = inputs.values[held], inputs.lowest[at]
        if values[0] == values[-1]:
            knots[at] = np.array([lowest])  # Any function of two values is linear.
            continue
        found = np.searchsorted(np.cumsum(counts[inputs.rows[held]]), ranks)
        knots[at] = np.unique(np.append(values[found[found < len(values)]], lowest))[::-1]
    return Knots(np.cumsum([0, *map(len, knots)]), np.concatenate(knots))


@njit(cache=True)
def hinge_products(inputs: SortedInputs, knots: Knots, vectors: np.ndarray) -> np.ndarray:
    """The inner product of the hinge max(0, x - knot) with each column of `vectors`, by knot."""
    width = vectors.shape[1]
    products = np.zeros((len(knots.values), width))
    above = np.zeros(width)
    for at in range(len(inputs.lowest)):
        entry, end = inputs.starts[at], inputs.starts[at + 1]
        for column in range(width):
            above[column] = 0.0
        for k in range(knots.starts[at], knots.starts[at + 1]):
            knot = knots.values[k]
            if k > knots.starts[at]:
                drop = knots.values[k - 1] - knot
                for column in range(width):
                    products[k, column] = products[k - 1, column] + drop * above[column]
            while entry < end and inputs.values[entry] > knot:
                row, height = inputs.rows[entry], inputs.values[entry] - knot
                for column in range(width):
                    products[k, column] += height * vectors[row, column]
                    above[column] += vectors[row, column]
                entry += 1
    return products


@njit(cache=True)
def hinge_moments(inputs: SortedInputs, knots: Knots, weights: np.ndarray) -> np.ndarray:
    """The weighted sums of each knot's hinge (first row) and of its square (second row)."""
    moments = np.zeros((2, len(knots.values)))
    for at in range(len(inputs.lowest)):
        entry, end = inputs.starts[at], inputs.starts[at + 1]
        above = total = squares = 0.0
        for k in range(knots.starts[at], knots.starts[at + 1]):
            knot = knots.values[k]
            drop = knots.values[k - 1] - knot if k > knots.starts[at] else 0.0
            squares += drop * (2 * total + drop * above)
            total += drop * above
            while entry < end and inputs.values[entry] > knot:
                weight, height = weights[inputs.rows[entry]], inputs.values[entry] - knot
                above += weight
                total += weight * height
                squares += weight * height * height
                entry += 1
            moments[0, k], moments[1, k] = total, squares
    return moments
