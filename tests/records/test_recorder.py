"""Every kind of store ends up matching the journal, as MLflow's own client reads it."""

import math
import os
import random
import socket
import sys
import time
from pathlib import Path

import pytest

from bakeoff.records import catalog, journal
from bakeoff.records.recorder import Recorder
from bakeoff.records.runs import Translator

REMOTE = ["mlflow_server", "postgres"]
every_store = pytest.mark.parametrize("uri", ["sqlite", *REMOTE], indirect=True)


def record(folder):
    with Recorder() as recorder:
        return recorder.finish(folder)


def deliver(folder):
    """What the recorder does, without the start of a process."""
    events = journal.read(folder.journal)
    with catalog.opened(os.environ.get("MLFLOW_TRACKING_URI")) as sink:
        sink.attach(events[0]["id"], folder.name)
        missing = list(sink.missing(Translator(folder).translate(events, last=True)))
        sink.write(missing)
    return len(missing)


@every_store
def test_a_tune_is_a_parent_run_with_a_child_for_each_trial(churn, records, command):
    churn.report.write_text("<h1>Report</h1>")
    Path("mlruns/mlflow.db").unlink()
    assert command("resume", "churn")[0] == 0
    events, runs, client = journal.read(churn.journal), records.by_name("churn"), records.client
    trials, result = [event for event in events if event["event"] == "trial"], events[-2]
    parent = runs.pop("churn")

    assert len(runs) == len(trials) == 6
    for trial in trials:
        run = runs[f"{trial['family']}-{trial['number']}"]
        assert run.info.status == "FINISHED"
        assert run.data.tags["mlflow.parentRunId"] == parent.info.run_id
        assert run.data.metrics["score"] == run.data.metrics["log_loss"] == trial["score"]
        assert run.data.metrics["fit_seconds"] == trial["fit_seconds"]
        assert run.data.params.keys() == {"family", "preprocessors", *trial["params"]}
        folds = sorted(
            client.get_metric_history(run.info.run_id, "fold_score"), key=lambda m: m.step
        )
        assert [fold.value for fold in folds] == trial["fold_scores"]

    assert parent.info.status == "FINISHED"
    assert parent.data.params["seed"] == "0"
    assert parent.data.tags["version.numpy"] == events[1]["versions"]["numpy"]
    assert parent.data.metrics["score"] == result["estimate"]["value"]
    assert parent.data.metrics["best.lda"] == min(
        t["score"] for t in trials if t["family"] == "lda"
    )
    (table,) = [each.dataset for each in parent.inputs.dataset_inputs]
    assert table.digest == parent.data.params["fingerprint"] == events[1]["data"]["fingerprint"]
    assert "Contract" in table.schema
    assert "yearly" not in repr(table)
    report = client.download_artifacts(parent.info.run_id, "report.html")
    assert Path(report).read_text() == "<h1>Report</h1>"
    assert len(client.get_run(parent.info.run_id).outputs.model_outputs) == 1

    import mlflow

    mlflow.set_tracking_uri(records.uri)
    board = client.load_table(parent.info.experiment_id, "leaderboard.json")
    assert list(board["classifier"]) == [row["classifier"] for row in result["leaderboard"]]
    model = mlflow.pyfunc.load_model(f"runs:/{parent.info.run_id}/model")
    row = {"tenure": 1, "Contract": "monthly", "Charges": 50}
    assert list(model.predict([row])["prediction"]) == ["Yes"]
    assert deliver(churn) == 0

    mlflow.register_model(f"runs:/{parent.info.run_id}/model", "kept")
    code, _, error = command("studies", "delete", "churn")
    assert (code, churn.model.exists()) == (2, True)
    assert "kept version 1" in error
    client.delete_registered_model("kept")
    assert command("studies", "delete", "churn")[0] == 0
    assert not records.runs("churn")


@every_store
def test_odd_names_and_values_are_recorded_and_spoil_nothing(records, write):
    study = write()
    params = {"a%b?": "x\0y", "../up": None, "family": "binomial", "long": "z" * 9000}
    metrics = {"auc (é)": math.nan, "huge": math.inf, "none": None}
    study.trial(family="<b>'é'</b>", params=params, metrics=metrics)
    study.trial(score=None, fold_scores=[], reason="ValueError: no")
    study.end()
    deliver(study.folder)
    runs = records.by_name(study.name)
    odd, failed = runs["<b>'é'</b>-0"].data, runs["tree-1"]
    assert odd.params["a_b_"] == "x y"
    assert (odd.params["family"], odd.params["family_"]) == ("<b>'é'</b>", "binomial")
    assert math.isnan(odd.metrics["auc _é_"])
    assert odd.metrics["huge"] == sys.float_info.max
    assert (failed.info.status, failed.data.tags["reason"]) == ("FAILED", "ValueError: no")
    assert "score" not in failed.data.metrics
    assert runs[study.name].data.params["scheduler"] == "tcp://me:***@127.0.0.1:1"


