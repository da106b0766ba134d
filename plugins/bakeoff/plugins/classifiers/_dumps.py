"""Reads the lists of numbers in a booster's text, without a Python object for each number."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def numbers(text: str, pattern: str, separator: str, kind: str) -> np.ndarray:
    """Every list that the pattern's group matches, end to end."""
    lists = pa.array([found for found in re.findall(pattern, text) if found], pa.large_string())
    return np.array(pc.split_pattern(lists, separator).flatten().cast(kind), dtype=kind)
