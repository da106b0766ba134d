"""Names the columns that alone all but determine the label, as a leaked answer would."""

import numpy as np

from bakeoff.data.blocks import Blocks, in_order
from bakeoff.data.rows import Rows
from bakeoff.data.wording import at_most

ERRORS_LEFT = 0.1
"""A column is named if it leaves at most this share of the errors of naming the largest class."""
FOLDS = 5
SCREENED_CELLS = 500_000
SCORED_ROWS = 20_000
SCORED_COLUMNS = 20


def find_leaks(blocks: Blocks, rows: Rows) -> list[str]:
    parts = in_order(blocks, ("number", "category", "date"))
    if not parts or len(rows) < 20:
        return []
    generator = np.random.default_rng(0)
    chosen = generator.choice(len(rows), min(len(rows), 10 * SCORED_ROWS), replace=False)
    features = [(part, index) for part in parts for index in range(len(part.columns))]
    few = _balanced(chosen, rows.y, int(np.clip(SCREENED_CELLS / len(features), 100, 2000)))
    disorder = np.concatenate([_disorder(part.values[few], rows.y[few]) for part in parts])
    chosen = chosen[:SCORED_ROWS]
    y = rows.y[chosen]
    units = np.arange(len(y)) if rows.groups is None else rows.groups[chosen]
    folds = generator.permutation(units.max() + 1)[units] % FOLDS
    baseline, found = np.bincount(y).max() / len(y), []
    for position in np.argsort(disorder, kind="stable")[:SCORED_COLUMNS]:
        if disorder[position] > 0.6 or baseline == 1:
            break
        part, index = features[position]
        feature = part.columns[index]
        accuracy = _accuracy_alone(part.values[chosen, index], feature.kind, y, folds)
        if 1 - accuracy <= ERRORS_LEFT * (1 - baseline):
            found.append(
                f"{feature.name!r} alone all but determines the label: its cross-validated "
                f"accuracy is {accuracy:.3f}, against {baseline:.3f} for naming the largest class. "
                "If it is not known when a prediction is needed, leave it out with --drop."
            )
    return at_most(found, 5)


def _balanced(chosen: np.ndarray, y: np.ndarray, size: int) -> np.ndarray:
    """About `size` rows in which the largest class does not crowd out the rest."""
    largest = y[chosen] == np.bincount(y[chosen]).argmax()
    rest = chosen[~largest][: size // 2]
    both = np.concatenate([rest, chosen[largest][: size - len(rest)]])
    return np.random.default_rng(0).permutation(both)


def _disorder(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How often the label changes from one row to the next in each column's order; 1 is chance."""
    labels = y[np.argsort(np.fmin(values.T, np.inf, order="C"), axis=1)]
    chance = 1 - ((np.bincount(y) / len(y)) ** 2).sum()
    return (labels[:, 1:] != labels[:, :-1]).mean(axis=1) / max(chance, 1e-9)


def _accuracy_alone(values: np.ndarray, kind: str, y: np.ndarray, folds: np.ndarray) -> float:
    """Of the commonest label for each value or, if that does better, for each range of values."""
    codes = np.unique(values, return_inverse=True)[1]
    if kind == "category":
        return _cross_validated(codes, y, folds, ordered=False)
    ranges = np.searchsorted(np.sort(values), values) // max(5, len(y) // 200)
    return max(_cross_validated(cells, y, folds, ordered=True) for cells in (codes, ranges))


def _cross_validated(cells: np.ndarray, y: np.ndarray, folds: np.ndarray, ordered: bool) -> float:
    right, classes = 0, y.max() + 1
    for fold in range(FOLDS):
        test = folds == fold
        if test.all():
            continue
        pairs, counts = np.unique(cells[~test] * classes + y[~test], return_counts=True)
        pairs = pairs[np.lexsort((-counts, pairs // classes))]
        known, first = np.unique(pairs // classes, return_index=True)
        nearest = np.searchsorted((known[1:] + known[:-1]) / 2, cells[test])
        guesses = pairs[first][nearest] % classes
        if not ordered:
            guesses[known[nearest] != cells[test]] = np.bincount(y[~test]).argmax()
        right += int(np.count_nonzero(guesses == y[test]))
    return right / len(y)
