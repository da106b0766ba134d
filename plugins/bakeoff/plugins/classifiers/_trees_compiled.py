"""The walk down `Trees`, for many rows. Unsigned indices spare Numba's check for negative ones."""

import numpy as np
from numba import njit

from bakeoff.plugins.classifiers import _trees
from bakeoff.plugins.classifiers._trees import Trees, is_above, is_outside

BLOCK_ROWS = 256
ABREAST = 8

# Numba is loaded now, so it is the quicker for any number of rows.
_trees.COMPILED_FROM = 0

_is_above, _is_outside = njit(inline="always")(is_above), njit(inline="always")(is_outside)


class Sums:
    """The votes that the rows of `X` have had so far. Spare columns fill the last few abreast."""

    def __init__(self, X: np.ndarray, classes: int) -> None:
        padded = np.zeros((len(X) + -len(X) % ABREAST, X.shape[1]))
        padded[: len(X)] = X
        self.rows, self.by_class = len(X), np.zeros((classes, len(padded)))
        self._cells, self._width = padded.ravel(), np.uint64(X.shape[1])

    def add(self, trees: Trees) -> None:
        # Numba compiles the walk apart for None, and leaves out the branch that it rules out.
        sets = trees.subset if len(trees.bits) else None
        _add_up(self._cells, self._width, self.by_class, sets, trees)


def add_up_compiled(trees: Trees, X: np.ndarray, classes: int) -> np.ndarray:
    sums = Sums(X, classes)
    sums.add(trees)
    return np.ascontiguousarray(sums.by_class.T[: len(X)])


@njit(cache=True, nogil=True)
def _add_up(
    cells: np.ndarray, width: np.uint64, sums: np.ndarray, subset: np.ndarray | None, trees: Trees
) -> None:
    """A block of rows goes down one tree at a time, which keeps both in the cache. Rows go a few
    abreast and with no branch, so that the processor overlaps their steps."""
    roots, children, feature, threshold, blank_right, _, bits, votes, label, value, alike = trees
    nodes, rows = np.empty(ABREAST, np.uint32), sums.shape[1]
    for block in range(0, rows, BLOCK_ROWS):
        for root in roots:
            own = label[root] if alike else np.uint32(0)
            for first in range(block, min(block + BLOCK_ROWS, rows), ABREAST):
                for lane in range(ABREAST):
                    nodes[lane] = root
                moving = np.uint64(1)
                while moving:
                    moving = np.uint64(0)
                    for lane in range(ABREAST):
                        at = nodes[lane]
                        x = cells[np.uint64(first + lane) * width + feature[at]]
                        right = _is_above(x, threshold[at], blank_right[at])
                        if subset is not None:  # noqa: SIM102
                            if subset[at] >= 0:
                                right = _is_outside(x, threshold[at], subset[at], bits)
                        nodes[lane] = reached = children[at + at + np.uint64(right)]
                        moving |= children[reached + reached] ^ reached
                if alike:
                    for lane in range(ABREAST):
                        sums[own, np.uint64(first + lane)] += value[nodes[lane]]
                    continue
                for lane in range(ABREAST):
                    for vote in range(votes[nodes[lane]], votes[nodes[lane] + np.uint64(1)]):
                        sums[label[vote], np.uint64(first + lane)] += value[vote]
