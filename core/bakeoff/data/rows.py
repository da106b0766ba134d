"""What is known about each row besides its columns."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Rows:
    y: np.ndarray
    """Class codes, from 0 to `classes` - 1."""
    classes: int
    weight: np.ndarray | None = None
    """Positive, with a mean of 1 over the whole table."""
    groups: np.ndarray | None = None
    """Integer codes. Rows that share one stay on one side of every split."""
    times: np.ndarray | None = None
    """Numbers. No split trains on a row that is as late as one of its test rows."""

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Rows":
        extras = (self.weight, self.groups, self.times)
        return Rows(self.y[rows], self.classes, *(a if a is None else a[rows] for a in extras))

    def prior(self) -> np.ndarray:
        """Each class's share of the weight, smoothed so that none is 0."""
        counts = np.bincount(self.y, self.weight, minlength=self.classes) + 0.5
        return counts / counts.sum()
