"""How large a typed table will be once it is preprocessed, for families' `cost` and `max_rows`."""

from bakeoff import Task
from bakeoff.contract.space import Params

LARGE = 9000
"""From about this many training rows, a study uses a few long fits."""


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
    """A fit holds a few copies of its dense matrix, so one may take 300 MB."""
    return max(300 * 2**20 // (8 * (width(task) + task.classes)), 5000)


def quick_cost(params: Params, task: Task) -> float:
    """The cost of a fit that is little more than a covariance matrix."""
    columns = width(task)
    return task.rows * columns * (6e-8 + 1e-10 * columns) + 1e-10 * task.classes * columns**3
