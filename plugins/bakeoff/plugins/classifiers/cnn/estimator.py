"""A convolutional network: 2-D over an image, 1-D over any other row's columns."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from bakeoff.plugins.classifiers._torch_network import TorchClassifier

MOST_POSITIONS = 16
"""The feature maps are pooled down to at most this many positions before the dense layer."""
DENSE_UNITS = 64


class ConvolutionalClassifier(TorchClassifier):
    """`blocks` of convolution, ReLU and max pooling, and then a dense layer.

    The first block has `channels` filters, and each later one twice as many as the one before.
    `TorchClassifier` explains the parameters of training.
    """

    def __init__(
        self,
        blocks: int = 2,
        channels: int = 16,
        kernel_size: int = 3,
        dropout: float = 0.1,
        epochs: int = 30,
        learning_rate: float = 0.005,
        weight_decay: float = 0.01,
        batch_size: int | None = None,
        image_shape: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.blocks = blocks
        self.channels = channels
        self.kernel_size = kernel_size
        self.dropout = dropout
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.image_shape = image_shape
        self.random_state = random_state

    def _network(self) -> nn.Module:
        *sides, depth = self.image_shape or (self.n_features_in_, 1)
        convolve, pool = (
            (nn.Conv2d, nn.MaxPool2d) if self.image_shape else (nn.Conv1d, nn.MaxPool1d)
        )
        longest = math.isqrt(MOST_POSITIONS) if self.image_shape else MOST_POSITIONS
        layers: list[nn.Module] = [nn.Unflatten(1, (*sides, depth)), _ChannelsFirst()]
        for block in range(self.blocks):
            filters = self.channels * 2**block
            # Every block halves a side that is too long, and the last takes what is left.
            widest = math.inf if block == self.blocks - 1 else 2
            window = [int(min(math.ceil(side / longest), widest)) for side in sides]
            layers += [
                convolve(depth, filters, self.kernel_size, padding="same"),
                pool(window, ceil_mode=True),
                nn.ReLU(),
            ]
            sides = [math.ceil(side / step) for side, step in zip(sides, window, strict=True)]
            depth = filters
        return nn.Sequential(
            *layers,
            nn.Flatten(),
            nn.Dropout(self.dropout),
            nn.Linear(depth * math.prod(sides), DENSE_UNITS),
            nn.ReLU(),
            nn.Linear(DENSE_UNITS, len(self.classes_)),
        )


class _ChannelsFirst(nn.Module):
    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return images.movedim(-1, 1)
