import io
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import pytest

import bakeoff
from bakeoff.records import bundle

NEW = """customerID,tenure,Contract,Charges
N1,2,monthly,61.5
N2,,yearly,
N3,65,weekly,40
N4,30,,55.25
"""


@pytest.fixture
def expected(churn, command):
    """What `bakeoff predict` gives for rows with blanks and an unseen category."""
    Path("new.csv").write_text(NEW)
    command("predict", "churn", "new.csv", "--out", "expected.csv")
    return pd.read_csv("expected.csv").drop(columns="customerID")


@pytest.fixture
def model_uri(churn, records, command):
    command("studies")
    os.environ["MLFLOW_TRACKING_URI"] = records.uri
    return f"runs:/{records.by_name('churn')['churn'].info.run_id}/model"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_loaded_model_agrees_with_predict(model_uri, expected):
    import mlflow

    model, rows = mlflow.pyfunc.load_model(model_uri), pd.read_csv("new.csv")
    pd.testing.assert_frame_equal(model.predict(rows), expected[["prediction"]])
    for given in (rows, rows.convert_dtypes(), pd.read_csv(io.StringIO(NEW), dtype=str)):
        pd.testing.assert_frame_equal(model.predict(given, {"probabilities": True}), expected)
    for row in range(len(rows)):
        alone = model.predict(rows.iloc[[row], 1:], {"probabilities": True})
        pd.testing.assert_frame_equal(alone, expected.iloc[[row]])
    assert model.metadata.signature.inputs.required_input_names() == list(rows.columns[1:])


def test_the_served_model_agrees_with_predict(model_uri, expected, server_process, port):
    def post(body, content_type):
        address = f"http://127.0.0.1:{port}/invocations"
        request = Request(address, body.encode(), {"Content-Type": content_type})
        with build_opener(ProxyHandler({})).open(request) as answer:
            return pd.DataFrame(json.load(answer)["predictions"])

    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", model_uri, "-p", port]
    command += ["--host", "127.0.0.1", "--env-manager", "local"]
    os.environ["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    rows = json.loads(pd.read_csv("new.csv").to_json(orient="records"))
    with server_process(command, port):
        for part in (slice(None), slice(1, 2), slice(3, 4)):
            body = {"dataframe_records": rows[part], "params": {"probabilities": True}}
            answer = post(json.dumps(body), "application/json")
            pd.testing.assert_frame_equal(answer, expected[part].reset_index(drop=True))
        pd.testing.assert_frame_equal(post(NEW, "text/csv"), expected[["prediction"]])


def test_more_trials_log_a_new_model_and_keep_the_registered_one(model_uri, churn, command):
    import mlflow

    def file_of(uri):
        return Path(mlflow.artifacts.download_artifacts(uri), bundle.DATA).read_bytes()

    first = churn.model.read_bytes()
    mlflow.register_model(model_uri, "churn")
    assert command("resume", "churn", "--trials", 2, "--jobs", 0)[0] == 0
    assert file_of("models:/churn/1") == first != churn.model.read_bytes()
    assert file_of(model_uri) == churn.model.read_bytes()
    assert mlflow.register_model(model_uri, "churn").version == 2
    assert file_of("models:/churn/2") == churn.model.read_bytes()


def test_a_model_of_numbered_columns_takes_an_array(records):
    import mlflow

    cells = np.random.default_rng(0).normal(size=(80, 2))
    table = pd.DataFrame(cells).assign(label=np.where(cells[:, 1] > 0, 7, 3))
    study = bakeoff.tune(table, "label", trials=1, classifiers=["lda"], jobs=0, name="array")
    mlflow.set_tracking_uri(records.uri)
    model = mlflow.pyfunc.load_model(f"runs:/{records.by_name('array')['array'].info.run_id}/model")
    assert list(model.predict(cells)["prediction"]) == list(study.model.predict(cells))


def test_requirements_pin_the_libraries_and_the_plugins_that_are_used(tmp_path, monkeypatch):
    for name in ("used", "idle"):
        info = tmp_path / f"bakeoff_{name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: bakeoff-{name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[bakeoff]\n{name} = {name}\n")
    monkeypatch.syspath_prepend(tmp_path)
    versions = {"python": "3.11.7", "bakeoff": "0.1.0", "numpy": f"{version('numpy')}+local"}
    about = {
        "versions": versions | {"bakeoff-used": "1.0", "bakeoff-idle": "1.0"},
        "plugins": [{"package": "bakeoff-used", "version": "1.0"}],
    }
    pins = ["bakeoff==0.1.0", "bakeoff-used==1.0", f"numpy=={version('numpy')}"]
    assert bundle.requirements(about) == pins


def test_the_logged_model_takes_no_more_disk(tuned_project):
    (logged,) = tuned_project.glob("mlruns/artifacts/*/*/model.bakeoff")
    assert logged.samefile(tuned_project / "mlruns/studies/churn/model.bakeoff")
