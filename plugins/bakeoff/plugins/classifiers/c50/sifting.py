"""Choosing among candidate rules by minimum description length."""

from dataclasses import dataclass
from math import lgamma, log, log2

import numpy as np
from scipy.sparse import csc_array

from bakeoff.plugins.classifiers.c50.rules import confidence

THEORY_WEIGHT = 0.23
"""The bits of the rules are discounted, since many rule sets say the same thing."""

BATCH = 4096
"""Cases are polled this many at a time, since each brings every rule that it meets."""


@dataclass(frozen=True)
class Rule:
    """A candidate."""

    nodes: list[int]
    label: int
    cases: np.ndarray
    """The positions of the training cases that meet it."""
    covered: float
    correct: float
    bits: float

    @property
    def confidence(self) -> float:
        return confidence(self.covered, self.correct)


def log2_factorial(n: int) -> float:
    return lgamma(n + 1) / log(2)


def sift(
    rules: list[Rule],
    labels: np.ndarray,
    weights: np.ndarray,
    classes: int,
    error_rate: float,
    min_cases: float,
) -> list[Rule]:
    """Start from rules that cover each class; then add or drop one rule at a time, for as long as
    that shortens the message made of the rules and the list of their errors."""
    if not rules:
        return []
    poll = _Poll(rules, labels, weights, classes, _covering(rules, labels, weights, min_cases))
    bits, rate = np.array([rule.bits for rule in rules]), min(error_rate, 0.45)
    per_error = log2((1 - rate) / rate) + log2(classes - 1)
    while True:
        count, total, chosen = int(poll.chosen.sum()), bits @ poll.chosen, poll.chosen
        # The order of the rules carries no information.
        now = max(total - log2_factorial(count), 0)
        fewer = total - bits - log2_factorial(max(count - 1, 0))
        more = total + bits - log2_factorial(count + 1)
        theory = np.where(chosen, fewer, more).clip(min=0)
        change = THEORY_WEIGHT * (theory - now) + per_error * poll.error_change
        # A rule that makes no difference is dropped, and not added.
        change += np.where(chosen, -0.005, 0.005)
        if change.min() >= -1e-6:
            return [rule for rule, kept in zip(rules, chosen, strict=True) if kept]
        poll.toggle(int(change.round(6).argmin()))


def _covering(
    rules: list[Rule], labels: np.ndarray, weights: np.ndarray, min_cases: float
) -> np.ndarray:
    """For each class, its rules from the most confident down, if they add enough new cases."""
    chosen = np.zeros(len(rules), dtype=bool)
    ranking = sorted(range(len(rules)), key=lambda at: -rules[at].confidence)
    for label in {rule.label for rule in rules}:
        worth = np.where(labels == label, weights, -weights)
        # The cases of the class that are not yet covered, less the others that are.
        to_gain = weights @ (labels == label)
        for at in ranking:
            rule = rules[at]
            if rule.label == label and to_gain > 0 and worth[rule.cases].sum() > min_cases + 1e-4:
                chosen[at] = True
                to_gain -= np.abs(worth[rule.cases]).sum()
                worth[rule.cases] = 0
    return chosen


class _Poll:
    """The chosen rules' votes on each case, and the errors that toggling each rule would add.

    Votes are whole thousandths, so that taking one back is exact. No vote at all is an error.
    """

    def __init__(
        self,
        rules: list[Rule],
        labels: np.ndarray,
        weights: np.ndarray,
        classes: int,
        chosen: np.ndarray,
    ) -> None:
        self.rules, self.labels, self.weights, self.chosen = rules, labels, weights, chosen
        self.rule_labels = np.array([rule.label for rule in rules])
        self.strengths = np.array([round(1000 * rule.confidence) for rule in rules])
        cases = np.concatenate([rule.cases for rule in rules])
        starts = np.cumsum([0, *(len(rule.cases) for rule in rules)])
        meets = (np.ones(len(cases), dtype=bool), cases, starts)
        self.meets = csc_array(meets, shape=(len(labels), len(rules))).tocsr()
        self.votes = np.zeros((len(labels), classes), dtype=np.int64)
        for at in np.flatnonzero(chosen):
            self.votes[rules[at].cases, rules[at].label] += self.strengths[at]
        self.error_change = self._error_change(np.arange(len(labels)))

    def toggle(self, at: int) -> None:
        rule = self.rules[at]
        self.error_change -= self._error_change(rule.cases)
        self.votes[rule.cases, rule.label] += self.strengths[at] * (-1 if self.chosen[at] else 1)
        self.chosen[at] = not self.chosen[at]
        self.error_change += self._error_change(rule.cases)

    def _error_change(self, cases: np.ndarray) -> np.ndarray:
        """The part of `error_change` that comes from these cases."""
        if len(cases) > BATCH:
            batches = np.array_split(cases, len(cases) // BATCH + 1)
            return np.sum([self._error_change(batch) for batch in batches], axis=0)
        votes, truth, each = self.votes[cases], self.labels[cases], np.arange(len(cases))
        own = votes[each, truth]
        rivals = votes.copy()
        rivals[each, truth] = 0
        strongest = rivals.argmax(axis=1)
        first = rivals[each, strongest]
        rivals[each, strongest] = 0
        second = rivals.max(axis=1)

        pairs = self.meets[cases].tocoo()
        case, rule = pairs.row, pairs.col
        label = self.rule_labels[rule]
        toggled = votes[case, label] + np.where(self.chosen, -self.strengths, self.strengths)[rule]
        best_other = np.where(label == strongest[case], second[case], first[case])
        right = np.where(
            label == truth[case], toggled > first[case], own[case] > np.maximum(toggled, best_other)
        )
        lost = (own > first)[case].astype(np.int8) - right
        return np.bincount(rule, self.weights[cases][case] * lost, minlength=len(self.rules))
