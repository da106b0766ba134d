"""Rows whose true probabilities are known."""

import numpy as np

from bakeoff.data.rows import Rows


def draw(rng, count, prior=(0.8, 0.2), signal=1.0):
    """Rows and their calibrated probabilities."""
    y = rng.choice(len(prior), count, p=prior)
    evidence = rng.normal(size=(count, len(prior))) + signal * np.eye(len(prior))[y]
    odds = np.exp(signal * evidence) * prior
    return Rows(y, len(prior)), odds / odds.sum(axis=1, keepdims=True)
