"""The forward pass: add the pair of hinges that most lowers the squared error, again and again."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np

from bakeoff.plugins.classifiers.mars.knots import (
    SortedInputs,
    Spans,
    hinge_moments,
    hinge_products,
    place_knots,
)
from bakeoff.plugins.classifiers.mars.least_squares import DEPENDENT, LeastSquares, first_best, gcv
from bakeoff.plugins.classifiers.mars.terms import ABOVE, BELOW, LINEAR, Factor, Term, evaluate

SWEEP_WIDTH = 16
"""How many vectors of the basis one sweep takes, to bound its memory."""

HOPELESS = 11
"""As in earth, the pass ends when GCV is this many times the intercept's (GRSq under -10)."""


@dataclass(frozen=True)
class Limits:
    """The estimator's parameters that steer the pass, with their defaults worked out."""

    degree: int
    max_terms: int
    threshold: float
    penalty: float
    spans: Spans
    fast_k: int | None


@dataclass(frozen=True)
class Training:
    """The rows to fit."""

    inputs: SortedInputs
    sources: np.ndarray
    """The column that each input comes from. A product takes a column once."""
    width: int
    """How many predictors the spans guard against."""
    weights: np.ndarray

    def weighted(self, term: Term) -> np.ndarray:
        """A term's values, scaled so that plain least squares on them is weighted."""
        rows = len(self.weights)
        values = {factor.input: self.inputs.column(factor.input, rows) for factor in term}
        return evaluate(term, values, rows) * np.sqrt(self.weights)


class Parent:
    """A term, and the search for the best hinges to multiply it by.

    With the parent in the basis, a mirrored pair of hinges spans the same as one hinge and the
    linear term. So a knot's worth needs only the parts of those two that lie outside the basis.
    Their squares and product are kept for every knot, and each new basis vector is taken off once.
    """

    def __init__(self, term: Term, training: Training, spans: Spans) -> None:
        self.term, self._training = term, training
        values = training.weighted(term)
        counts = np.where(values != 0, training.weights, 0.0)
        ranks = spans.ranks(counts.sum(), training.width, interaction=bool(term))
        used = training.sources[[factor.input for factor in term]]
        allowed = ~np.isin(training.sources, used)
        self._knots = place_knots(training.inputs, counts, ranks, allowed)
        starts, knots = self._knots
        self._input = np.repeat(np.arange(len(allowed)), np.diff(starts))
        self._linear = starts[self._input + 1] - 1
        sums, self._squares = hinge_moments(training.inputs, self._knots, values**2)
        self._cross = self._squares + (knots - knots[self._linear]) * sums
        self._negligible = DEPENDENT * self._squares
        self._seen = 0

    def best(self, fit: LeastSquares) -> tuple[float, list[Term]]:
        """The greatest fall in the residual sum of squares on offer, and the terms that give it."""
        if not len(self._input):
            return 0.0, []
        gains = self._gains(self._sweep(fit))
        k = first_best(gains)
        sides = [LINEAR] if k == self._linear[k] else [ABOVE, BELOW]
        at, knot = int(self._input[k]), float(self._knots.values[k])
        return float(gains[k]), [(*self.term, Factor(at, side, knot)) for side in sides]

    def _sweep(self, fit: LeastSquares) -> np.ndarray:
        """Take off the new basis vectors; give each hinge's products with the residuals."""
        values = self._training.weighted(self.term)
        while True:
            new = fit.orthonormal[self._seen : self._seen + SWEEP_WIDTH]
            self._seen += len(new)
            last = self._seen == fit.size
            vectors = (np.vstack([new, fit.residuals]) if last else new) * values
            products = hinge_products(self._training.inputs, self._knots, vectors.T.copy())
            inside = products[:, : len(new)]
            self._squares -= np.einsum("kv,kv->k", inside, inside)
            self._cross -= np.einsum("kv,kv->k", inside, inside[self._linear])
            if last:
                return products[:, len(new) :]

    def _gains(self, products: np.ndarray) -> np.ndarray:
        """By knot, what the linear term explains, plus what the hinge explains beyond it."""
        linear = self._linear
        line = np.where(self._squares > self._negligible, self._squares, inf)[linear]
        slope = self._cross / line
        bend = self._squares - slope * self._cross
        bend[bend <= self._negligible] = inf
        beyond = products - slope[:, None] * products[linear]
        along = np.einsum("kr,kr->k", products, products)[linear]
        return along / line + np.einsum("kr,kr->k", beyond, beyond) / bend


class ParentQueue:
    """Fast MARS (Friedman 1993): search the parents that did best lately or waited longest."""

    def __init__(self, training: Training, limits: Limits) -> None:
        self._training, self._limits = training, limits
        self._parents: list[Parent] = []
        self._gains: list[float] = []
        self._searched: list[int] = []
        self._step = 0

    def offer(self, term: Term) -> None:
        if len(term) < self._limits.degree:
            self._parents.append(Parent(term, self._training, self._limits.spans))
            self._gains.append(inf)
            self._searched.append(self._step)

    def best(self, fit: LeastSquares) -> tuple[float, list[Term]]:
        self._step += 1
        ranks = np.argsort(np.argsort(self._gains, kind="stable"))
        priorities = ranks + self._step - np.array(self._searched)
        offers = []
        for at in np.sort(np.argsort(-priorities, kind="stable")[: self._limits.fast_k]):
            offers.append(self._parents[at].best(fit))
            self._gains[at], self._searched[at] = offers[-1][0], self._step
        return offers[first_best(np.array([gain for gain, _ in offers]))]


def forward_pass(
    training: Training, responses: np.ndarray, limits: Limits, stop: Callable[[], bool]
) -> tuple[list[Term], LeastSquares]:
    """The terms in the order of their entry, from the intercept on, and the fit on them."""
    rows, terms = training.weights.sum(), list[Term]([()])
    capacity = min(limits.max_terms, len(training.weights) + 1)
    fit = LeastSquares(responses * np.sqrt(training.weights), capacity)
    fit.add(training.weighted(()))
    queue = ParentQueue(training, limits)
    queue.offer(())
    worthwhile = max(limits.threshold, DEPENDENT) * fit.rss
    hopeless = HOPELESS * gcv(fit.rss, 1, rows, limits.penalty)
    # As in earth, a step counts as two terms even where the basis spans one of them already.
    for _ in range((limits.max_terms - 1) // 2):
        gain, pair = queue.best(fit)
        if gain <= worthwhile:
            break
        for term in pair:
            if fit.add(training.weighted(term)):
                terms.append(term)
                queue.offer(term)
        if gcv(fit.rss, fit.size, rows, limits.penalty) > hopeless or stop():
            break
    return terms, fit
