"""An evolved decision tree as a scikit-learn classifier."""

from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import Interval

from bakeoff.plugins.classifiers._inputs import NUMBER, as_counts, find_inputs
from bakeoff.plugins.classifiers._tabular import Levels, Names, Positions, TabularClassifier
from bakeoff.plugins.classifiers.genetic_programming.evolution import Plan, evolve
from bakeoff.plugins.classifiers.genetic_programming.fitness import LEAF
from bakeoff.plugins.classifiers.genetic_programming.questions import (
    ask,
    deal_rows,
    offered_columns,
)


class EvolvedTreeClassifier(TabularClassifier):
    """A binary decision tree, evolved as a whole by genetic programming. It takes sparse matrices.

    Parameters
    ----------
    population : the trees in a generation.
    generations : how many are bred after the first, random one.
    tournament : how many trees compete to be a parent.
    crossover : the share of offspring made by subtree crossover; the rest are mutants.
    parsimony : scales what the fitness charges for each test. Higher gives smaller trees.
    max_leaves : the largest tree that may be bred.
    max_thresholds : the most thresholds on offer for a number, at its quantiles.
    random_state : the seed.
    categorical, feature_names, levels : see `TabularClassifier`.

    Attributes
    ----------
    is_test_ : for each node in prefix order, whether it is a test and not a leaf. A test is
        followed by the subtree of the rows that pass it, and then by that of the others.
    inputs_, thresholds_ : for each test in that order, the input that must be above the threshold.
    counts_ : leaves by classes, the weight of the training rows.
    fitness_ : the best fitness of each generation, in nats a row; lower is better.
    """

    _parameter_constraints = {
        "population": [Interval(Integral, 2, None, closed="left")],
        "generations": [Interval(Integral, 0, None, closed="left")],
        "tournament": [Interval(Integral, 1, None, closed="left")],
        "crossover": [Interval(Real, 0, 1, closed="both")],
        "parsimony": [Interval(Real, 0, None, closed="left")],
        "max_leaves": [Interval(Integral, 2, None, closed="left")],
        "max_thresholds": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        population: int = 200,
        generations: int = 500,
        tournament: int = 7,
        crossover: float = 0.5,
        parsimony: float = 1.0,
        max_leaves: int = 64,
        max_thresholds: int = 127,
        random_state: Any = None,
        categorical: Positions = None,
        feature_names: Names = None,
        levels: Levels = None,
    ) -> None:
        self.population = population
        self.generations = generations
        self.tournament = tournament
        self.crossover = crossover
        self.parsimony = parsimony
        self.max_leaves = max_leaves
        self.max_thresholds = max_thresholds
        self.random_state = random_state
        self.categorical = categorical
        self.feature_names = feature_names
        self.levels = levels

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, stop: Callable[[], bool] = bool
    ) -> Self:
        """Evolve the tree. Once `stop()` is true, the best so far is kept."""
        self._validate_params()
        X, labels, weights = self._training_rows(X, y, sample_weight)
        weights = as_counts(weights)
        columns = offered_columns(X, labels, weights)
        inputs = find_inputs(X, weights, self._level_counts() > 0, columns)
        self.is_test_, self.inputs_ = np.array([False]), inputs
        self.thresholds_, self.fitness_ = np.empty(0), np.empty(0)
        if len(inputs):
            words = deal_rows(labels, weights)
            questions = ask(inputs.values(X), weights, words, self.max_thresholds)
            rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
            genes, self.fitness_ = evolve(questions, words, self._plan(), rng, stop)
            self.is_test_ = genes != LEAF
            self.inputs_ = inputs.take(questions.input[genes[self.is_test_]])
            self.thresholds_ = questions.threshold[genes[self.is_test_]]
        classes = len(self.classes_)
        self.counts_ = np.array(
            [np.bincount(labels[rows], weights[rows], classes) for rows in self._leaf_rows(X)]
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The classes' shares in each row's leaf, as if it held one more row, of average class."""
        X = self._rows(X)
        smoothed = self.counts_ + self.counts_.sum(axis=0) / self.counts_.sum()
        probabilities = np.empty((X.shape[0], len(self.classes_)))
        for rows, counts in zip(self._leaf_rows(X), smoothed, strict=True):
            probabilities[rows] = counts / counts.sum()
        return probabilities

    def get_n_leaves(self) -> int:
        return len(self.counts_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _plan(self) -> Plan:
        return Plan(
            population=self.population,
            generations=self.generations,
            tournament=self.tournament,
            crossover=self.crossover,
            parsimony=self.parsimony,
            max_leaves=self.max_leaves,
        )

    def _leaf_rows(self, X: Any) -> Iterator[np.ndarray]:
        """The positions of the rows that reach each leaf."""
        tests = zip(self.inputs_.values(X), self.thresholds_, strict=True)
        waiting = [np.arange(X.shape[0])]
        for is_test in self.is_test_:
            rows = waiting.pop()
            if is_test:
                values, threshold = next(tests)
                passes = values[rows] > threshold
                waiting += [rows[~passes], rows[passes]]
            else:
                yield rows

    def _describe(self, class_names: list[str]) -> str:
        prior = self.counts_.sum(axis=0) / self.counts_.sum()
        tests, leaves = iter(range(len(self.thresholds_))), iter(self.counts_)
        lines, waiting = [], [(-1, "all rows")]
        for is_test in self.is_test_:
            depth, condition = waiting.pop()
            line = "|   " * depth + condition
            if is_test:
                passed, failed = self._conditions(next(tests))
                waiting += [(depth + 1, failed), (depth + 1, passed)]
            else:
                counts = next(leaves)
                best = (counts + prior).argmax()
                line += f": {class_names[best]} ({counts[best]:.6g} of {counts.sum():.6g})"
            if depth >= 0 or not is_test:
                lines.append(line)
        return "\n".join(lines)

    def _conditions(self, test: int) -> tuple[str, str]:
        """What holds for the rows that pass a test, and for the others."""
        name = self.inputs_.name(test, self._column_name, self._level_name)
        if self.inputs_.level[test] != NUMBER:
            return name, self.inputs_.name(test, self._column_name, self._level_name, holds=False)
        threshold = self.thresholds_[test]
        return f"{name} > {threshold:.6g}", f"{name} <= {threshold:.6g}"
