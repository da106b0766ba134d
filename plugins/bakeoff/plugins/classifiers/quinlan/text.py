"""A tree as text, in C4.5's layout."""

from collections.abc import Callable
from dataclasses import dataclass

from bakeoff.plugins.classifiers.quinlan.tree import Tree


@dataclass(frozen=True)
class Names:
    """What to call a column, one of its levels, and each class."""

    column: Callable[[int], str]
    level: Callable[[int, int], str]
    classes: list[str]


def conditions(tree: Tree, node: int, names: Names) -> list[str]:
    """What a row must meet to take each of a node's branches."""
    column, threshold, links = tree.test(node)
    name = names.column(column)
    if not len(links):
        return [f"{name} <= {threshold:.15g}", f"{name} > {threshold:.15g}"]
    groups: list[list[str]] = [[] for _ in tree.children(node)]
    for level, branch in links.tolist():
        groups[branch].append(names.level(column, level))
    return [
        f"{name} = {group[0]}" if len(group) == 1 else f"{name} in {{{', '.join(group)}}}"
        for group in groups
    ]


def coverage(cases: float, errors: float) -> str:
    """As "(12/3)" for twelve training cases of which three are wrong, or "(12)" for none."""
    cases, errors = round(cases, 2), round(errors, 2)
    return f"({cases:.15g}/{errors:.15g})" if errors else f"({cases:.15g})"


def counted(number: int, noun: str, plural: str) -> str:
    return f"{number} {noun if number == 1 else plural}"


def tree_text(tree: Tree, names: Names) -> str:
    """A line for each branch, indented by its depth, and the number of leaves."""
    sizes, errors, best = tree.counts.sum(axis=1), tree.errors(), tree.counts.argmax(axis=1)
    lines, waiting = [], [(0, 0, "")]
    while waiting:
        node, depth, line = waiting.pop()
        if children := tree.children(node):
            lines += [line] if node else []
            branches = list(zip(children, conditions(tree, node, names), strict=True))
            waiting += [(child, depth + 1, "|   " * depth + test) for child, test in branches[::-1]]
        elif sizes[node]:
            verdict = f"{names.classes[best[node]]} {coverage(sizes[node], errors[node])}"
            lines.append(f"{line}: {verdict}" if node else verdict)
    return "\n".join([*lines, "", counted(tree.leaves, "leaf", "leaves")])
