"""A real scheduler and real workers, each a process on 127.0.0.1."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from bakeoff import InputError
from bakeoff.workers import local
from running import (
    alive,
    descendants,
    ended,
    install,
    ranked,
    reasons,
    run,
    started,
    trials,
    tune,
    until,
    write_table,
)

distributed = pytest.importorskip("distributed")
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
NO_BAKEOFF = "import sys; sys.modules['bakeoff'] = None"


class Cluster:
    """Its processes work in a folder that the study does not share."""

    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self._plugin = install(folder / "site")
        self.gate = folder / "gate"
        self.gate.mkdir()
        self.address = f"tcp://127.0.0.1:{free_port()}"
        port = self.address.rpartition(":")[2]
        self.scheduler = self._start("scheduler", "--port", port, "--preload", NO_BAKEOFF)
        self.client = distributed.Client(self.address, timeout=120, set_as_default=False)
        stack.callback(self.client.close, timeout=5)

    def add_worker(self, *options, plugin=True):
        before = self.client.nthreads().keys()
        plain = "--nthreads", "1", "--no-nanny", "--local-directory", str(self._folder)
        extra = self._plugin if plugin else {"PYTHONPATH": ""}
        worker = self._start("worker", self.address, *plain, *options, environment=extra)
        (worker.address,) = until(lambda: self.client.nthreads().keys() - before)
        return worker

    def tasks(self):
        return self.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

    def _start(self, *arguments, environment=None):
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            env=os.environ | {"GATE": str(self.gate)} | (environment or {}),
            cwd=self._folder,
            stderr=subprocess.DEVNULL,
        )
        self._stack.callback(process.wait)
        self._stack.callback(process.kill)
        return process


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def cluster(tmp_path, tmp_path_factory, monkeypatch):
    write_table()
    with ExitStack() as stack:
        made = Cluster(tmp_path_factory.mktemp("cluster"), stack)
        monkeypatch.setenv("PYTHONPATH", install(tmp_path / "site")["PYTHONPATH"])
        monkeypatch.setenv("GATE", str(made.gate))
        yield made


def board(summary):
    return [{k: v for k, v in row.items() if k != "seconds"} for row in summary["leaderboard"]]


def test_the_leaderboard_is_the_local_one_though_workers_die_and_join(cluster):
    workers = [cluster.add_worker(), cluster.add_worker()]
    families, options = "gated,logistic,lda,sound,served", ("--trials", 24)
    with started(*tune(families, *options, "--scheduler", cluster.address)) as study:
        until(lambda: all((cluster.gate / f"waiting-{w.pid}").exists() for w in workers))
        orphans = descendants(workers[0])
        workers[0].kill()
        workers.append(cluster.add_worker())
        # The other is still at the gate, so the job that was lost can only go to the newcomer.
        until((cluster.gate / f"waiting-{workers[2].pid}").exists)
        (cluster.gate / "open").touch()
        remote = ended(study)

    assert remote["failures"] == []
    assert any(f"{workers[0].address} was lost" in line for line in remote["warnings"])
    here = run(*tune(families, *options, "--jobs", 1, name="local"))
    assert board(remote) == board(here)
    assert remote["estimate"] == here["estimate"]
    until(lambda: not alive(orphans) and not any(map(descendants, workers[1:])), 20)
    until(lambda: not cluster.tasks() and not list(cluster.gate.glob("server-*")), 20)


def test_compare_scores_the_same_on_a_worker_with_two_threads(cluster):
    cluster.add_worker("--nthreads", "2")
    write_table("other.csv", rows=90)
    command = "compare", "table.csv", "other.csv", "--classifiers", "lda,sound", "--json"
    command += "--trials", 2, "--folds", 2
    remote, here = run(*command, "--scheduler", cluster.address), run(*command, "--jobs", 1)
    losses = [[row["log_loss"] for row in each["scores"]] for each in (remote, here)]
    assert losses[0] == losses[1] and len(losses[0]) == 4


def test_a_bad_plugin_or_a_killed_study_leaves_the_worker_as_it_was(cluster):
    worker = cluster.add_worker()
    options = "--scheduler", cluster.address, "--memory", 0.5
    summary = run(*tune("sound,aborts,freezes,hoards", "--trials", 4, "--fit-limit", 4, *options))
    assert ranked(summary) == {"sound"}
    assert {family: reason.partition(":")[0] for family, reason in reasons(summary).items()} == {
        "aborts": "crashed",
        "freezes": "timed out",
        "hoards": "out of memory",
    }

    with started(*tune("served,spawns", "--trials", 2, *options, name="killed")) as study:
        until(lambda: trials("killed") and (cluster.gate.parent / "spawned").exists())
        family = descendants(worker)
        assert len(family) == 3 and list(cluster.gate.glob("server-*"))
        study.kill()
    until(lambda: not alive(family) and not descendants(worker), 20)
    until(lambda: not cluster.tasks() and not list(cluster.gate.glob("server-*")), 20)
    assert list(cluster.client.nthreads()) == [worker.address]


def test_workers_that_cannot_run_a_job_are_named_and_get_none(cluster):
    options = "--trials", 6, "--scheduler", cluster.address
    assert "has no workers" in run(*tune("lda", *options), code=2)

    bare = cluster.add_worker("--preload", NO_BAKEOFF)
    old = cluster.add_worker("--preload", "import bakeoff; bakeoff.__version__ = '0.0.1'")
    message = run(*tune("lda", *options), code=2)
    assert f"{bare.address} lacks Bakeoff" in message
    assert f"{old.address} has Bakeoff 0.0.1" in message

    plain = cluster.add_worker(plugin=False)
    summary = run(*tune("lda,sound", *options, name="without"))
    assert ranked(summary) == {"lda"}
    assert "lacks the classifier sound" in reasons(summary)["sound"]

    cluster.add_worker()
    summary = run(*tune("lda,sound", *options, name="with"))
    assert summary["failures"] == []
    assert any(f"{plain.address} lacks the classifier sound" in w for w in summary["warnings"])


def test_a_study_that_loses_its_scheduler_stops_and_can_be_resumed_here(cluster):
    cluster.add_worker()
    with started(*tune("sound,gated", "--trials", 4, "--scheduler", cluster.address)) as study:
        until(lambda: trials() and list(cluster.gate.glob("waiting-*")))
        cluster.client.close()
        cluster.scheduler.kill()
        assert "is gone" in ended(study, 1)
    (cluster.gate / "open").touch()
    assert ranked(run("resume", "study", "--jobs", 1, "--json")) == {"sound", "gated"}


def test_an_unreachable_scheduler_is_a_clear_error():
    write_table()
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        message = run(*tune("lda", "--scheduler", address), code=2)
    assert message.startswith(f"Error: Cannot reach a Dask scheduler at {address!r}")
    assert not Path("mlruns/studies").exists()


def test_without_dask_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(local, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install distributed"):
        local.open_executor(None, "tcp://127.0.0.1:1", None)
