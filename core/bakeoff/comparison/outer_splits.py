"""The splits on which every family is scored."""

import numpy as np

from bakeoff.comparison.settings import Settings
from bakeoff.data import splits
from bakeoff.data.dataset import Dataset, row_hashes
from bakeoff.data.dealing import shuffled_by
from bakeoff.errors import InputError
from bakeoff.workers.job import Fold

SIZES = 6
SMALLEST_SIZE = 20


def outer_splits(dataset: Dataset, settings: Settings) -> list[Fold]:
    rows, seeds = dataset.rows, range(settings.seed, settings.seed + settings.repeats)
    if rows.times is not None and settings.repeats > 1:
        raise InputError("Splits by time are the same every time, so they cannot be repeated.")
    if settings.holdout is None:
        chosen = [split for seed in seeds for split in splits.folds(rows, settings.folds, seed)]
    elif rows.groups is None and rows.times is None:
        chosen = _published_holdouts(dataset, settings)
    else:
        chosen = [splits.holdout(rows, round(settings.holdout * len(rows)), s) for s in seeds]
    return [Fold.of(split.train, split.test) for split in chosen]


def share_of_copies(dataset: Dataset, folds: list[Fold]) -> float:
    """The share of test rows whose columns equal those of a training row."""
    codes = np.unique(row_hashes(dataset.blocks), return_inverse=True)[1]
    copied = [np.isin(codes[fold.test], codes[fold.train]) for fold in folds]
    return float(np.concatenate(copied).mean())


def sample_sizes(fold: Fold, classes: int) -> list[int]:
    """For scaling mode: a half of the training rows, a quarter, and so on."""
    sizes = (len(fold.train) // 2**halvings for halvings in range(SIZES - 1, 0, -1))
    return [size for size in sizes if size >= max(SMALLEST_SIZE, 3 * classes)]


def sampled(fold: Fold, y: np.ndarray, size: int, seed: int) -> Fold:
    """The fold with a stratified sample of its training rows. A larger sample holds a smaller."""
    train = fold.train
    order = train[shuffled_by(y[train], np.random.default_rng(seed))]
    _, starts, counts = np.unique(y[order], return_index=True, return_counts=True)
    # Each row's place in its class, as a share of the class: 0 for the first of every class.
    place = (np.arange(len(order)) - np.repeat(starts, counts)) / np.repeat(counts, counts)
    return Fold.of(order[np.argsort(place, kind="stable")[:size]], fold.test)


def _published_holdouts(dataset: Dataset, settings: Settings) -> list[splits.Split]:
    from sklearn.model_selection import StratifiedShuffleSplit

    y = dataset.rows.y
    # scikit-learn refuses a class of one row. Such a row always trains.
    alone = np.bincount(y)[y] == 1
    dealt = np.flatnonzero(~alone)
    # It deals the classes in the sorted order of their labels.
    order = np.unique(dataset.schema.classes, return_inverse=True)[1]
    splitter = StratifiedShuffleSplit(
        settings.repeats, test_size=settings.holdout, random_state=settings.seed
    )
    try:
        pairs = list(splitter.split(dealt, order[y[dealt]]))
    except ValueError as error:
        raise InputError(
            f"It has too few rows for a holdout of {settings.holdout}: {error}"
        ) from None
    return [
        splits.Split(np.union1d(dealt[train], np.flatnonzero(alone)), dealt[test])
        for train, test in pairs
    ]
