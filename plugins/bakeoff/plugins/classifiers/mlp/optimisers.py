"""Optimisers for a network whose weights are one vector."""

import numpy as np
from scipy.linalg import eigh

from bakeoff.plugins.classifiers.mlp.network import Network


class AdamW:
    """Loshchilov and Hutter (2019). The inputs' scales learn faster and do not decay."""

    BETAS = 0.9, 0.98
    SCALE_RATE = 3.0
    LARGEST_BATCH = 256

    def __init__(self, network: Network, decay: float) -> None:
        self._weights, self._scales, self._decay = network.flat, len(network.scale), decay
        self._mean, self._square, self._work = np.zeros((3, len(network.flat)), network.flat.dtype)
        self._steps = 0

    def step(self, gradient: Network, rate: float) -> None:
        self._steps += 1
        change = self._direction(gradient)
        # Both averages are kept without their factor of 1 - beta, which goes into the rate.
        first, second = self.BETAS
        correction = (1 - first) / (1 - first**self._steps)
        change *= rate * correction / ((1 - second) / (1 - second**self._steps)) ** 0.5
        change[: self._scales] *= self.SCALE_RATE
        self._weights[self._scales :] *= 1 - rate * self._decay
        self._weights -= change
        np.maximum(self._weights[: self._scales], 1e-3, out=self._weights[: self._scales])

    def _direction(self, gradient: Network) -> np.ndarray:
        (first, second), work = self.BETAS, self._work
        self._mean *= first
        self._mean += gradient.flat
        self._square *= second
        self._square += np.square(gradient.flat, out=work)
        if self._steps % 64 == 1:
            # A dead unit's averages would decay into denormal numbers, which are slow.
            self._square += 1e-14
            self._mean[np.abs(self._mean) < 1e-20] = 0
        return np.divide(self._mean, np.sqrt(self._square, out=work), out=work)


class Soap(AdamW):
    """AdamW along the principal axes of each layer's gradients (Vyas and others, 2025).

    A step costs more, and far fewer are needed.
    """

    LARGEST_BATCH = 512
    LONGEST_SIDE = 400
    """The axes of a longer side would cost more than they save."""
    LONGEST_PAUSE = 40

    def __init__(self, network: Network, decay: float) -> None:
        super().__init__(network, decay)
        self._means, self._works = (Network(network.sizes, v) for v in (self._mean, self._work))
        self._sides = [
            _Side(index, transposed, size)
            for index, block in enumerate(network.blocks)
            for transposed, size in enumerate(block.shape)
            if size <= self.LONGEST_SIDE
        ]
        self._next_turn = 1

    def _direction(self, gradient: Network) -> np.ndarray:
        if self._steps < 16 or self._steps % 4 == 0:
            for side in self._sides:
                side.observe(gradient)
        if self._steps == self._next_turn:
            self._next_turn += min(1 + self._steps // 2, self.LONGEST_PAUSE)
            for side in self._sides:
                side.renew(self._means)
        for side in self._sides:
            side.turn(gradient, side.axes.T)
        change = super()._direction(gradient)
        for side in self._sides:
            side.turn(self._works, side.axes)
        return change


class _Side:
    """The inputs of one layer or, if `transposed`, its outputs."""

    MEMORY = 0.9

    def __init__(self, layer: int, transposed: int, size: int) -> None:
        self._layer, self._transposed = layer, transposed
        self._scatter = np.zeros((size, size), np.float32)
        self.axes = np.eye(size, dtype=np.float32)

    def observe(self, gradient: Network) -> None:
        block = gradient.blocks[self._layer]
        self._scatter *= self.MEMORY
        self._scatter += block.T @ block if self._transposed else block @ block.T

    def renew(self, mean: Network) -> None:
        """Find the axes anew, and carry the mean gradient over to them."""
        self._scatter[np.abs(self._scatter) < 1e-24] = 0
        axes = eigh(self._scatter, driver="evd", check_finite=False)[1]
        self.turn(mean, axes.T @ self.axes)
        self.axes = axes

    def turn(self, values: Network, rotation: np.ndarray) -> None:
        block = values.blocks[self._layer]
        block[:] = block @ rotation.T if self._transposed else rotation @ block
