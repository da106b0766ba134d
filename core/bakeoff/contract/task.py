"""What Bakeoff tells a plugin about the matrix that it is to fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Kind = Literal["number", "category", "date", "text", "image", "flag", "term"]


@dataclass(frozen=True, slots=True)
class Feature:
    """One column of a matrix. A blank is NaN, unless a preprocessor has filled it.

    number    a real number
    category  an index into `levels`; a level that training never saw is a blank
    date      seconds since 1970
    text      a string, empty where blank
    image     one channel of one pixel, from 0 to 255
    flag      0 or 1, as one-hot encoding gives
    term      the weight of a word or n-gram, 0 or more, in a sparse matrix

    A classifier sees numbers, categories, flags and terms, in that order.
    """

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    """One fit. Labels run from 0 to `classes` - 1, and each occurs in the training rows."""

    rows: int
    classes: int
    columns: tuple[Feature, ...]
    seed: int = 0
    threads: int = 1
    sparse: bool = False
    """Whether the matrix is in SciPy's CSR form and not a NumPy array."""
    image_shape: tuple[int, int, int] | None = None
    """Height, width and channels, where the matrix is one image's pixels in that order."""
    resource: Any = None
    """What the family's `resource` yielded."""
    inner_folds: Callable[[], Sequence[tuple[Any, Any]]] = field(default=list, repr=False)
    """Gives (train, test) positions among these rows that respect the study's groups and time."""

    @property
    def features(self) -> int:
        return len(self.columns)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def positions(self, *kinds: Kind) -> list[int]:
        """Where the columns of these kinds are in the matrix."""
        return [index for index, column in enumerate(self.columns) if column.kind in kinds]


class Watch(Protocol):
    """Tells an iterative fit when to stop. It keeps the validation labels to itself."""

    X: Any
    """The validation rows, prepared like the training rows. None unless the family has
    `stops_early`, or where too few rows can be spared."""

    def report(self, probabilities: Any) -> bool:
        """Take a round's probabilities for `X`, rows by classes; say if it is the best so far.

        The fit should end with the model of its best round.
        """

    def used(self) -> float:
        """The share of its time that this fit has used. Stop at 1. With no budget it stays 0."""
