"""Whether a study's splits can teach, and test, the difference between the classes."""

import numpy as np

from bakeoff.data.wording import quoted
from bakeoff.errors import InputError
from bakeoff.search.layout import Layout


def require_learnable(layout: Layout) -> None:
    rows = layout.table.rows
    if any(np.ptp(rows.y[fold.train]) for fold in layout.folds):
        return
    need = "More rows are needed: at least 2 of each class."
    if rows.times is not None:
        need = "The earlier rows by --time need at least two classes."
    elif rows.groups is not None:
        need = "Each class needs rows in at least 2 groups. The copies of a row are one group."
    raise InputError(f"Once rows are held out for testing, only one class is left.\n{need}")


def untested_findings(layout: Layout, classes: np.ndarray) -> list[str]:
    y = layout.truth.rows.y
    if np.ptp(y):
        return []
    return [
        f"Every row that could be scored is {quoted(classes[y[0]])}, so the score does not show "
        "that the model can tell the classes apart, and its probabilities lean to that class."
    ]
