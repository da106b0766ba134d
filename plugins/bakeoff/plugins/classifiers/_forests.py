"""What random forests and extra trees share: a declaration."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from bakeoff import Choice, Classifier, Float, Int, Start, Task, Watch
from bakeoff.contract.space import Params
from bakeoff.plugins.classifiers._size import width

ORDINAL = "target_many+impute+ordinal"
ONE_HOT = "target_many+impute+one_hot"
TARGET = "impute+target"
ROTATED = "target_many+impute+standardize+whiten+ordinal"
COMPUTED = "target_many+impute+arithmetic+ordinal"
TIME_SHARE = 0.8
"""Predicting and saving take time in step with growing."""


def forest(name: str, kind: str, description: str, starts: Sequence[Start]) -> Classifier:
    """`kind` is the name of scikit-learn's class."""
    return Classifier(
        name,
        partial(_build, kind),
        {
            "n_estimators": Int(60, 300, default=100, log=True),
            "criterion": Choice(["gini", "entropy"]),
            "max_features": Float(0.05, 1.0, log=True),
            "min_samples_leaf": Int(1, 20, default=1, log=True),
        },
        description=description,
        preprocessors=(ORDINAL, ONE_HOT, TARGET, ROTATED, COMPUTED),
        starts=starts,
        cost=partial(_cost, 0.25 if kind.startswith("Extra") else 1.0),
        steady=True,
        max_rows=rows_for_a_forest,
        fit=_grow,
        save=_save,
        load=load_forest,
    )


def rows_for_a_forest(task: Task) -> int:
    """A tree keeps a count for every class at each node, and has up to two nodes a row."""
    return 4_000_000 // (8 + task.classes)


def _build(kind: str, params: Params, task: Task) -> Any:
    from sklearn import ensemble

    return getattr(ensemble, kind)(**{"random_state": task.seed, "n_jobs": task.threads} | params)


def _cost(effort: float, params: Params, task: Task) -> float:
    columns = width(task, one_hot=False)
    share = params.get("max_features")
    tried = share * columns if isinstance(share, float) else math.sqrt(columns)
    per_row = math.log2(task.rows + 1) * (2e-8 + 2.5e-8 * effort * tried)
    return params["n_estimators"] * (5e-4 + task.rows * per_row)


def _grow(forest: Any, X: Any, y: Any, weights: Any, watch: Watch) -> None:
    """Add trees in batches while there is time. The batches do not change the trees."""
    wanted, grown, X = forest.n_estimators, min(forest.n_estimators, 4), X.astype("float32")
    while True:
        forest.set_params(n_estimators=grown, warm_start=True).fit(X, y, sample_weight=weights)
        room = int(grown * (TIME_SHARE / max(watch.used(), 1e-9) - 1))
        if grown == wanted or room < 1:
            return
        grown = min(wanted, grown + room, 6 * grown)


def _save(forest: Any) -> bytes:
    import numpy as np
    from scipy import sparse

    from bakeoff.plugins.classifiers._flat_forest import flatten
    from bakeoff.plugins.classifiers._trees import nodes_of

    trees = [estimator.tree_ for estimator in forest.estimators_]
    shares = [tree.value[tree.children_left < 0, 0].astype(np.float32) for tree in trees]
    leaves = sparse.csr_array(np.concatenate(shares))
    return flatten(forest.n_features_in_, *nodes_of(trees), leaves)


def load_forest(data: bytes) -> Any:
    from bakeoff.plugins.classifiers._flat_forest import FlatForest

    return FlatForest(data)
