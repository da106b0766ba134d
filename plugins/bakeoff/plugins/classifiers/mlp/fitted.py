"""What a saved network needs to predict."""

from typing import Any

import numpy as np

from bakeoff.model.plain import Plain
from bakeoff.plugins.classifiers.mlp.network import Network

BATCH_ROWS = 1024


class FittedMLP(Plain):
    classes_: np.ndarray
    sizes_: list[int]
    weights_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        # In float32, a row's answer would depend a little on its batch.
        return in_batches(Network(self.sizes_, self.weights_.astype(np.float64)), X)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def in_batches(network: Network, X: np.ndarray) -> np.ndarray:
    pieces = np.array_split(X, 1 + len(X) // BATCH_ROWS)
    return np.concatenate([network.forward(piece)[-1] for piece in pieces])
