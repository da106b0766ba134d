import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

import bakeoff
from bakeoff import Classifier
from samples import churn

TABLE = churn(240)


def tuned(steady, **options):
    nearest = Classifier("nearest", lambda params, task: KNeighborsClassifier(9), steady=steady)
    options = {"budget": 60, "jobs": 0, "record": False} | options
    return bakeoff.tune(TABLE, "Churn", classifiers=[nearest], **options)


def rows_of_each_fit(study):
    fitted, (member,) = study.model.fitted(), study.model.members
    return [fitted[pipeline.blob].n_samples_fit_ for pipeline in member.pipelines]


@pytest.mark.parametrize(
    ("steady", "folds", "rows"),
    [(True, 3, [240]), (False, 3, [160] * 3), (True, 1, [240]), (False, 1, [240, 180])],
)
def test_a_fit_on_all_rows_replaces_steady_fits_and_joins_a_lone_unsteady_one(steady, folds, rows):
    assert rows_of_each_fit(tuned(steady, folds=folds)) == rows


def test_it_changes_no_score_and_is_in_the_saved_model():
    refitted, plain = tuned(True, out="model.bakeoff"), tuned(False)
    assert refitted.estimate == plain.estimate
    saved = bakeoff.load("model.bakeoff").predict_proba(TABLE)
    np.testing.assert_array_equal(saved, refitted.model.predict_proba(TABLE))
    assert not np.allclose(saved, plain.model.predict_proba(TABLE), atol=0.01)
