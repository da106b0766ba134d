"""The generational loop: tournaments choose parents, and their offspring replace them."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log

import numpy as np

from bakeoff.plugins.classifiers.genetic_programming.fitness import LEAF, score_and_trim
from bakeoff.plugins.classifiers.genetic_programming.questions import Questions, Words
from bakeoff.plugins.classifiers.genetic_programming.variation import Breeder, count_tests

SMALLEST_GAIN = 1e-3
"""The nats a row that a test costs at least, so that trees stay small on a large table too."""


@dataclass(frozen=True)
class Plan:
    """The estimator's parameters that steer the evolution."""

    population: int
    generations: int
    tournament: int
    crossover: float
    parsimony: float
    max_leaves: int


def evolve(
    questions: Questions,
    words: Words,
    plan: Plan,
    rng: np.random.Generator,
    stop: Callable[[], bool],
) -> tuple[np.ndarray, np.ndarray]:
    """The genes of the fittest tree, and the best fitness of each generation.

    Fitness is a description length, in nats a row, so lower is better: the entropy of the classes
    within the leaves, plus what it takes to name each test among those on offer.
    """
    everyone = words.pack(np.ones(len(words.bit)), np.zeros(1))[0]
    rows = float(words.weight @ np.bitwise_count(everyone))
    charge = plan.parsimony * max(log(1 + len(questions.input)), SMALLEST_GAIN * rows)

    def entropy(trees: np.ndarray) -> np.ndarray:
        return score_and_trim(trees, questions.answers, everyone, words.weight, words.class_starts)

    def fitness_of(trees: np.ndarray) -> np.ndarray:
        # Rounding keeps the order of a sum from deciding between equal trees.
        return ((entropy(trees) + charge * count_tests(trees)) / rows).round(10)

    breeder = Breeder(questions.input, _chances(questions.input, entropy), rng)
    trees = breeder.first_generation(plan.population, 2 * plan.max_leaves - 1)
    fitness = fitness_of(trees)
    history = [fitness.min()]
    while len(history) <= plan.generations and not stop():
        elite = trees[[fitness.argmin()]]
        trees = np.vstack([_offspring(trees, fitness, plan, breeder, rng), elite])
        fitness = fitness_of(trees)
        history.append(fitness.min())
    best = fitness.argmin()
    return trees[best, : 2 * count_tests(trees)[best] + 1], np.array(history)


def _offspring(
    trees: np.ndarray, fitness: np.ndarray, plan: Plan, breeder: Breeder, rng: np.random.Generator
) -> np.ndarray:
    """A new generation, less one place for the best of the old."""

    def winners(count: int) -> np.ndarray:
        entrants = rng.integers(len(trees), size=(count, plan.tournament))
        return trees[entrants[np.arange(count), fitness[entrants].argmin(axis=1)]]

    crossed = rng.binomial(len(trees) - 1, plan.crossover)
    children = breeder.cross(winners(crossed), winners(crossed))
    return np.vstack([children, breeder.mutate(winners(len(trees) - 1 - crossed))])


def _chances(inputs: np.ndarray, entropy: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """How often to draw each test.

    Half of the draws treat all inputs alike, which finds those that matter only together. Half
    follow a test's information gain on its own, which finds the few telling words of a vocabulary.
    """
    stumps = np.full((len(inputs) + 1, 3), LEAF, dtype=np.int32)
    stumps[1:, 0] = np.arange(len(inputs))
    entropies = entropy(stumps)
    even = 1 / np.bincount(inputs)[inputs]
    telling = even * (entropies[0] - entropies[1:]).clip(1e-9 * entropies[0] + 1e-12)
    return even / even.sum() + telling / telling.sum()
