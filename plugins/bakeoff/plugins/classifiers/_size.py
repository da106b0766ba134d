"""How large a typed table will be once it is preprocessed, for families' `cost` and `max_rows`."""

from math import inf

from bakeoff import Task
from bakeoff.contract.space import Params

# Sizes of table for `Start.rows`. A large one has a single holdout, and a few long fits.
SMALL, MEDIUM, LARGE = (0, 1200), (1200, 9000), (9000, inf)
NOT_LARGE = (0, 9000)
FAIRLY_LARGE = (9000, 60_000)


def width(task: Task, one_hot: bool = True) -> int:
    """Roughly the columns of the dense matrix."""
    kinds = [column.kind for column in task.columns]
    numbers = min(kinds.count("number") + 8 * kinds.count("date"), 500) + kinds.count("image")
    levels = [len(column.levels) for column in task.columns if column.kind == "category"]
    flags = min(sum(min(count, 100) for count in levels), 1500) if one_hot else len(levels)
    return numbers + flags + 120 * ("text" in kinds)


def outputs(task: Task) -> int:
    """The scores that a model computes for each row."""
    return 1 if task.classes == 2 else task.classes


def rows_within_memory(task: Task) -> int:
    """A fit holds a few copies of its dense matrix, so one may take 200 MB."""
    return max(200 * 2**20 // (8 * (width(task) + task.classes)), 5000)


def quick_cost(params: Params, task: Task) -> float:
    """The cost of a fit that is little more than a covariance matrix."""
    columns = width(task)
    return task.rows * columns * (6e-8 + 1e-10 * columns) + 1e-10 * task.classes * columns**3


def boosted_trees(task: Task, leaves: float, learning_rate: float) -> float:
    """Roughly the trees that a booster grows before it stops early."""
    return (3 + 0.7 * (task.rows / leaves) ** 0.5) / learning_rate * outputs(task) ** 0.8
