import time
from pathlib import Path

import pandas as pd

import bakeoff
from running import in_mlflow, ranked, reasons, run, trials, tune

FAULTS = {
    "raises": "RuntimeError: no licence",
    "aborts": "signal 6",
    "exits": "SystemExit: 3",
    "hoards": "out of memory",
    "nan": "NaN",
    "misshapen": "shape",
    "unsavable": "no licence",
    "unloadable": "does not load",
    "moody": "no licence",
    "unmeasured": "no licence",
}


def test_each_fault_costs_only_its_own_trials_and_is_explained():
    working = {"sound", "prints", "moody", "miscosted", "gossips"}
    families = ",".join(sorted(working | FAULTS.keys()))
    summary = run(*tune(families, "--trials", 60, "--jobs", 1, "--memory", 0.5))

    assert ranked(summary) == working
    assert reasons(summary).keys() == FAULTS.keys()
    recorded = [reason for (reason,) in in_mlflow("SELECT value FROM tags WHERE key = 'reason'")]
    for family, words in FAULTS.items():
        assert words in reasons(summary)[family]
        assert family == "unmeasured" or reasons(summary)[family] in recorded
    assert summary["trials"] == 60


def test_a_family_that_keeps_failing_is_dropped():
    summary = run(*tune("raises", "--trials", 200, "--jobs", 1), code=1)
    assert "raises: RuntimeError: no licence" in summary
    assert len(trials()) < 15


def test_hangs_are_cut_off_within_the_budget():
    families, began = "logistic,hangs,freezes,unserved", time.monotonic()
    summary = run(*tune(families, "--budget", 20, "--jobs", 2))

    # The slack is for a machine that other tests keep busy.
    assert time.monotonic() - began < 20 + 5
    assert ranked(summary) == {"logistic"}
    assert reasons(summary).keys() == {"hangs", "freezes", "unserved"}
    assert all("time" in reason.lower() for reason in reasons(summary).values())
    assert len(bakeoff.load(summary["model"]).predict(pd.read_csv("table.csv"))) == 120


def test_when_every_family_fails_the_command_gives_the_reasons():
    families = "nan,freezes"
    message = run(*tune(families, "--trials", 2, "--jobs", 1, "--fit-limit", 2), code=1)

    assert "nan: ValueError: predict_proba returned NaN" in message
    assert "freezes: timed out" in message
    assert not Path("mlruns/studies/study/model.bakeoff").exists()
    assert in_mlflow("SELECT DISTINCT status FROM runs") == [("FAILED",)]
