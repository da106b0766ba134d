"""Builds a built-in family's estimator as a worker would, for tests of one family."""

import numpy as np

from bakeoff import Feature, Task
from bakeoff.contract.registry import installed
from bakeoff.contract.space import with_defaults
from bakeoff.workers.watch import CrossStop, Timer


def family(name):
    return installed().classifiers[name]


def fitted(name, X, y, params=None, *, kinds=None, weights=None, watch=None, **task_fields):
    classifier = family(name)
    kinds = kinds or ["number"] * X.shape[1]
    columns = tuple(Feature(f"x{index}", kind) for index, kind in enumerate(kinds))
    task = Task(len(y), len(np.unique(y)), columns, **task_fields)
    estimator = classifier.build(with_defaults(classifier.space, params), task)
    if classifier.fit:
        classifier.fit(estimator, X, y, weights, watch or Timer(None))
    else:
        estimator.fit(X, y, sample_weight=weights)
    return estimator


def reloaded(name, estimator):
    return family(name).load(family(name).save(estimator))


def watching(X, y):
    """A watch with these validation rows and no deadline."""
    return CrossStop(None, X, y, np.ones(len(y)), np.arange(len(y)) % 5)


class OutOfTime(Timer):
    def __init__(self):
        super().__init__(None)

    def used(self):
        return 1.0
