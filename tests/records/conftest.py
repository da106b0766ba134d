"""Real stores on 127.0.0.1, a real tuned study, and journals that are written by hand."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import customers
import running
from bakeoff.records import local, store
from bakeoff.records.journal import Journal

HOST = "127.0.0.1"
PASSWORD = "open-sesame"
IN_CI = os.environ.get("CI") == "true"


def find_program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if found is None:
        (pytest.fail if IN_CI else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def serving(command, port, **options):
    """Runs a server until the block ends, and then ends all that it started."""
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)

    def listens():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex((HOST, port)) == 0

    try:
        running.until(listens)
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(5)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def until():
    return running.until


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def server_process():
    return serving


@pytest.fixture
def chromium():
    return find_program("chromium")


@pytest.fixture(autouse=True)
def own_environment():
    """Commands set MLflow's variables, and so does `mlflow.set_tracking_uri`."""
    before = dict(os.environ)
    yield
    if "mlflow" in sys.modules:
        sys.modules["mlflow"].set_tracking_uri(None)
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def command(capsys):
    """Runs the command line in this process, for its exit code, stdout and stderr."""

    def run(*arguments):
        capsys.readouterr()
        return customers.command(capsys, *arguments)

    return run


@pytest.fixture(scope="session")
def mlflow_server(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    local.connect(folder / "server.db").close()
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", port]
    command += ["--workers", 1, "--backend-store-uri", local.uri_of(folder / "server.db")]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(command, port, cwd=folder, env=environment):
        from mlflow import MlflowClient

        MlflowClient(f"http://{HOST}:{port}").search_experiments()
        yield f"http://analyst:{PASSWORD}@{HOST}:{port}"


@pytest.fixture(scope="session")
def postgres():
    programs = Path(find_program("initdb", *Path("/usr/lib/postgresql").glob("*/bin"))).parent
    psycopg = import_module("psycopg") if IN_CI else pytest.importorskip("psycopg")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
            options["user"] = "postgres"
        initialise = [programs / "initdb", "-D", "data", "-U", "analyst", "-A", "trust", "-N"]
        subprocess.run([*initialise, "-E", "UTF8"], check=True, **options)
        command = [programs / "postgres", "-D", "data", "-h", HOST, "-p", port, "-k", folder, "-F"]
        uri = f"postgresql://analyst:{PASSWORD}@{HOST}:{port}/postgres"

        def accepts():
            with suppress(psycopg.OperationalError), psycopg.connect(uri):
                return True

        with serving(command, port, **options):
            running.until(accepts)
            yield uri


@pytest.fixture
def uri(request):
    """Points the records at one kind of store: sqlite by default, mlflow_server or postgres."""
    kind = getattr(request, "param", "sqlite")
    if kind == "sqlite":
        return local.uri_of(local.database_of(store.default_store()))
    os.environ["MLFLOW_TRACKING_URI"] = request.getfixturevalue(kind)
    return os.environ["MLFLOW_TRACKING_URI"]


class Relay:
    """Passes connections on to a server, and can be cut like a cable."""

    def __init__(self, uri):
        self._to, self._port = int(uri.rpartition(":")[2].partition("/")[0]), free_port()
        self.uri = uri.replace(f":{self._to}", f":{self._port}")
        self.mend()

    def mend(self):
        self._sockets = [socket.create_server((HOST, self._port))]
        threading.Thread(target=self._accept, args=self._sockets[:1], daemon=True).start()

    def cut(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                pair = listener.accept()[0], socket.create_connection((HOST, self._to))
                self._sockets += pair
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture
def relay(uri):
    relay = Relay(uri)
    os.environ["MLFLOW_TRACKING_URI"] = relay.uri
    yield relay
    relay.cut()


class Records:
    """Reads a store with MLflow's own client."""

    def __init__(self, uri):
        self.uri = uri

    @property
    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(self.uri)

    def runs(self, name):
        experiment = self.client.get_experiment_by_name(name)
        return self.client.search_runs([experiment.experiment_id]) if experiment else []

    def by_name(self, name):
        runs = self.runs(name)
        named = {run.info.run_name: run for run in runs}
        assert len(named) == len(runs)
        return named


@pytest.fixture
def records(uri):
    return Records(uri)


class Writer:
    """A study whose journal a test writes."""

    def __init__(self, name=None, kind="tune"):
        self.name = name or f"study-{uuid.uuid4().hex[:8]}"
        settings = {"seed": 7, "record": True, "scheduler": f"tcp://me:{PASSWORD}@{HOST}:1"}
        with store.new_study(self.name, "", kind, source=None, settings=settings) as folder:
            self.folder, self.append, self.trials = folder, Journal(folder.journal).append, 0
        self.start()

    def start(self):
        self.append("start", metric="accuracy", greater_is_better=True, spaces={})

    def trial(self, **changes):
        fields = {"number": self.trials, "family": "tree", "preprocessors": "impute"}
        fields |= {"params": {"depth": 3}, "started": time.time(), "score": 0.75, "metrics": {}}
        fields |= {"fold_scores": [0.5, 1.0], "fit_seconds": 0.1, "predict_seconds": 0.01}
        fields |= dict.fromkeys(("reason", "repeat_of", "max_rows"))
        self.append("trial", **fields | changes)
        self.trials += 1

    def end(self, state="finished", **fields):
        self.append("end", state=state, **fields)


@pytest.fixture
def write():
    return Writer


@pytest.fixture(scope="session")
def tuned_project(tmp_path_factory):
    """A folder in which `bakeoff tune` made the study "churn"."""
    folder, random, rows = tmp_path_factory.mktemp("project"), np.random.default_rng(0), 240
    table = pd.DataFrame({"customerID": [f"C{row:05}" for row in range(rows)]})
    table["tenure"] = random.integers(0, 70, rows)
    table["Contract"] = random.choice(["monthly", "yearly", "biennial"], rows)
    table["Charges"] = random.normal(50, 9, rows).round(2)
    risk = table["tenure"] - 20 * (table["Contract"] == "monthly") + random.normal(0, 12, rows)
    table.assign(Churn=np.where(risk < 22, "Yes", "No")).to_csv(folder / "churn.csv", index=False)
    command = [sys.executable, "-m", "bakeoff", "tune", "churn.csv", "--target", "Churn"]
    command += ["--name", "churn", "--jobs", "0", "--trials", "6"]
    environment = {k: v for k, v in os.environ.items() if k != "MLFLOW_TRACKING_URI"}
    command += ["--classifiers", "logistic,lda,zeror"]
    subprocess.run(command, cwd=folder, env=environment, check=True)
    return folder


@pytest.fixture
def churn(tuned_project, tmp_path):
    """That study in a copy of its project, whose records still point at the original."""
    shutil.copytree(tuned_project, tmp_path, dirs_exist_ok=True)
    return store.find_study("churn")
