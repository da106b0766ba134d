"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006)."""

from bakeoff import Classifier, Start, hookimpl
from bakeoff.plugins.classifiers._forests import forest
from bakeoff.plugins.classifiers._size import LARGE


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    starts = (
        Start({"max_features": 0.4}, order=13, rows=(0, LARGE)),
        Start({"max_features": 0.5}, order=16, rows=(LARGE, 60_000)),
    )
    return [forest("extra_trees", "ExtraTreesClassifier", "Extremely randomised trees", starts)]
