from bakeoff_clusters import build
from sklearn.datasets import make_circles
from sklearn.linear_model import LogisticRegression

from bakeoff import Feature, Task
from bakeoff.testing import check_preprocessor


def test_it_conforms():
    check_preprocessor("clusters")


def test_a_linear_model_can_then_separate_two_rings():
    X, y = make_circles(200, noise=0.05, factor=0.4, random_state=0)
    distances = build({"centres": 8}, Task(200, 2, (Feature("x"), Feature("y")))).fit_transform(X)
    assert LogisticRegression().fit(distances, y).score(distances, y) > 0.95