@every_store
def test_a_comparisons_runs_nest_change_and_go(records, write):
    study = write(kind="compare")

    def run(key, parent=None, **fields):
        study.append("run", key=key, parent=parent, name=key, status="FINISHED", **fields)

    run("iris", params={"rows": 150})
    run("knn", "iris", metrics={"accuracy": 0.5}, params={"k": 1})
    run("svm", "iris")
    run("fold", "svm")
    deliver(study.folder)
    run("knn", "iris", metrics={"accuracy": 0.9}, params={"k": 2, "p": 1})
    run("svm", deleted=True)
    run("svm", "iris", tags={"again": True})
    run("brief")
    run("brief", deleted=True)
    (study.folder.path / "paper").mkdir()
    (study.folder.path / "paper/ranks.tex").write_text("ranks")
    study.append("result", metrics={"friedman_p": 0.01}, artifacts=["paper", "absent.csv"])
    study.end()
    deliver(study.folder)

    runs = records.by_name(study.name)
    assert runs.keys() == {study.name, "iris", "knn", "svm"}
    assert runs["knn"].data.metrics == {"accuracy": 0.9}
    assert runs["knn"].data.params == {"k": "1", "p": "1"}
    assert runs["svm"].data.tags["again"] == "True"
    assert runs["svm"].data.tags["mlflow.parentRunId"] == runs["iris"].info.run_id
    assert runs[study.name].data.metrics == {"friedman_p": 0.01}
    (artifact,) = records.client.list_artifacts(runs[study.name].info.run_id, "paper")
    assert artifact.path == "paper/ranks.tex"
    assert deliver(study.folder) == 0


@every_store
def test_a_run_that_the_user_deleted_stays_deleted(records, write):
    study = write()
    study.trial()
    deliver(study.folder)
    records.client.delete_run(records.by_name(study.name)["tree-0"].info.run_id)
    study.trial()
    deliver(study.folder)
    assert records.by_name(study.name).keys() == {study.name, "tree-1"}


@every_store
def test_a_name_that_is_taken_in_the_store_is_not_shared(records, write):
    study = write()
    deliver(write().folder)
    records.client.create_experiment(study.name)
    deliver(study.folder)
    assert not records.runs(study.name)
    (own,) = records.client.search_experiments(filter_string=f"name LIKE '{study.name} (%'")
    assert len(records.runs(own.name)) == 1


@pytest.mark.parametrize("uri", ["mlflow_server"], indirect=True)
def test_runs_that_a_kill_left_half_made_are_completed_once(records, write):
    study = write()
    deliver(study.folder)
    study.trial()
    experiment = records.runs(study.name)[0].info.experiment_id
    for _ in range(2):
        records.client.create_run(experiment, tags={"bakeoff.lines": "3-0"}, run_name="tree-0")
    deliver(study.folder)
    trial = records.by_name(study.name)["tree-0"]
    assert (trial.info.status, trial.data.metrics["score"]) == ("FINISHED", 0.75)


def test_the_studys_run_follows_its_state(records, write, until):
    study = write()

    def status():
        return records.by_name(study.name)[study.name].info.status

    with Recorder() as recorder:
        assert recorder.finish(study.folder) == []
        assert status() == "KILLED"
        study.start()
        study.trial()
        recorder.follow(study.folder)
        until(lambda: len(records.runs(study.name)) == 2)
        assert status() == "RUNNING"
        study.end("failed", reason="The disk is full.")
        recorder.finish(study.folder)
        assert status() == "FAILED"
        study.start()
        study.end()
        recorder.finish(study.folder)
    parent = records.by_name(study.name)[study.name]
    assert (parent.info.status, parent.data.tags["reason"]) == ("FINISHED", "")


