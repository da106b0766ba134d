"""A recurrent network that reads a row's columns from left to right."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from bakeoff import InputError
from bakeoff.plugins.classifiers._torch_network import TorchClassifier

CELLS = {"gru": nn.GRU, "lstm": nn.LSTM, "elman": nn.RNN}
MOST_STEPS = 64
"""A wider table is read several columns at a step."""


class RecurrentClassifier(TorchClassifier):
    """Reads a column, or an image's line, at each step, and classifies from its states.

    `cell` is "gru", "lstm" or "elman". `TorchClassifier` explains the parameters of training.
    """

    def __init__(
        self,
        cell: str = "gru",
        hidden_size: int = 32,
        num_layers: int = 1,
        dropout: float = 0.0,
        epochs: int = 30,
        learning_rate: float = 0.01,
        weight_decay: float = 0.01,
        batch_size: int | None = None,
        image_shape: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.cell = cell
        self.hidden_size = hidden_size
        self.num_layers = num_layers
        self.dropout = dropout
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.image_shape = image_shape
        self.random_state = random_state

    def _network(self) -> nn.Module:
        if self.cell not in CELLS:
            raise InputError(f"The cell of an rnn is one of {', '.join(CELLS)}, not {self.cell!r}.")
        columns, size = self.n_features_in_, self.hidden_size
        width = math.ceil(columns / (self.image_shape[0] if self.image_shape else MOST_STEPS))
        cells = CELLS[self.cell](size, size, self.num_layers, batch_first=True)
        head = nn.Sequential(nn.Dropout(self.dropout), nn.Linear(2 * size, len(self.classes_)))
        return _Reader(math.ceil(columns / width), width, cells, head)


class _Reader(nn.Module):
    def __init__(self, steps: int, width: int, cells: nn.RNNBase, head: nn.Module) -> None:
        super().__init__()
        self.steps, self.width = steps, width
        self.embed = nn.Linear(width, cells.input_size)
        # A table's columns mean different things, so each step learns its own gain and offset.
        self.gain = nn.Parameter(torch.ones(steps, cells.input_size))
        self.offset = nn.Parameter(torch.zeros(steps, cells.input_size))
        self.cells = cells
        self.head = head

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        padded = nn.functional.pad(rows, (self.steps * self.width - rows.shape[1], 0))
        sequence = self.embed(padded.reshape(-1, self.steps, self.width))
        states, _ = self.cells(sequence * self.gain + self.offset)
        # The mean state gives the first columns a short path to the answer.
        return self.head(torch.cat([states[:, -1], states.mean(dim=1)], dim=1))
