import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path


def listed(command):
    code, output, _ = command("studies", "--json")
    assert code == 0
    return {entry["name"]: entry for entry in json.loads(output)}


def test_each_state_is_told_apart(churn, write, command):
    write("stopped").end("interrupted")
    write("broken").folder.journal.write_text("{\n")
    with write("torn").folder.journal.open("a") as journal:
        journal.write('{"event": "end", "sta')
    with write("busy").folder.locked():
        entries = listed(command)
    assert {name: entry["state"] for name, entry in entries.items()} == {
        "churn": "finished",
        "stopped": "interrupted",
        "broken": "damaged",
        "torn": "killed",
        "busy": "running",
    }
    assert entries["churn"]["bytes"] > churn.model.stat().st_size
    assert f"log_loss {entries['churn']['estimate']['value']:.4f}" in command("studies")[1]


def test_an_empty_folder_has_no_studies_and_stays_empty(command):
    assert listed(command) == {}
    assert "no studies" in command("studies")[1]
    assert not os.listdir()


def test_listing_imports_nothing_heavy(churn):
    command = [sys.executable, "-X", "importtime", "-m", "bakeoff", "studies"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "bakeoff.records.catalog" in imported
    assert not imported & {"mlflow", "sqlalchemy", "pandas", "optuna"}


def test_deleting_from_a_copy_leaves_no_trace_and_spares_the_original(
    churn, tuned_project, command
):
    assert command("studies", "delete", "churn")[0] == 0
    assert {path.name for path in Path("mlruns").rglob("*") if path.is_file()} <= {
        "mlflow.db",
        ".mlflow.db.lock",
    }
    with closing(sqlite3.connect("mlruns/mlflow.db")) as database:
        rows = [line for line in database.iterdump() if line.startswith("INSERT")]
    assert [row.split('"')[1] for row in rows] == ["alembic_version", "experiments", "workspaces"]
    assert list(tuned_project.rglob("MLmodel"))


def test_a_running_or_unknown_study_is_not_deleted(write, command):
    folder = write("busy").folder
    with folder.locked():
        code, _, error = command("studies", "delete", "busy")
    assert (code, "running" in error, folder.journal.exists()) == (2, True, True)
    code, _, error = command("studies", "delete", "bus")
    assert (code, "Did you mean 'busy'?" in error) == (2, True)


def test_a_study_stays_if_its_server_cannot_be_reached(write, command, port):
    folder = write("kept").folder
    os.environ["MLFLOW_TRACKING_URI"] = f"http://me:open-sesame@127.0.0.1:{port}"
    code, _, error = command("studies", "delete", "kept")
    assert (code, folder.journal.exists()) == (1, True)
    assert "sesame" not in error
