import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np
import psutil
import pytest
from sklearn.datasets import make_classification

from bakeoff import BakeoffError
from bakeoff.plugins.classifiers.h2o_deep_learning import estimator
from bakeoff.workers.watch import Timer
from families import family, fitted

NAME = "h2o_deep_learning"
SMALL = {"hidden": (12, 8), "epochs": 5}
X, Y = make_classification(240, 6, n_informative=5, n_redundant=0, n_classes=12, random_state=0)

pytestmark = pytest.mark.skipif(bool(family(NAME).unavailable()), reason="needs h2o and Java")


@pytest.fixture(scope="module")
def server():
    with family(NAME).resource() as server:
        yield server
        jvm = java_under(psutil.Process())
    assert not jvm.is_running()


def java_under(process):
    return next(child for child in process.children(recursive=True) if child.name() == "java")


def held_by(server):
    return server.ask("GET", "/3/Frames")["frames"] + server.ask("GET", "/3/Models")["models"]


@pytest.mark.parametrize("activation", family(NAME).space["activation"].options)
def test_numpy_predicts_what_h2o_does(server, monkeypatch, activation):
    export, answers = estimator._layers, []

    def predict_then_export(server, key, classes):
        frame = server.ask("GET", f"/3/Models/{key}")["models"][0]["data_frame"]["name"]
        server.ask("POST", f"/3/Predictions/models/{key}/frames/{frame}", predictions_frame="own")
        answers.append(
            np.genfromtxt(
                BytesIO(server.download("own").replace(b'"', b"")), delimiter=",", names=True
            )
        )
        server.remove("own")
        return export(server, key, classes)

    monkeypatch.setattr(estimator, "_layers", predict_then_export)
    model = fitted(NAME, X, Y, SMALL | {"activation": activation}, weights=1.0 + Y, resource=server)
    expected = np.column_stack([answers[0][f"p{label}"] for label in range(12)])
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-5)


def test_fits_at_the_same_time_agree_and_leave_nothing_behind(server):
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: fitted(NAME, X, Y, SMALL, resource=server), range(3)))
    for model in models[1:]:
        np.testing.assert_array_equal(model.predict_proba(X), models[0].predict_proba(X))
    assert held_by(server) == []


def test_a_refused_fit_says_why_and_leaves_nothing_behind(server):
    with pytest.raises(BakeoffError, match="dropout"):
        fitted(NAME, X, Y, {"input_dropout_ratio": 2}, resource=server)
    assert held_by(server) == []


def test_an_endless_fit_ends_with_its_time(server):
    model = fitted(NAME, X, Y, SMALL | {"epochs": 1e7}, resource=server, watch=Timer(0.5))
    assert model.predict_proba(X).shape == (240, 12)


def test_the_server_is_private(server):
    jvm = java_under(psutil.Process())
    with pytest.raises(BakeoffError, match="Unauthorized"):
        replace(server, password="wrong").ask("GET", "/3/Frames")
    assert server.password not in " ".join([*jvm.cmdline(), *jvm.parent().cmdline(), repr(server)])
    assert Path(jvm.cwd()).stat().st_mode & 0o077 == 0
    addresses = {each.laddr.ip.removeprefix("::ffff:") for each in jvm.net_connections()}
    assert addresses == {"127.0.0.1"}


def test_a_saved_model_needs_neither_java_nor_h2o(server):
    model = fitted(NAME, X, Y, SMALL, resource=server)
    saved = family(NAME).save(model)
    assert server.password.encode() not in saved
    Path("model").write_bytes(saved)
    np.save("rows", X)
    script = f"""
import sys, numpy
sys.modules["h2o"] = None
from bakeoff.plugins.classifiers.{NAME} import load
numpy.save("found", load(open("model", "rb").read()).predict_proba(numpy.load("rows.npy")))
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PATH": ""}, check=True)
    np.testing.assert_allclose(np.load("found.npy"), model.predict_proba(X))


def test_the_server_outlives_its_thread_but_not_a_killed_study():
    script = f"""
import threading
from bakeoff.plugins.classifiers.{NAME} import server
resource, entered = server(), []
thread = threading.Thread(target=lambda: entered.append(resource.__enter__()))
thread.start()
thread.join()
print(entered[0].ask("GET", "/3/Cloud")["cloud_size"], flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as study:
        assert study.stdout.readline() == b"1\n"
        jvm = java_under(psutil.Process(study.pid))
        folder = Path(jvm.cwd())
        study.kill()
    deadline = time.monotonic() + 30
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not jvm.is_running()
    assert not folder.exists()


def test_without_java_it_is_unavailable(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert "needs Java" in family(NAME).unavailable()
