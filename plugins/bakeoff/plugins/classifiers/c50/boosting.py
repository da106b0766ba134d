"""C5.0's boosting, which differs from AdaBoost in its weights and its votes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bakeoff.plugins.classifiers.c50.induction import Recipe, induce
from bakeoff.plugins.classifiers.c50.rules import RuleSet
from bakeoff.plugins.classifiers.c50.simplifying import rules_from
from bakeoff.plugins.classifiers.quinlan.cases import Cases, Table, reweighted
from bakeoff.plugins.classifiers.quinlan.tree import Tree

Model = Tree | RuleSet


def probabilities(model: Model, X: np.ndarray) -> np.ndarray:
    """A rule set's votes, or a leaf's class shares with one more case spread as at the root."""
    if isinstance(model, RuleSet):
        return model.probabilities(X)
    shares, support = model.distribution(X)
    prior = model.counts[0] / model.counts[0].sum()
    return (shares * support[:, None] + prior) / (support[:, None] + 1)


def vote(models: list[Model], X: np.ndarray) -> np.ndarray:
    """Each class's share of the votes. A model votes for one class, with its confidence in it."""
    ballots = (_ballot(probabilities(model, X)) for model in models)
    votes = sum(ballots, start=np.zeros(1))
    return votes / votes.sum(axis=1, keepdims=True)


def boost(
    table: Table,
    cases: Cases,
    recipe: Recipe,
    trials: int,
    rules: bool,
    early_stopping: bool,
    stop: Callable[[], bool],
) -> list[Model]:
    """Up to `trials` models, each with more weight on the cases that the last one got wrong."""
    models: list[Model] = []
    X, labels, weights = np.ascontiguousarray(table.columns.T), table.labels, cases.weights
    votes = np.zeros((len(X), table.classes))
    while True:
        current = reweighted(cases, weights)
        tree, _ = induce(table, current, recipe)
        model = rules_from(tree, table, current, recipe) if rules else tree
        models.append(model)
        if len(models) == trials or stop():
            return models
        shares = model.probabilities(X) if isinstance(model, RuleSet) else model.distribution(X)[0]
        votes += _ballot(shares)
        wrong = shares.argmax(axis=1) != labels
        # A case that the remaining trials could no longer win is given up.
        behind = votes.max(axis=1) - votes[np.arange(len(X)), labels]
        weights = np.where(behind > trials - len(models), 0, weights)
        error = weights @ wrong
        empty = not len(model.labels) if isinstance(model, RuleSet) else tree.leaves == 1
        useless = error >= 0.49 * weights.sum() or (empty and len(models) > 1)
        if not weights.any() or (early_stopping and (error < 0.1 or useless)):
            kept = len(models) - (useless and error >= 0.1)
            return models[: kept if kept > 2 else 1]
        weights = _shifted(weights, cases.weights * (weights > 0), wrong)
        if recipe.leaf_ratio is None:
            recipe = replace(recipe, leaf_ratio=1.1 * tree.leaves / cases.weights.sum())


def _ballot(shares: np.ndarray) -> np.ndarray:
    return shares * (np.arange(shares.shape[1]) == shares.argmax(axis=1)[:, None])


def _shifted(weights: np.ndarray, original: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """Bring the weight of the wrong cases half way to half of the total.

    Each gains the same amount, not the same factor, so that a noisy case cannot take over.
    """
    right_weight, wrong_weight = weights @ ~wrong, weights @ wrong
    if not right_weight or not wrong_weight:
        return weights
    moved = (right_weight - wrong_weight) / 4
    raised = weights + moved * original / (original @ wrong)
    shifted = np.where(wrong, raised, weights * (1 - moved / right_weight))
    return np.maximum(shifted * original.sum() / weights.sum(), 1e-3 * original)
