"""What format 1 stored must open in every later release. Never regenerate these files.

`model-1` has a member of every family that needs no extra, and `model-1-text` the preprocessors for
text. `model-1-flat` has the families and preprocessors that are stored as plain arrays.
`study-1.zip` is a project folder with a finished `tune` and `compare`. All rows are made up.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from mlflow import MlflowClient

import bakeoff

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", ["model-1", "model-1-text", "model-1-flat"])
def test_the_model_gives_the_answers_that_it_gave(name):
    expected = pd.read_csv(HERE / f"{name}-answers.csv")
    model = bakeoff.load(HERE / f"{name}.bakeoff")
    found = model.predict_proba(HERE / f"{name}-rows.csv")
    assert list(model.classes_) == list(expected.columns)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_study_resumes_with_its_trials_and_candidates():
    shutil.unpack_archive(HERE / "study-1.zip")
    before = bakeoff.open_study("golden").trials
    study = bakeoff.resume("golden", trials=2, data="churn.csv", jobs=0)
    assert len(before) == 4 and len(study.trials) == 6
    pd.testing.assert_frame_equal(study.trials[:4], before)

    earlier = {json.dumps(params) for params in before["params"]}
    assert earlier & {json.dumps(member.params) for member in study.model.members}
    assert (study.model.predict("churn.csv") == pd.read_csv("churn.csv")["Churn"]).mean() > 0.75
    client = MlflowClient(f"sqlite:///{Path('mlruns/mlflow.db').absolute()}")
    runs = client.search_runs([each.experiment_id for each in client.search_experiments()])
    assert [run.info.status for run in runs] == ["FINISHED"] * 7


def test_the_comparison_opens_with_its_scores_and_predictions():
    shutil.unpack_archive(HERE / "study-1.zip")
    comparison = bakeoff.open_study("golden-comparison")
    assert comparison.ranks == {"logistic": 1, "zeror": 2}
    assert len(comparison.predictions("churn")) == 240
