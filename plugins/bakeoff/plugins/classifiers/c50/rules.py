"""A rule set: its votes and its text."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.plugins.classifiers.quinlan.text import Names, conditions, counted, coverage
from bakeoff.plugins.classifiers.quinlan.tree import Tree


@dataclass
class RuleSet:
    """Unordered rules. Each that a row meets votes for its class, with its confidence."""

    tree: Tree
    """The tree that the rules came from."""
    conditions: np.ndarray
    """The rules' conditions, end to end. Each is a node of `tree`, for the branch into it."""
    offsets: np.ndarray
    """Where each rule's conditions start, and where the last one's end."""
    labels: np.ndarray
    covered: np.ndarray
    correct: np.ndarray
    default: np.ndarray
    """The class probabilities of a row that meets no rule."""

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """The shares of the votes, drawn towards even odds as far as the voters are in doubt."""
        classes, parents = len(self.default), self.tree.parents()
        votes, voters = np.zeros((len(X), classes)), np.zeros((len(X), 1))
        for rule, weight in enumerate(confidence(self.covered, self.correct)):
            rows = np.arange(len(X))
            for node in self._conditions(rule):
                values = X[rows, self.tree.test(parents[node])[0]]
                rows = rows[leads_to(self.tree, parents[node], node, values)]
            votes[rows, self.labels[rule]] += weight
            voters[rows] += 1
        total = votes.sum(axis=1, keepdims=True).clip(min=1e-12)
        sure = ((total / voters.clip(min=1) * classes - 1) / max(classes - 1, 1)).clip(0.01, 1)
        return np.where(voters > 0, sure * votes / total + (1 - sure) / classes, self.default)

    def text(self, names: Names) -> str:
        lines, parents = [], self.tree.parents()
        prior = self.tree.counts[0] / self.tree.counts[0].sum()
        for rule, weight in enumerate(confidence(self.covered, self.correct)):
            label, cases = self.labels[rule], self.covered[rule]
            tally = coverage(cases, cases - self.correct[rule])
            lines.append(f"Rule {rule + 1}: {tally}, lift {weight / prior[label]:.1f}")
            for node in self._conditions(rule):
                branch = self.tree.children(parents[node]).index(node)
                lines.append(f"    {conditions(self.tree, parents[node], names)[branch]}")
            lines += [f"    -> {names.classes[label]} [{weight:.3f}]", ""]
        lines += [f"Default class: {names.classes[self.default.argmax()]}", ""]
        return "\n".join([*lines, counted(len(self.labels), "rule", "rules")])

    def _conditions(self, rule: int) -> list[int]:
        return self.conditions[self.offsets[rule] : self.offsets[rule + 1]].tolist()


def confidence(covered: Any, correct: Any) -> Any:
    """Laplace's estimate of a rule's accuracy."""
    return (correct + 1) / (covered + 2)


def leads_to(tree: Tree, parent: int, child: int, values: np.ndarray) -> np.ndarray:
    """Which of these values of the parent's column take the branch to `child`. No blank does."""
    _, threshold, links = tree.test(parent)
    branch = child - tree.children(parent).start
    if len(links):
        return np.isin(values, links[links[:, 1] == branch, 0])
    return values > threshold if branch else values <= threshold
