"""Made-up results of comparisons, for testing what is computed and drawn from them."""

import numpy as np
import pandas as pd

from bakeoff.comparison.results import DatasetFacts, Results
from bakeoff.comparison.statistics import Statistics
from bakeoff.comparison.tables import tables as all_tables

HOSTILE = [
    "<script>alert(1)</script>",
    r"$\frac{a}$ 5% & x_1^2 #~",
    '=HYPERLINK("x")|*b*',
    "[x](y) Ünï Ωж",
]


def results_of(
    scores, tables=None, metric="accuracy", noise=0.0, splits=1, classes=("no", "yes"), **more
):
    """`scores` gives each family's score on each table: a number, one a split, or None."""
    random = np.random.default_rng(0)
    tables = tables or [f"table{i}" for i in range(len(next(iter(scores.values()))))]
    rows, confusions = [], {}
    for place, (family, values) in enumerate(scores.items()):
        for table, value in zip(tables, values, strict=True):
            if value is None:
                continue
            each = value if np.ndim(value) else value + noise * random.normal(size=splits)
            rows += [
                {"dataset": table, "classifier": family, "split": split}
                | {"accuracy": 0.5, "log_loss": 0.6, metric: score}
                | {
                    "fit_seconds": 0.002 * 3 ** (place * 5 % 7) + place / 500,
                    "predict_seconds": 0.001,
                }
                | {"train_rows": 90, "test_rows": 10, "params": {"depth": 3, "rate": 0.125}}
                for split, score in enumerate(each)
            ]
            mistakes = random.integers(0, 12, (len(classes),) * 2)
            confusions[table, family] = mistakes + 150 * np.eye(len(classes), dtype=int)
    counts = {name: 100 + 50 * index for index, name in enumerate(classes)}
    facts = DatasetFacts(sum(counts.values()), {"number": 4, "category": 1}, counts, 0.01, 0.0)
    datasets = dict.fromkeys(tables, facts)
    more = {"confusions": confusions} | more
    return Results(metric, metric != "log_loss", "Ten folds.", datasets, pd.DataFrame(rows), **more)


def tables_of(scores, **more):
    return all_tables(Statistics(results_of(scores, **more)))
