"""Rules from a tree: the path to each node, less the conditions that do not pay their way."""

from collections.abc import Iterator
from math import log, log2

import numpy as np
from scipy.special import entr

from bakeoff.plugins.classifiers.c50.induction import Recipe
from bakeoff.plugins.classifiers.c50.rules import RuleSet, confidence, leads_to
from bakeoff.plugins.classifiers.c50.sifting import THEORY_WEIGHT, Rule, log2_factorial, sift
from bakeoff.plugins.classifiers.quinlan.cases import Cases, Table
from bakeoff.plugins.classifiers.quinlan.tree import Tree


def rules_from(tree: Tree, table: Table, cases: Cases, recipe: Recipe) -> RuleSet:
    labels, weights, totals = table.labels[cases.rows], cases.weights, tree.counts[0]
    bits = _condition_bits(tree, table, cases, int(recipe.usable.sum()))
    candidates: dict[tuple[int, bytes], Rule] = {}
    for path, failed in _paths(tree, table.columns[:, cases.rows]):
        label = int(tree.counts[path[-1]].argmax())
        rule = _simplified(path, failed, bits[path], label, weights, weights * (labels == label))
        if rule and rule.confidence >= 0.95 * totals[label] / totals.sum():
            twin = candidates.setdefault((label, rule.cases.tobytes()), rule)
            if rule.bits < twin.bits:
                candidates[label, rule.cases.tobytes()] = rule
    errors = tree.errors()[tree.nodes["branches"] == 0].sum()
    error_rate = (errors + table.classes - 1) / (totals.sum() + table.classes)
    rules = sift(
        [*candidates.values()], labels, weights, table.classes, error_rate, recipe.min_cases
    )
    rules.sort(key=lambda rule: (rule.label, -rule.confidence))
    unclaimed = weights.copy()
    for rule in rules:
        unclaimed[rule.cases] = 0
    left = np.bincount(labels, unclaimed, minlength=table.classes)
    default = confidence(left.sum(), left) + totals / totals.sum()
    return RuleSet(
        tree,
        conditions=np.array([node for rule in rules for node in rule.nodes], dtype=np.int64),
        offsets=np.cumsum([0, *(len(rule.nodes) for rule in rules)]),
        labels=np.array([rule.label for rule in rules], dtype=np.int64),
        covered=np.array([rule.covered for rule in rules]),
        correct=np.array([rule.correct for rule in rules]),
        default=default / default.sum(),
    )


def _paths(tree: Tree, columns: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """The path to each node that has a whole case, and which cases fail each of its conditions."""
    sizes, waiting = tree.counts.sum(axis=1), [[child] for child in tree.children(0)]
    failed = np.empty((1, columns.shape[1]), dtype=bool)
    while waiting:
        path = waiting.pop()
        node, parent = path[-1], path[-2] if len(path) > 1 else 0
        if sizes[node] >= 1:
            if len(path) > len(failed):
                failed = np.concatenate([failed, failed])
            failed[len(path) - 1] = ~leads_to(tree, parent, node, columns[tree.test(parent)[0]])
            yield path, failed[: len(path)]
            waiting += [[*path, child] for child in tree.children(node)]


def _simplified(
    path: list[int],
    failed: np.ndarray,
    bits: np.ndarray,
    label: int,
    weights: np.ndarray,
    hits: np.ndarray,
) -> Rule | None:
    """Drop the least useful condition while that costs no accuracy, or while the rule takes more
    bits than it tells. `hits` holds the weights of the cases of its class, and 0 for the others."""
    kept, failures = list(range(len(path))), failed.sum(axis=0, dtype=np.int32)
    total, of_class = weights.sum(), hits.sum()
    while True:
        met, nearly = np.flatnonzero(failures == 0), np.flatnonzero(failures == 1)
        covered, correct = weights[met].sum(), hits[met].sum()
        told = _information(of_class, total) - _information(correct, covered)
        told -= _information(of_class - correct, total - covered)
        cost = bits[kept].sum() - log2_factorial(len(kept))
        worthwhile = THEORY_WEIGHT * cost <= told
        admitted = failed.take(nearly, axis=1)[kept]
        without = confidence(
            covered + admitted @ weights[nearly], correct + admitted @ hits[nearly]
        )
        if len(kept) == 1 or (worthwhile and without.max() < confidence(covered, correct) - 1e-12):
            break
        failures -= failed[kept.pop(len(kept) - 1 - int(without[::-1].argmax()))]
    if covered < 0.99 or not worthwhile:
        return None
    nodes = [path[step] for step in kept]
    return Rule(nodes, label, met.astype(np.int32), covered, correct, cost + log2(len(kept)))


def _information(part: float, whole: float) -> float:
    """The bits that say which of `whole` cases are among the `part`."""
    return sum(-n * log2(n / whole) for n in (part, whole - part) if min(n, whole) > 0)


def _condition_bits(tree: Tree, table: Table, cases: Cases, usable: int) -> np.ndarray:
    """The bits that state the condition leading to each node: its column, and then its values."""
    bits = np.zeros(len(tree.nodes))
    for column in tree.columns():
        values = cases.values[column]
        _, tally = np.unique(values[~np.isnan(values)], return_counts=True)
        distinct = len(tally)
        if table.levels[column]:
            one_value = entr(tally / len(values)).sum() / log(2)
        else:
            one_value = 1 + log2(distinct - 1) / 2 if distinct > 2 else 0.0
        tests = (tree.nodes["column"] == column) & (tree.nodes["branches"] > 0)
        for node in np.flatnonzero(tests).tolist():
            children = tree.children(node)
            group_sizes = np.bincount(tree.test(node)[2][:, 1], minlength=len(children))
            for child, size in zip(children, group_sizes.tolist(), strict=True):
                ways = (
                    log2_factorial(distinct)
                    - log2_factorial(size)
                    - log2_factorial(distinct - size)
                )
                bits[child] = log2(usable) + (ways if size > 1 else one_value)
    return bits
