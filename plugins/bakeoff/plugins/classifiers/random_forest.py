"""Random forests (Breiman, 2001)."""

from bakeoff import Classifier, Start, hookimpl
from bakeoff.plugins.classifiers._forests import forest
from bakeoff.plugins.classifiers._size import LARGE


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    starts = (
        Start({"criterion": "entropy"}, order=22, rows=(0, LARGE)),
        Start({"min_samples_leaf": 3}, order=50, rows=(LARGE, float("inf"))),
    )
    return [forest("random_forest", "RandomForestClassifier", "A random forest", starts)]
