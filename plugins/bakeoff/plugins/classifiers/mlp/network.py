"""A ReLU network whose weights are one vector, so that an optimiser's step is a few NumPy calls."""

from itertools import pairwise

import numpy as np


def count_weights(sizes: list[int]) -> int:
    return sizes[0] + sum((before + 1) * after for before, after in pairwise(sizes))


class Network:
    """Views of a flat vector: a scale for each input, and then each layer's matrix and bias."""

    def __init__(self, sizes: list[int], flat: np.ndarray) -> None:
        self.sizes, self.flat, self.scale = sizes, flat, flat[: sizes[0]]
        self.blocks: list[np.ndarray] = []
        start = sizes[0]
        for before, after in pairwise(sizes):
            block = flat[start : start + (before + 1) * after].reshape(before + 1, after)
            self.blocks.append(block)
            start += block.size
        self.layers = [(block[:-1], block[-1]) for block in self.blocks]

    def initialise(self, random: np.random.Generator, prior: np.ndarray) -> None:
        self.scale[:] = 1
        for matrix, bias in self.layers:
            matrix[:] = random.normal(0, len(matrix) ** -0.5, matrix.shape)
            bias[:] = random.normal(0, 0.3, bias.shape)
        self.layers[-1][0][:] *= 0.1
        self.layers[-1][1][:] = np.log(prior)

    def forward(self, X: np.ndarray, masks: np.ndarray | None = None) -> list[np.ndarray]:
        """Each layer's input, and last the probabilities. `masks` drop hidden units."""
        values = [X * self.scale]
        for depth, (matrix, bias) in enumerate(self.layers):
            output = values[-1] @ matrix
            output += bias
            if depth < len(self.layers) - 1:
                np.maximum(output, 0, out=output)
                if masks is not None:
                    output *= masks[depth]
            values.append(output)
        output -= output.max(axis=1, keepdims=True)
        np.exp(np.maximum(output, -30, out=output), out=output)
        output /= output.sum(axis=1, keepdims=True)
        return values

    def backward(
        self, values: list[np.ndarray], error: np.ndarray, kept: float, into: "Network"
    ) -> None:
        """Write the gradient, given the `error` at the logits and the share of units `kept`."""
        for depth in reversed(range(len(self.layers))):
            matrix_gradient, bias_gradient = into.layers[depth]
            np.matmul(values[depth].T, error, out=matrix_gradient)
            error.sum(axis=0, out=bias_gradient)
            if depth:
                error = error @ self.layers[depth][0].T
                error *= values[depth] > 0
                if kept < 1:
                    error /= kept
        # The scales' gradient follows from the first matrix's, with no pass over the rows.
        first = np.einsum("ij,ij->i", into.layers[0][0], self.layers[0][0])
        np.divide(first, self.scale, out=into.scale)
