"""Random forests (Breiman, 2001)."""

from bakeoff import Classifier, Start, hookimpl
from bakeoff.plugins.classifiers._forests import forest
from bakeoff.plugins.classifiers._size import FAIRLY_LARGE, NOT_LARGE

STARTS = (
    Start({"criterion": "entropy"}, order=27, rows=NOT_LARGE),
    Start({"criterion": "entropy", "min_samples_leaf": 2}, order=40, rows=FAIRLY_LARGE),
)


@hookimpl
def bakeoff_classifiers() -> list[Classifier]:
    return [forest("random_forest", "RandomForestClassifier", "A random forest", STARTS)]
