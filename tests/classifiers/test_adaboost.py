import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from families import OutOfTime, fitted, reloaded


@pytest.mark.parametrize(("classes", "depth"), [(2, 1), (4, 3), (3, 30)])
def test_the_saved_arrays_predict_as_scikit_learn_does(classes, depth):
    X, y = make_classification(300, 8, n_informative=5, n_classes=classes, random_state=0)
    model = fitted("adaboost", X[:200], y[:200], {"n_estimators": 20, "max_depth": depth})
    tree = DecisionTreeClassifier(max_depth=depth)
    expected = AdaBoostClassifier(tree, n_estimators=20, random_state=0).fit(X[:200], y[:200])
    found = reloaded("adaboost", model).predict_proba(X)
    np.testing.assert_allclose(found, expected.predict_proba(X))


def test_it_stops_at_the_deadline_with_a_usable_model():
    X, y = make_classification(random_state=0)
    model = fitted("adaboost", X, y, watch=OutOfTime())
    assert len(model.estimators_) == 1
    np.testing.assert_allclose(reloaded("adaboost", model).predict_proba(X), model.predict_proba(X))
