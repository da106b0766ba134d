"""The real command, with workers, MLflow and a third party's plugin."""

import signal
from collections import Counter
from pathlib import Path

import pytest

from bakeoff.records import journal
from running import (
    alive,
    descendants,
    ended,
    in_mlflow,
    install,
    reasons,
    run,
    started,
    until,
    write_table,
)

FOLDER = Path("mlruns/studies/study")


@pytest.fixture(autouse=True)
def plugin(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", install(tmp_path / "site")["PYTHONPATH"])
    write_table()


def compare(classifiers, *more, tables=("table.csv",)):
    options = "--classifiers", classifiers, "--name", "study", "--folds", 2, "--jobs", 1, "--json"
    return "compare", *tables, *options, *more


def trials():
    path = FOLDER / "journal.jsonl"
    return [event for event in journal.read(path) if "trial" in event] if path.exists() else []


def kinds():
    tagged = "select value from tags join runs using (run_uuid) where key = 'bakeoff.kind'"
    return Counter(kind for (kind,) in in_mlflow(f"{tagged} and lifecycle_stage = 'active'"))


def test_a_bad_plugin_costs_only_its_own_scores():
    tables = [f"t{n}.csv" for n in range(3)]
    for rows, path in enumerate(tables, 60):
        write_table(path, rows)
    options = "--trials", 1, "--fit-limit", "2s"
    summary = run(*compare("sound,prints,raises,nan,hangs", *options, tables=tables))
    assert set(summary["ranks"]) == {"sound", "prints"}
    why = reasons(summary)
    assert "no licence" in why["raises"] and "NaN" in why["nan"]
    assert why["hangs"].startswith("dropped after failing on 2 tables: timed out")
    assert kinds() == {"compare": 1, "table": 3, "family": 15, "trial": 6}
    assert in_mlflow("select count(*) from runs where status = 'FAILED'") == [(9,)]
    for name in ("report.html", "study.toml", "tables/accuracy.tex"):
        assert (FOLDER / name).stat().st_size


def test_if_every_family_fails_the_command_gives_the_reasons():
    assert "no licence" in run(*compare("raises", "--trials", 2), code=1)


def test_it_survives_ctrl_c_and_a_kill_but_not_an_edit(tmp_path):
    with started(*compare("slow,sound", "--trials", 10)) as process:
        until(trials)
        process.send_signal(signal.SIGINT)
        assert reasons(ended(process, 130))["slow"] == "unfinished"
    done = len(trials())
    with started("resume", "study") as process:
        until(lambda: len(trials()) > done)
        helpers = descendants(process)
    until(lambda: not alive(helpers))
    kept = trials()

    source = tmp_path / "site/unruly.py"
    code = source.read_text()
    source.write_text(f"{code}\n# edited\n")
    assert "never mixed" in run("resume", "study", code=2)
    source.write_text(code)
    assert set(run("resume", "study", "--json")["ranks"]) == {"slow", "sound"}
    assert trials()[: len(kept)] == kept and len(trials()) == 40

    source.write_text(f"{code}\n# edited\n")
    summary = run("compare", "--extend", "study", "--redo", "sound", "--json")
    assert any("'slow'" in note and "has changed" in note for note in summary["warnings"])
    assert len(trials()) == 60
    assert kinds() == {"compare": 1, "table": 1, "family": 2, "trial": 40}
    assert not in_mlflow("select 1 from runs where status = 'RUNNING'")
