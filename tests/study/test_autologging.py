import mlflow
import mlflow.sklearn
import pytest
from sklearn.linear_model import LogisticRegression

import bakeoff
from samples import churn, quick


@pytest.fixture
def client(tmp_path):
    before = mlflow.get_tracking_uri()
    mlflow.set_tracking_uri(f"sqlite:///{tmp_path}/own.db")
    mlflow.sklearn.autolog(log_models=False, log_datasets=False)
    yield mlflow.MlflowClient()
    mlflow.sklearn.autolog(disable=True)
    mlflow.set_tracking_uri(before)


def test_fits_in_the_callers_process_are_not_autologged_but_her_own_still_are(client):
    table, own = churn(), [LogisticRegression()]
    with mlflow.start_run(experiment_id="0"):
        model = quick(classifiers=own).model
        bakeoff.refit(model, table, jobs=0, own=own)
        auto = bakeoff.AutoClassifier(trials=1, classifiers=own, jobs=0, record=False)
        auto.fit(table[["tenure"]], table.Churn).score(table, table.Churn)
    (run,) = client.search_runs(["0"])
    assert not run.data.params and not run.data.metrics
    with mlflow.start_run(experiment_id="0") as later:
        LogisticRegression(C=3).fit(table[["tenure"]], table.Churn)
    assert client.get_run(later.info.run_id).data.params["C"] == "3"
