"""Runs checks, and gathers their failures into one error."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bakeoff.errors import BakeoffError
from bakeoff.workers.job import reason_for

TOLERANCE = 1e-4
"""Sums in single precision may differ by this much with the size of a batch."""


class ConformanceError(BakeoffError, AssertionError):
    """A plugin breaks the contract."""


@dataclass(frozen=True)
class Check:
    claim: str
    run: Callable[[], object]
    fix: str
    essential: bool = False
    """Whether the later checks would only repeat its failure."""


def run_checks(subject: str, checks: Sequence[Check]) -> list[str]:
    """The claims of the checks, if all of them hold."""
    failures = []
    for check in checks:
        try:
            with warnings.catch_warnings(action="ignore"):
                check.run()
        except Exception as error:
            found = error if isinstance(error, ConformanceError) else reason_for(error)
            failures.append(f"- It {check.claim}: no.\n  Found: {found}\n  Fix: {check.fix}")
            if check.essential:
                break
    if failures:
        raise ConformanceError("\n".join([f"The {subject} does not conform.", *failures]))
    return [check.claim for check in checks]


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ConformanceError(otherwise)


def require_same(first: Any, second: Any, what: str) -> None:
    first, second = (m.toarray() if hasattr(m, "toarray") else m for m in (first, second))
    require(first.shape == second.shape, f"{what} have the shapes {first.shape} and {second.shape}")
    if first.dtype.kind in "OU":
        require(np.array_equal(first, second), f"{what} differ")
    elif not np.allclose(first, second, TOLERANCE, TOLERANCE, equal_nan=True):
        gap = np.nan_to_num(np.abs(first.astype(float) - second)).max()
        raise ConformanceError(f"{what} differ by up to {gap:.2g}")
