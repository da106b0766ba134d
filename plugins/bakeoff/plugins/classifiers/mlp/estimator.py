"""Trains the network on a schedule that follows the clock, so that it always completes."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from bakeoff import Watch
from bakeoff.plugins.classifiers.mlp.fitted import FittedMLP, in_batches
from bakeoff.plugins.classifiers.mlp.network import Network, count_weights
from bakeoff.plugins.classifiers.mlp.optimisers import AdamW, Soap

WARM_UP = 0.05
REPORTS = 30
MOST_STEPS_BETWEEN_REPORTS = 500
OPTIMISERS = {"adamw": AdamW, "soap": Soap}


class MLP(FittedMLP, ClassifierMixin, BaseEstimator):
    stored_as = FittedMLP

    def __init__(
        self,
        layers: int = 2,
        width: int = 128,
        epochs: int = 40,
        learning_rate: float = 6e-3,
        weight_decay: float = 0.05,
        dropout: float = 0.0,
        label_smoothing: float = 0.0,
        optimiser: str = "adamw",
        random_state: int | None = None,
    ) -> None:
        self.layers = layers
        self.width = width
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.dropout = dropout
        self.label_smoothing = label_smoothing
        self.optimiser = optimiser
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, watch: Watch | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float32, order="C")
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        weight = _check_sample_weight(sample_weight, X, dtype=np.float32)
        self.sizes_ = [X.shape[1], *[self.width] * self.layers, len(self.classes_)]
        network = Network(self.sizes_, np.empty(count_weights(self.sizes_), np.float32))
        random = np.random.default_rng(self.random_state)
        network.initialise(random, (np.bincount(y, weight) + 1) / weight.sum())
        self.weights_ = network.flat
        watched = None if watch is None or watch.X is None else watch.X.astype(np.float32)
        for _ in self._train(network, X, y, weight / weight.mean(), random, watch):
            if watch and watched is not None and watch.report(in_batches(network, watched)):
                self.weights_ = network.flat.copy()
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return super().predict_proba(validate_data(self, X, dtype=np.float64, reset=False))

    def _train(
        self,
        network: Network,
        X: np.ndarray,
        y: np.ndarray,
        weight: np.ndarray,
        random: np.random.Generator,
        watch: Watch | None,
    ) -> Iterator[None]:
        """Yields whenever the network is worth validating."""
        optimiser = OPTIMISERS[self.optimiser](network, self.weight_decay)
        size = min(max(len(X) // 16, 32), optimiser.LARGEST_BATCH, len(X))
        classes = len(self.classes_)
        steps = self.epochs * math.ceil(len(X) / size)
        pause = min(max(steps // REPORTS, 1), MOST_STEPS_BETWEEN_REPORTS)
        smooth = np.eye(classes) * (1 - self.label_smoothing) + self.label_smoothing / classes
        targets, shares = smooth.astype(np.float32), weight[:, None] / size
        gradient = Network(self.sizes_, np.empty_like(network.flat))
        kept, masks = 1 - self.dropout, self._masks(size, random)
        spent = min(watch.used(), 0.9) if watch else 0.0
        for step, rows in enumerate(_batches(len(X), size, random), start=1):
            clock = (watch.used() - spent) / (1 - spent) if watch else 0.0
            progress = min(max(step / steps, clock), 1)
            values = network.forward(X[rows], next(masks))
            network.backward(values, (values[-1] - targets[y[rows]]) * shares[rows], kept, gradient)
            cosine = (1 + math.cos(math.pi * progress)) / 2
            optimiser.step(gradient, self.learning_rate * min(progress / WARM_UP, cosine))
            if progress == 1 or step % pause == 0:
                yield
            if progress == 1:
                return

    def _masks(self, size: int, random: np.random.Generator) -> Iterator[np.ndarray | None]:
        """Dropout masks are windows on one stock of random numbers, which is far cheaper."""
        cells, kept = self.layers * size * self.width, 1 - self.dropout
        stock = (random.random(2 * cells * (kept < 1)) < kept).astype(np.float32) / kept
        while True:
            start = random.integers(cells) if kept < 1 else None
            window = None if start is None else stock[start : start + cells]
            yield window if window is None else window.reshape(self.layers, size, self.width)


def _batches(rows: int, size: int, random: np.random.Generator) -> Iterator[np.ndarray]:
    while True:
        order = random.permutation(rows)
        yield from np.resize(order, (math.ceil(rows / size), size))
