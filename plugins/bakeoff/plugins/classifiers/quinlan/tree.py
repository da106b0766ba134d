"""A decision tree as three flat arrays, and how rows find their leaves."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from numba import njit

from bakeoff.errors import InputError

NODE = np.dtype(
    [
        ("column", "<i8"),
        ("threshold", "<f8"),
        ("first_child", "<i8"),
        ("branches", "<i8"),
        ("first_link", "<i8"),
        ("links", "<i8"),
    ]
)
"""A leaf has no branches. A test of a number has two, and no links. Siblings are neighbours."""

LEAF = (0, 0.0, 0, 0, 0, 0)
NO_LINKS = np.empty((0, 2), dtype=np.int64)

LIGHTEST = 0.002
"""A case with a blank is not divided into fractions that would weigh less than this on average."""


@dataclass
class Tree:
    """Node 0 is the root, and a child comes after its parent."""

    nodes: np.ndarray
    links: np.ndarray
    """Pairs of a level and its branch. Each test of a category owns a run, sorted by level."""
    counts: np.ndarray
    """The weight of the training cases, by node and class."""

    @property
    def leaves(self) -> int:
        return int((self.nodes["branches"] == 0).sum())

    def columns(self) -> np.ndarray:
        """The columns that some node tests."""
        return np.unique(self.nodes["column"][self.nodes["branches"] > 0])

    def children(self, node: int) -> range:
        _, _, first, branches, _, _ = self.nodes.item(node)
        return range(first, first + branches)

    def tests_among(self, nodes: range) -> list[int]:
        """Those of the nodes that are not leaves."""
        return list(compress(nodes, self.nodes["branches"][nodes.start : nodes.stop].tolist()))

    def size(self, node: int) -> float:
        return sum(self.counts[node].tolist())

    def parents(self) -> np.ndarray:
        """Each node's parent, and -1 for the root. The nodes must be in breadth-first order."""
        return np.append(-1, np.repeat(np.arange(len(self.nodes)), self.nodes["branches"]))

    def test(self, node: int) -> tuple[int, float, np.ndarray]:
        """A node's column, threshold and links."""
        column, threshold, _, _, first, links = self.nodes.item(node)
        return column, threshold, self.links[first : first + links]

    def errors(self) -> np.ndarray:
        """The training errors that each node would make as a leaf."""
        return self.counts.sum(axis=1) - self.counts.max(axis=1)

    def distribution(
        self, X: np.ndarray, pseudocount: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the class shares of the leaves that it reaches, and their mean weight."""
        tests = np.flatnonzero(self.nodes["branches"])
        if (self.nodes["first_child"][tests] <= tests).any():
            raise InputError("The model is damaged: its tree has a loop.")
        shares, support = np.zeros((len(X), self.counts.shape[1])), np.zeros(len(X))
        counts, sizes = self.counts + pseudocount, self.counts.sum(axis=1)
        counts /= np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
        X = np.require(X, np.float64, ["C", "W"])
        # Copies are writable even if the model is memory-mapped, so one compiled version serves.
        _descend(np.array(self.nodes), np.array(self.links), counts, sizes, X, shares, support)
        return shares, support


class Draft(Tree):
    """A tree under construction. Its arrays have spare room, and nodes that were cut off."""

    def __init__(self, root_counts: np.ndarray) -> None:
        super().__init__(np.zeros(1, NODE), NO_LINKS, root_counts[None, :].copy())
        self.used_nodes, self.used_links = 1, 0

    def split(
        self, node: int, column: int, threshold: float, links: np.ndarray, counts: np.ndarray
    ) -> int:
        """Give a node a test, and a new leaf for each row of `counts`. Return the first leaf."""
        first, first_link = self.used_nodes, self.used_links
        self.used_nodes += len(counts)
        self.used_links += len(links)
        if self.used_nodes > len(self.nodes):
            self.nodes = with_room(self.nodes, self.used_nodes)
            self.counts = with_room(self.counts, self.used_nodes)
        if len(links):
            self.links = with_room(self.links, self.used_links)
            self.links[first_link : self.used_links] = links
        self.nodes[node] = (column, threshold, first, len(counts), first_link, len(links))
        self.counts[first : self.used_nodes] = counts
        return first


def with_room(array: np.ndarray, length: int) -> np.ndarray:
    """The array if it is this long, or else a copy with zeros added to twice this length."""
    if length <= len(array):
        return array
    longer = np.zeros((2 * length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


def compact(tree: Tree) -> Tree:
    """A copy that holds only the nodes that the root leads to, in breadth-first order."""
    first, branches = tree.nodes["first_child"], tree.nodes["branches"]
    generations = [np.zeros(1, dtype=np.int64)]
    while len(last := generations[-1]):
        generations.append(_ranges(first[last], branches[last]))
    kept = np.concatenate(generations)
    nodes = tree.nodes[kept]
    links = tree.links[_ranges(nodes["first_link"], nodes["links"])]
    nodes["first_child"] = 1 + nodes["branches"].cumsum() - nodes["branches"]
    nodes["first_link"] = nodes["links"].cumsum() - nodes["links"]
    return Tree(nodes, links, tree.counts[kept])


def _ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges with these starts and lengths, end to end."""
    return np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())


@njit(cache=True, boundscheck=True)
def _descend(
    nodes: np.ndarray,
    links: np.ndarray,
    node_shares: np.ndarray,
    sizes: np.ndarray,
    X: np.ndarray,
    shares: np.ndarray,
    support: np.ndarray,
) -> None:
    """Add up where each row ends. Bounds are checked, since the tree may come from a file."""
    waiting, fractions = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.float64)
    for row in range(len(X)):
        waiting[0], fractions[0], pending = 0, 1.0, 1
        while pending:
            pending -= 1
            at, fraction = waiting[pending], fractions[pending]
            while nodes[at].branches and not np.isnan(X[row, nodes[at].column]):
                node = nodes[at]
                value = X[row, node.column]
                branch = 1 if value > node.threshold else 0
                if node.links:
                    low, high = node.first_link, node.first_link + node.links - 1
                    while low < high:
                        middle = (low + high) // 2
                        low, high = (
                            (middle + 1, high) if links[middle, 0] < value else (low, middle)
                        )
                    branch = links[low, 1] if links[low, 0] == value else -1
                # A branch that no training case took answers as its parent does.
                if branch < 0 or sizes[node.first_child + branch] <= 0:
                    break
                at = node.first_child + branch
            node = nodes[at]
            blank = node.branches > 0 and np.isnan(X[row, node.column])
            if blank and fraction >= LIGHTEST * node.branches:
                for child in range(node.first_child, node.first_child + node.branches):
                    if sizes[child] > 0:
                        waiting[pending] = child
                        fractions[pending] = fraction * sizes[child] / sizes[at]
                        pending += 1
            else:
                support[row] += fraction * sizes[at]
                for label in range(shares.shape[1]):
                    shares[row, label] += fraction * node_shares[at, label]
