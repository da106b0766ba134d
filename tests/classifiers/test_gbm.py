import numpy as np
import pytest
from sklearn.datasets import make_classification

from families import OutOfTime, fitted, reloaded


@pytest.mark.parametrize(
    ("classes", "params"), [(2, {}), (4, {}), (2, {"loss": "exponential"}), (3, {"init": "zero"})]
)
def test_the_saved_arrays_predict_as_scikit_learn_does(classes, params):
    X, y = make_classification(300, 8, n_informative=5, n_classes=classes, random_state=0)
    model = fitted("gbm", X[:200], y[:200], {"n_estimators": 20} | params, weights=1.0 + y[:200])
    np.testing.assert_allclose(reloaded("gbm", model).predict_proba(X), model.predict_proba(X))


def test_it_stops_at_the_deadline():
    X, y = make_classification(random_state=0)
    assert fitted("gbm", X, y, watch=OutOfTime()).n_estimators_ == 1
