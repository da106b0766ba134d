import os
import signal
import time
from pathlib import Path

import pandas as pd
import pytest

import bakeoff
from running import alive, descendants, ended, ranked, run, started, trials, tune, until


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]
)
def test_a_signal_saves_the_best_model_so_far(send, number):
    options = "--budget", "10m", "--jobs", 2, "--out", "best.bakeoff"
    with started(*tune("logistic,spawns", *options)) as study:
        until(lambda: trials() and Path("spawned").exists())
        family, sent = descendants(study), time.monotonic()
        send(study.pid, number)
        summary = ended(study, 130)

    assert time.monotonic() - sent < 15
    assert ranked(summary) == {"logistic"}
    assert any("bakeoff resume study" in warning for warning in summary["warnings"])
    assert set(bakeoff.load("best.bakeoff").predict(pd.read_csv("table.csv"))) == {"yes", "no"}
    until(lambda: not alive(family), 10)


def test_kill_9_leaves_no_process_not_even_a_frozen_plugins_own():
    with started(*tune("spawns", "--trials", 1, "--jobs", 1)) as study:
        until(Path("spawned").exists)
        family = descendants(study)
        study.kill()

    assert len(family) == 4, "the nursery, a worker, its child and the recorder"
    until(lambda: not alive(family), 10)


def test_a_family_that_was_cut_off_gets_its_trial_on_resume():
    with started(*tune("sound,gated", "--budget", "10m", "--jobs", 2)) as study:
        until(lambda: trials() and list(Path().glob("waiting-*")))
        os.killpg(study.pid, signal.SIGINT)
        assert ranked(ended(study, 130)) == {"sound"}
    Path("open").touch()

    summary = run("resume", "study", "--trials", 3, "--jobs", 1, "--json")
    assert ranked(summary) == {"sound", "gated"}
    assert summary["failures"] == []
