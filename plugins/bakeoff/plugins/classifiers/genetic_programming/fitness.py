"""Scores a whole population of trees on the training rows, 64 rows at a time.

A tree is a row of genes in prefix order: a test's number, then the subtree of the rows that pass
it, then the subtree of those that fail. LEAF ends a branch, and pads the row.
"""

from math import log

import numpy as np
from numba import njit
from numba.extending import intrinsic

LEAF = -1


@intrinsic
def _count_bits(_, word):  # type: ignore[no-untyped-def]
    """The processor's own instruction, which Numba does not expose."""
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@njit(cache=True)
def subtree_end(tree: np.ndarray, start: int) -> int:
    """The position after the subtree whose root is at `start`."""
    open_branches = 1
    while open_branches:
        open_branches += -1 if tree[start] == LEAF else 1
        start += 1
    return start


@njit(cache=True)
def subtree_ends(trees: np.ndarray, starts: np.ndarray) -> np.ndarray:
    ends = starts.copy()
    for at in range(len(trees)):
        ends[at] = subtree_end(trees[at], starts[at])
    return ends


@njit(cache=True)
def _leaf_entropy(rows: np.ndarray, weight: np.ndarray, class_starts: np.ndarray) -> float:
    """The nats that it takes to name the classes of a set of rows."""
    total = entropy = 0.0
    for label in range(len(class_starts) - 1):
        count = 0.0
        for word in range(class_starts[label], class_starts[label + 1]):
            count += weight[word] * _count_bits(rows[word])
        if count > 0:
            total += count
            entropy -= count * log(count)
    return entropy + total * log(total)


@njit(cache=True)
def score_and_trim(
    trees: np.ndarray,
    answers: np.ndarray,
    everyone: np.ndarray,
    weight: np.ndarray,
    class_starts: np.ndarray,
) -> np.ndarray:
    """Each tree's entropy, summed over the rows.

    A test that sends all of its rows one way is cut out of the tree, in place, with its idle
    branch. That changes no prediction, and keeps dead code from spreading.
    """
    entropies = np.zeros(len(trees))
    # The rows of the branches still to visit, and whether an idle subtree precedes each.
    waiting = np.zeros((trees.shape[1] // 2 + 2, len(everyone)), np.uint64)
    idle = np.zeros(len(waiting), np.bool_)
    for at in range(len(trees)):
        tree = trees[at]
        for word in range(len(everyone)):
            waiting[0, word] = everyone[word]
        top = read = write = 0
        idle[0] = False
        while top >= 0:
            if idle[top]:
                read, top = subtree_end(tree, read), top - 1
                continue
            gene, rows = tree[read], waiting[top]
            read += 1
            if gene == LEAF:
                entropies[at] += _leaf_entropy(rows, weight, class_starts)
                top -= 1
            else:
                answer, passed = answers[gene], waiting[top + 1]
                any_pass = any_fail = np.uint64(0)
                for word in range(len(rows)):
                    passes, fails = rows[word] & answer[word], rows[word] & ~answer[word]
                    passed[word], rows[word] = passes, fails
                    any_pass, any_fail = any_pass | passes, any_fail | fails
                idle[top], idle[top + 1] = any_fail == 0, any_pass == 0
                top += 1
                if any_pass == 0 or any_fail == 0:
                    continue
            tree[write] = gene
            write += 1
        for position in range(write, read):
            tree[position] = LEAF
    return entropies
