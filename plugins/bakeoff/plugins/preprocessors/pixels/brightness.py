"""Bytes as numbers from 0 to 1."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from bakeoff import Feature
from bakeoff.plugins.preprocessors._transformer import Transformer


class Brightness(Transformer):
    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return X / 255

    def describe(self, columns: Sequence[Feature]) -> list[Feature]:
        return [Feature(column.name) for column in columns]
