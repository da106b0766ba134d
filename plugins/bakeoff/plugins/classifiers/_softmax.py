"""Scores as probabilities. Importing SciPy's softmax would take longer than a prediction."""

import numpy as np


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
