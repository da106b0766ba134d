"""Random trees, crossover and mutation, each applied to many trees at once."""

import numpy as np

from bakeoff.plugins.classifiers.genetic_programming.fitness import LEAF, subtree_ends

FIRST_DEPTHS = (1, 2, 3, 4)
GRAFT_DEPTHS = (1, 2)


def count_tests(trees: np.ndarray) -> np.ndarray:
    return np.count_nonzero(trees != LEAF, axis=1)


def splice(
    trees: np.ndarray,
    cut: tuple[np.ndarray, np.ndarray],
    donors: np.ndarray,
    graft: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    """Each tree with its genes in the range `cut` replaced by its donor's in the range `graft`.

    A tree that would outgrow its row stays as it is.
    """
    count, width = trees.shape
    (start, end), (first, last) = np.array(cut)[..., None], np.array(graft)[..., None]
    growth = (last - first) - (end - start)
    fits = 2 * count_tests(trees)[:, None] + 1 + growth <= width
    genes = np.hstack([donors, trees, np.full((count, width), LEAF, trees.dtype)])
    position = np.arange(width)
    in_tree = position + donors.shape[1]
    changed = np.where(position < end + growth, position + (first - start), in_tree - growth)
    source = np.where(fits & (position >= start), changed, in_tree)
    return genes.take(source + genes.shape[1] * np.arange(count)[:, None])


class Breeder:
    """Makes trees from the tests of a pool, drawing test `i` with chance `chances[i]`."""

    def __init__(self, inputs: np.ndarray, chances: np.ndarray, rng: np.random.Generator) -> None:
        self._rng = rng
        self._cumulative = np.cumsum(chances)
        self._first_sibling = np.searchsorted(inputs, inputs, side="left")
        self._last_sibling = np.searchsorted(inputs, inputs, side="right") - 1

    def first_generation(self, count: int, width: int) -> np.ndarray:
        """Koza's ramped half-and-half."""
        depths = [depth for depth in FIRST_DEPTHS if 2 ** (depth + 1) - 1 <= width]
        trees = self._random_trees(count, depths)
        return np.pad(trees, [(0, 0), (0, width - trees.shape[1])], constant_values=LEAF)

    def cross(self, mothers: np.ndarray, fathers: np.ndarray) -> np.ndarray:
        """Replace a random subtree of each mother by a random subtree of the father."""
        return splice(mothers, self._subtrees(mothers), fathers, self._subtrees(fathers))

    def mutate(self, trees: np.ndarray) -> np.ndarray:
        """Change each tree in one of five ways."""
        mutations = (self._regrow, self._insert, self._hoist, self._retest, self._nudge)
        # The trees come from independent tournaments, so equal slices are random samples.
        shares = np.array_split(trees, len(mutations))
        pairs = zip(self._rng.permutation(len(mutations)), shares, strict=True)
        return np.vstack([mutations[which](share) for which, share in pairs])

    def _regrow(self, trees: np.ndarray) -> np.ndarray:
        """Replace a subtree by a small random one."""
        grafts = self._random_trees(len(trees), list(GRAFT_DEPTHS))
        return splice(trees, self._subtrees(trees), grafts, _whole(grafts))

    def _insert(self, trees: np.ndarray) -> np.ndarray:
        """Put a new test above a subtree, with a new leaf on its other side."""
        start, end = self._subtrees(trees)
        roomy = 2 * count_tests(trees) + 3 <= trees.shape[1]
        stumps = self._random_trees(len(trees), [1])
        leaf_at = np.where(self._rng.random(len(trees)) < 0.5, start, end)
        zero = np.zeros_like(start)
        trees = splice(trees, (leaf_at, leaf_at), stumps, (zero + 1, zero + 1 + roomy))
        return splice(trees, (start, start), stumps, (zero, zero + roomy))

    def _hoist(self, trees: np.ndarray) -> np.ndarray:
        """Replace a subtree by one of its own parts, which may be a leaf."""
        start = self._test_nodes(trees)
        end = subtree_ends(trees, start)
        child = np.minimum(start + 1, end - 1)
        sibling = np.minimum(subtree_ends(trees, child), end - 1)
        part = np.choose(self._rng.integers(3, size=len(trees)), [child, sibling, end - 1])
        return splice(trees, (start, end), trees, (part, subtree_ends(trees, part)))

    def _retest(self, trees: np.ndarray) -> np.ndarray:
        """Ask another test at one node."""
        return _with_tests(trees, self._test_nodes(trees), self._random_tests(len(trees)))

    def _nudge(self, trees: np.ndarray) -> np.ndarray:
        """Move one threshold a few places. A flag has none, so it gives way to another test."""
        nodes = self._test_nodes(trees)
        tests = trees[np.arange(len(trees)), nodes]
        steps = self._rng.geometric(0.25, len(trees)) * self._rng.choice([-1, 1], len(trees))
        moved = np.clip(tests + steps, self._first_sibling[tests], self._last_sibling[tests])
        others = self._random_tests(len(trees))
        return _with_tests(trees, nodes, np.where(moved == tests, others, moved))

    def _random_tests(self, shape: int | tuple[int, int]) -> np.ndarray:
        draws = self._rng.random(shape) * self._cumulative[-1]
        return np.searchsorted(self._cumulative, draws).astype(np.int32)

    def _random_trees(self, count: int, depths: list[int]) -> np.ndarray:
        """Trees of the given depths. Half are full, and half may end a branch sooner."""
        level = np.zeros(1, dtype=np.int64)
        for _ in range(max(depths)):
            level = np.concatenate([[0], level + 1, level + 1])
        # Start from full trees of the greatest depth, and drop what lies under a leaf.
        ends_early = self._rng.random((count, len(level))) < self._rng.choice([0, 0.5], (count, 1))
        leaf = (level >= self._rng.choice(depths, (count, 1))) | (ends_early & (level > 0))
        dropped = np.zeros_like(leaf)
        for node in range(1, len(level)):
            parent = np.flatnonzero(level[:node] == level[node] - 1)[-1]
            dropped[:, node] = dropped[:, parent] | leaf[:, parent]
        genes = np.where(leaf | dropped, LEAF, self._random_tests((count, len(level))))
        return np.take_along_axis(genes, np.argsort(dropped, axis=1, kind="stable"), axis=1)

    def _subtrees(self, trees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The range of a random subtree of each tree."""
        start = self._rng.integers(2 * count_tests(trees) + 1)
        return start, subtree_ends(trees, start)

    def _test_nodes(self, trees: np.ndarray) -> np.ndarray:
        """The position of a random test in each tree, or of the root if that is a leaf."""
        so_far = np.cumsum(trees != LEAF, axis=1)
        return np.argmax(so_far > self._rng.integers(so_far[:, -1:].clip(1)), axis=1)


def _whole(trees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.zeros(len(trees), dtype=np.int64), 2 * count_tests(trees) + 1


def _with_tests(trees: np.ndarray, nodes: np.ndarray, tests: np.ndarray) -> np.ndarray:
    trees, each = trees.copy(), np.arange(len(trees))
    trees[each, nodes] = np.where(trees[each, nodes] == LEAF, LEAF, tests)
    return trees
