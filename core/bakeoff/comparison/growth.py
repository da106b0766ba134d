"""How a family's time grows with the rows that it is trained on."""

import numpy as np
import pandas as pd

from bakeoff.comparison.results import Results

EXPONENTS = np.arange(0.05, 4.001, 0.01)
LEAST_GROWTH = 1.5
"""Times that grow by less than this factor are mostly overhead, and hide their exponent."""


def exponent(rows: np.ndarray, seconds: np.ndarray) -> float:
    """The p of seconds = overhead + c * rows ** p, by least relative error; NaN if none shows.

    A line through the logarithms would count the overhead as slow growth, and so make a
    quadratic learner look linear. `rows` ascend.
    """
    if len(rows) < 3 or seconds.min() <= 0 or seconds[-1] < LEAST_GROWTH * seconds[0]:
        return np.nan
    overhead = 1 / seconds
    work = (rows / rows[-1]) ** EXPONENTS[:, None] / seconds
    design = np.stack(np.broadcast_arrays(overhead, work), axis=-1)
    factors = np.linalg.pinv(design).sum(axis=-1)
    without_overhead = np.column_stack([np.zeros(len(work)), work.sum(1) / (work**2).sum(1)])
    factors = np.where((factors < 0).any(axis=1, keepdims=True), without_overhead, factors)
    errors = ((np.einsum("prf,pf->pr", design, factors) - 1) ** 2).sum(axis=1)
    return round(float(EXPONENTS[errors.argmin()]), 2)


def curves(results: Results) -> pd.DataFrame:
    """The mean score and median times of each table, family and size, the smallest size first."""
    measures = {"score": "mean", "fit_seconds": "median", "predict_seconds": "median"}
    keys, fits = ["dataset", "classifier", "rows"], results.scaling
    if fits is None or fits.empty:
        return pd.DataFrame(columns=[*keys, *measures])
    if "test_rows" in fits:
        most = fits.groupby("dataset")["test_rows"].transform("max")
        fits = fits.assign(predict_seconds=fits["predict_seconds"] * most / fits["test_rows"])
    return (
        fits.sort_values("rows", kind="stable")
        .groupby(keys, sort=False)
        .agg(measures)
        .reset_index()
    )


def exponents(results: Results) -> pd.DataFrame:
    """Each family's exponents on each table. One is NaN where the time hardly grew."""
    found = []
    for pair, curve in curves(results).groupby(["dataset", "classifier"], sort=False):
        rows, fit, predict = curve[["rows", "fit_seconds", "predict_seconds"]].to_numpy(float).T
        found.append((*pair, int(rows[-1]), fit[-1], exponent(rows, fit), exponent(rows, predict)))
    columns = ["dataset", "classifier", "rows", "fit_seconds", "fit_exponent", "predict_exponent"]
    return pd.DataFrame(found, columns=columns)
