"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006)."""

from bakeoff import Classifier, Start, hookimpl
from bakeoff.plugins.classifiers._forests import ONE_HOT, forest
from bakeoff.plugins.classifiers._size import FAIRLY_LARGE, MEDIUM, NOT_LARGE

STARTS = (
    Start({"max_features": 0.4}, order=13, rows=NOT_LARGE),
    Start({"criterion": "entropy"}, ONE_HOT, order=25, rows=MEDIUM),
    Start({"max_features": 0.5}, order=13.5, rows=FAIRLY_LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [forest("extra_trees", "ExtraTreesClassifier", "Extremely randomised trees", STARTS)]
