"""Deal rows, or whole groups of rows, into parts that each get their share of every class."""

import numpy as np

PLACED_SINGLY = 200
"""How many of the bulkiest groups are placed one by one. The rest fill the gaps in bulk."""


def renumber(codes: np.ndarray) -> np.ndarray:
    """The same integer codes in the same order, from 0 and without gaps."""
    if codes.min() < 0 or codes.max() > 8 * len(codes):
        return np.unique(codes, return_inverse=True)[1].astype(np.int32)
    return (np.cumsum(np.bincount(codes) > 0, dtype=np.int32) - 1)[codes]


def shuffled_by(keys: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The positions of `keys` from the lowest key up, in random order among equals."""
    order = rng.permutation(len(keys))
    return order[_stable_order(keys, order)]


def sample_each_class(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """The sorted positions of at most `most` random rows of each class."""
    by_class = np.split(shuffled_by(y, rng), np.cumsum(np.bincount(y)))
    return np.sort(np.concatenate([rows[:most] for rows in by_class]))


def deal_rows(y: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's part. Parts differ by at most one row, in all and in each class."""
    part = np.empty(len(y), np.int32)
    part[shuffled_by(y, rng)] = np.arange(len(y), dtype=np.int32) % count
    return part


def deal_groups(
    y: np.ndarray, groups: np.ndarray, shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each group's part, so that part i has about `shares[i]` of every class.

    `groups` has no gaps. No part stays empty while there are groups enough.
    """
    counts = np.bincount(y)
    rarity = np.argsort(np.argsort(counts, kind="stable"))[y]
    totals = np.maximum(np.sort(counts), 1)
    bulk = np.bincount(groups, (1 / totals)[rarity]).astype(float)
    # The jitter makes each seed give other parts, even where no two groups are the same size.
    bulk *= rng.uniform(0.6, 1.4, len(bulk))
    singly = min(max(PLACED_SINGLY, len(shares)), len(bulk))
    bulkiest = np.argpartition(-bulk, singly - 1)[:singly]
    bulkiest = bulkiest[np.argsort(-bulk[bulkiest])]

    slot = np.full(len(bulk), singly)
    slot[bulkiest] = np.arange(singly)
    contents = _cross_count(slot[groups], rarity, singly + 1, len(totals))[:singly]
    part = np.full(len(bulk), -1, np.int32)
    part[bulkiest] = _place_singly(contents / totals, totals / len(y), shares, rng)
    if singly < len(bulk):
        wanted = np.outer(shares, totals)
        np.subtract.at(wanted, part[bulkiest], contents)
        rest = part[groups] < 0
        _fill_gaps(part, groups[rest], rarity[rest], wanted, rng)
    return part


def _place_singly(
    contents: np.ndarray, prior: np.ndarray, shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Put each group where its classes are scarcest. `contents` is its share of each class."""
    # Its share of all rows counts as one more class, which evens out the sizes of the parts.
    contents = np.column_stack([contents, contents @ prior])
    held = np.zeros((len(shares), contents.shape[1]))
    empty = np.ones(len(shares), bool)
    tie_break = rng.random(len(shares)) * 1e-15
    placed = np.empty(len(contents), np.int32)
    for index, content in enumerate(contents):
        crowding = (held @ content + content @ content / 2) / shares + tie_break
        if len(contents) - index <= np.count_nonzero(empty):
            crowding[~empty] = np.inf
        placed[index] = chosen = crowding.argmin()
        held[chosen] += content
        empty[chosen] = False
    return placed


def _fill_gaps(
    part: np.ndarray,
    groups: np.ndarray,
    rarity: np.ndarray,
    wanted: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Set `part` for the groups of these rows. `wanted` is what each part lacks of each class.

    From the rarest class up, the groups whose rarest class it is are lined up at random, and the
    line is cut in proportion to what the parts still lack of that class.
    """
    count, classes = wanted.shape
    rarest = np.full(len(part), classes)
    np.minimum.at(rarest, groups, rarity)
    stratum = rarest[groups]
    size = np.bincount(groups[rarity == stratum], minlength=len(part))
    lines = np.split(shuffled_by(rarest, rng), np.cumsum(np.bincount(rarest)))
    members = np.split(_stable_order(stratum, slice(None)), np.cumsum(np.bincount(stratum)))
    for label, (line, rows) in enumerate(zip(lines, members, strict=False)):
        if not len(rows):
            continue
        lacking = np.cumsum(np.maximum(wanted[:, label], 1e-9))
        ends = np.cumsum(size[line])
        part[line] = np.searchsorted(lacking / lacking[-1], (ends - size[line] / 2) / ends[-1])
        wanted -= _cross_count(part[groups[rows]], rarity[rows], count, classes)


def _stable_order(keys: np.ndarray, among: np.ndarray | slice) -> np.ndarray:
    # NumPy sorts keys of up to 16 bits by radix, in linear time.
    return np.argsort(keys.astype(np.min_scalar_type(keys.max()))[among], kind="stable")


def _cross_count(first: np.ndarray, second: np.ndarray, height: int, width: int) -> np.ndarray:
    return np.bincount(first * width + second, minlength=height * width).reshape(height, width)
