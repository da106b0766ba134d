"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006)."""

from bakeoff import Classifier, Start, hookimpl
from bakeoff.plugins.classifiers._forests import COMPUTED, ONE_HOT, ROTATED, forest
from bakeoff.plugins.classifiers._size import FAIRLY_LARGE, MEDIUM, SMALL

STARTS = (
    Start({"max_features": 0.3}, COMPUTED, order=26, rows=SMALL),
    Start({"max_features": 0.2}, ROTATED, order=25, rows=MEDIUM),
    Start({"criterion": "entropy"}, ONE_HOT, order=29, rows=MEDIUM),
    Start({"max_features": 0.5}, order=25, rows=FAIRLY_LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [forest("extra_trees", "ExtraTreesClassifier", "Extremely randomised trees", STARTS)]
