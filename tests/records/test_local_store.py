import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bakeoff.records import local


def structure(database):
    """Columns, keys, indexes and triggers, in an order that no hash seed changes."""
    with closing(sqlite3.connect(database)) as connection:
        found = connection.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
        shapes = {name: sorted(sql.replace(",", " ").split()) for name, sql in found}
        return shapes, connection.execute("SELECT * FROM alembic_version, workspaces").fetchall()


def test_the_snapshot_equals_what_mlflows_migrations_make(tmp_path):
    fresh = local.snapshot(tmp_path / "scratch.db")
    if fresh.splitlines()[0] != local.SNAPSHOT.read_text().splitlines()[0]:
        pytest.skip("This MLflow has other migrations. docs/records.md says how to renew the file.")
    local.connect(tmp_path / "restored.db").close()
    assert structure("restored.db") == structure("scratch.db")


def test_another_mlflow_makes_its_own_tables(tmp_path, monkeypatch):
    from mlflow import MlflowClient

    stale = tmp_path / "stale.sql"
    stale.write_text("-- From another MLflow\nCREATE TABLE runs (id);")
    monkeypatch.setattr(local, "SNAPSHOT", stale)
    local.connect(tmp_path / "migrated.db").close()
    assert MlflowClient(local.uri_of(tmp_path / "migrated.db")).create_experiment("new") == "1"


def test_a_kill_during_first_use_leaves_no_database(tmp_path, monkeypatch):
    def cut_short(script, draft):
        Path(f"{draft}-journal").write_text("half")
        draft.write_text("half")
        raise KeyboardInterrupt

    database = tmp_path / "mlflow.db"
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(local, "_restore", cut_short)
        patch.setattr(local, "_migrate", lambda draft: cut_short("", draft))
        local.connect(database)
    assert not database.exists()
    local.connect(database).close()
    assert "runs" in structure(database)[0]
    assert not list(tmp_path.glob("*draft*"))


def test_reports_and_models_open_after_the_project_has_moved(churn, command, monkeypatch, tmp_path):
    import mlflow

    def open_store():
        mlflow.set_tracking_uri(local.uri_of(Path("mlruns/mlflow.db").absolute()))
        runs = mlflow.search_runs(experiment_names=["churn"], filter_string="run_name = 'churn'")
        return runs["run_id"][0]

    command("studies")
    mlflow.register_model(f"runs:/{open_store()}/model", "churn")
    moved = tmp_path / "100% moved #2 é"
    moved.mkdir()
    shutil.move("mlruns", moved)
    monkeypatch.chdir(moved)
    command("studies")

    run_id = open_store()
    report = mlflow.artifacts.load_text(f"runs:/{run_id}/report.html")
    assert report == Path("mlruns/studies/churn/report.html").read_text()
    row = {"tenure": 69, "Contract": "yearly", "Charges": 50}
    for model in (f"runs:/{run_id}/model", "models:/churn/1"):
        assert list(mlflow.pyfunc.load_model(model).predict([row])["prediction"]) == ["No"]
