"""A generated table for the benchmarks of faults, memory and scale."""

import numpy as np
import pandas as pd


def table(rows: int, columns: int, seed: int = 0) -> pd.DataFrame:
    """Numbers, of which every fifth column is a category, and a noisy `label` that depends on
    curves and products of them. Every seed draws other rows from the same law."""
    generator = np.random.default_rng(seed)
    X = generator.standard_normal((rows, columns)).round(4)
    law = np.random.default_rng(columns)
    logit = np.sin(X * law.uniform(0.5, 2, columns)) @ law.normal(size=columns)
    logit += (X * np.roll(X, 1, axis=1)) @ law.normal(scale=0.5, size=columns)
    frame = pd.DataFrame(X).add_prefix("x")
    levels = [f"level {letter}" for letter in "abcdefghijkl"]
    for name in frame.columns[4::5]:
        codes = np.clip(frame[name] * 2 + 6, 0, len(levels) - 1).astype(int)
        frame[name] = pd.Categorical.from_codes(codes, levels)
    noisy = 3 * logit / np.sqrt(columns) + generator.logistic(size=rows)
    return frame.assign(label=pd.Categorical.from_codes((noisy > 0).astype(int), ["no", "yes"]))