def test_kills_at_any_moment_lose_and_repeat_nothing(records, write):
    study, chance = write(kind="compare"), random.Random(0)
    for _ in range(12):
        with Recorder() as recorder:
            recorder.follow(study.folder)
            for _ in range(60):
                study.trial()
            time.sleep(chance.uniform(0, 0.35))
    study.end()
    assert record(study.folder) == []
    runs = records.by_name(study.name)
    assert len(runs) == study.trials + 1
    assert {run.info.status for run in runs.values()} == {"FINISHED"}


def test_studies_that_begin_together_share_a_new_store(records, write):
    studies = [write(kind="compare") for _ in range(3)]
    with Recorder() as one, Recorder() as two, Recorder() as three:
        pairs = list(zip((one, two, three), studies, strict=True))
        for recorder, study in pairs:
            recorder.follow(study.folder)
        for study in studies * 40:
            study.trial()
        assert [recorder.finish(study.folder) for recorder, study in pairs] == [[], [], []]
    assert [len(records.runs(study.name)) for study in studies] == [41, 41, 41]


@pytest.mark.parametrize("uri", REMOTE, indirect=True)
def test_records_arrive_when_a_store_returns(records, relay, write, until):
    study = write(kind="compare")
    deliver(write().folder)
    with Recorder() as recorder:
        recorder.follow(study.folder)
        study.trial()
        until(lambda: len(records.runs(study.name)) == 2)
        relay.cut()
        study.trial()
        until(lambda: recorder._status.problem)
        relay.mend()
        until(lambda: len(records.runs(study.name)) == 3)

        relay.cut()
        study.trial()
        study.end()
        (warning,) = recorder.finish(study.folder)
    assert f"`bakeoff resume {study.name}`" in warning
    assert "sesame" not in warning
    relay.mend()
    deliver(study.folder)
    assert [run.info.status for run in records.by_name(study.name).values()] == ["FINISHED"] * 4


def test_a_server_that_never_answers_is_given_up_on(write):
    study = write(kind="compare")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        os.environ["MLFLOW_TRACKING_URI"] = f"http://127.0.0.1:{silent.getsockname()[1]}"
        (warning,) = record(study.folder)
    assert "does not answer" in warning


def test_a_damaged_database_costs_a_warning_and_is_left_alone(write):
    study = write(kind="compare")
    Path("mlruns/mlflow.db").write_text("not a database")
    (warning,) = record(study.folder)
    assert "not a database" in warning
    assert Path("mlruns/mlflow.db").read_text() == "not a database"


def test_a_backlog_adds_to_the_time_needed(write):
    study = write(kind="compare")
    with Recorder() as recorder:
        recorder.finish(study.folder)
        idle = recorder.seconds_needed()
        for _ in range(500):
            study.trial()
        assert recorder.seconds_needed() > idle


def test_a_recorder_that_is_given_no_study_writes_nothing():
    with Recorder():
        time.sleep(0.3)
    assert not os.listdir()


def test_optuna_opens_a_study_for_each_family(churn):
    import optuna
    from optuna.storages.journal import JournalFileBackend

    storage = optuna.storages.JournalStorage(JournalFileBackend(str(churn.optuna)))
    trials = [event for event in journal.read(churn.journal) if event.get("family") == "logistic"]
    study = optuna.load_study(study_name="logistic", storage=storage)
    assert set(optuna.get_all_study_names(storage)) == {"logistic", "lda", "zeror"}
    assert [trial.value for trial in study.trials] == [trial["score"] for trial in trials]
    assert study.best_value == min(trial["score"] for trial in trials)
    assert study.trials[0].params["C"] == trials[0]["params"]["C"]


def test_the_callers_run_and_autologging_are_left_as_they_were(churn, records):
    import mlflow
    import mlflow.sklearn

    import bakeoff

    mlflow.set_tracking_uri(records.uri)
    mlflow.sklearn.autolog(log_models=False, log_datasets=False)
    try:
        with mlflow.start_run(experiment_id="0") as own:
            bakeoff.tune("churn.csv", "Churn", trials=1, classifiers=["lda"], jobs=1, name="inner")
            assert mlflow.active_run().info.run_id == own.info.run_id
        assert mlflow.get_tracking_uri() == records.uri
        assert not mlflow.utils.autologging_utils.autologging_is_disabled("sklearn")
    finally:
        mlflow.sklearn.autolog(disable=True)
    assert records.by_name("inner").keys() == {"inner", "lda-0"}
    (run,) = records.runs("Default")
    assert not run.data.params
