"""The small tables and the parameters that plugins are tried on."""

from collections.abc import Sequence

import numpy as np

from bakeoff.contract.space import Choice, Dimension, Int, Params, Space, active
from bakeoff.contract.task import Feature, Kind
from bakeoff.data.blocks import Block, Blocks
from bakeoff.data.rows import Rows
from bakeoff.workers.job import Table

TRAIN, TEST = np.arange(120), np.arange(120, 160)
ROWS = len(TRAIN) + len(TEST)
IMAGE_SHAPE = (6, 6, 1)
WORDS = ["invoice overdue", "meeting agenda", "winner prize", "parcel delivery", "café menu"]


def table(kinds: Sequence[Kind], classes: int = 2, blanks: bool = False) -> Table:
    """Columns of these kinds. The first of each kind gives the class away, with a little noise."""
    rng = np.random.default_rng(0)
    y = rng.permutation(ROWS) % classes
    hint = np.where(np.arange(ROWS) % 25 == 24, (y + 1) % classes, y)
    blocks = {kind: _block(kind, hint, rng) for kind in kinds}
    if blanks:
        for kind in [kind for kind in kinds if kind in ("number", "category", "date", "text")]:
            values = blocks[kind].values
            values[rng.random(values.shape) < 0.1] = "" if kind == "text" else np.nan
            values[TEST[0]] = "" if kind == "text" else np.nan
    shape = IMAGE_SHAPE if "image" in kinds else None
    return Table(f"{kinds} {classes} {blanks}", blocks, Rows(y, classes), shape)


def weighted_noise(heavy: int) -> Table:
    """Equal rows with unequal labels, so that even a full-grown tree must weigh them."""
    rng = np.random.default_rng(0)
    y, values = rng.integers(2, size=ROWS), rng.integers(3, size=(ROWS, 2)).astype(float)
    blocks: Blocks = {"number": Block(values, (Feature("a"), Feature("b")))}
    return Table(f"heavy {heavy}", blocks, Rows(y, 2, np.where(y == heavy, 1.8, 0.2)))


def points(space: Space, count: int) -> list[Params]:
    """Random points of a space: `count`, or as many as it takes to try every option."""
    rng = np.random.default_rng(0)
    options = [len(each.options) for each in space.values() if isinstance(each, Choice)]
    found = []
    for turn in range(max([count, *options]) if space else 0):
        params: Params = {}
        for name, dimension in active(space, params):
            params[name] = _draw(dimension, turn, rng)
        found.append(params)
    return found


def _draw(dimension: Dimension, turn: int, rng: np.random.Generator) -> object:
    if isinstance(dimension, Choice):
        return dimension.options[turn % len(dimension.options)]
    low, high, share = dimension.low, dimension.high, rng.random()
    value = low * (high / low) ** share if dimension.log else low + (high - low) * share
    return round(value) if isinstance(dimension, Int) else float(value)


def _block(kind: Kind, hint: np.ndarray, rng: np.random.Generator) -> Block:
    values = _values(kind, hint, rng)
    levels = tuple("abcdef") if kind == "category" else ()
    # Some engines refuse names like these.
    names = [f'{kind} [{index}]: <"é">' for index in range(values.shape[1])]
    return Block(values, tuple(Feature(name, kind, levels) for name in names))


def _values(kind: Kind, hint: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if kind == "category":
        codes = np.column_stack([hint, rng.integers(5, size=ROWS)]).astype(float)
        codes[TEST[1], 1] = 5  # A level that no training row has.
        return codes
    if kind == "flag":
        return np.column_stack([hint % 2, rng.integers(2, size=ROWS)]).astype(float)
    if kind == "date":
        return 1.7e9 + 86_400.0 * (100 * hint + rng.integers(90, size=ROWS))[:, None]
    if kind == "text":
        filler = rng.choice(["today", "please", "again", "thanks"], (ROWS, 2))
        lines = [[f"{a} {WORDS[h]} {b}"] for h, (a, b) in zip(hint, filler, strict=True)]
        return np.array(lines, dtype=object)
    if kind == "term":
        from scipy.sparse import csr_matrix

        return csr_matrix(rng.poisson(0.1 + 2 * np.eye(12)[hint]).astype(float))
    if kind == "image":
        pixels = rng.integers(60, size=(ROWS, *IMAGE_SHAPE), dtype=np.uint8)
        pixels[np.arange(ROWS), hint] = 255
        return pixels.reshape(ROWS, -1)
    signal = hint[:, None] + rng.normal(0, 0.2, (ROWS, 2))
    return np.column_stack([signal, rng.normal(size=(ROWS, 2))])
