"""Choosing columns before the model is built."""

from dataclasses import replace

import numpy as np

from bakeoff.plugins.classifiers.c50.induction import Recipe, induce
from bakeoff.plugins.classifiers.quinlan.cases import Cases, Table, reweighted
from bakeoff.plugins.classifiers.quinlan.tree import Tree


def winnow(table: Table, cases: Cases, recipe: Recipe) -> np.ndarray:
    """Which columns to keep, going by a trial tree on half of each class.

    A column goes if the tree never tested it, or errs less on the other half with it blanked. The
    second kind come back if a tree that is grown without them errs more.
    """
    held_out = np.zeros(len(cases.rows), dtype=bool)
    for label in range(table.classes):
        held_out[np.flatnonzero(table.labels == label)[1::2]] = True
    if not held_out.any():
        return recipe.usable
    half = reweighted(cases, cases.weights * ~held_out)
    X = np.ascontiguousarray(table.columns.T[held_out])

    def errors(tree: Tree, blanked: int | None = None) -> float:
        rows = X if blanked is None else np.where(np.arange(X.shape[1]) == blanked, np.nan, X)
        wrong = tree.distribution(rows)[0].argmax(axis=1) != table.labels[held_out]
        return cases.weights[held_out] @ wrong

    min_cases = max(recipe.min_cases / 2, 2.0)
    trial = replace(recipe, min_cases=min_cases, gain_floor=False, global_pruning=False)
    tree, tested = induce(table, half, trial)
    base = errors(tree)
    harmful = np.zeros_like(recipe.usable)
    harmful[[column for column in tree.columns() if errors(tree, column) < base]] = True
    if harmful.any():
        without, _ = induce(table, half, replace(trial, usable=recipe.usable & ~harmful))
        harmful &= errors(without) <= base
    return np.isin(np.arange(len(harmful)), tested) & ~harmful
