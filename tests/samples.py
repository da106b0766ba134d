"""Small made-up tables, and a cheap way to tune them."""

import numpy as np
import pandas as pd

import bakeoff


def churn(rows=300, seed=0):
    """Short tenure, a monthly contract and high charges each make a customer likelier to leave."""
    random = np.random.default_rng(seed)
    tenure = random.integers(0, 72, rows)
    contract = random.choice(["Month-to-month", "One year", "Two year"], rows)
    charges = random.uniform(20, 120, rows).round(2)
    odds = 1 - tenure / 10 + 2.5 * (contract == "Month-to-month") + (charges - 70) / 25
    return pd.DataFrame(
        {
            "customerID": [f"{seed}{index:04}-C" for index in random.permutation(rows)],
            "tenure": tenure,
            "Contract": contract,
            "MonthlyCharges": charges,
            "Churn": np.where(odds + random.logistic(size=rows) > 0, "Yes", "No"),
        }
    )


def quick(table=None, target="Churn", **options):
    """A study in this process, with no MLflow records."""
    defaults = {"trials": 3, "classifiers": ["logistic", "lda"], "jobs": 0, "record": False}
    return bakeoff.tune(churn() if table is None else table, target, **defaults | options)
