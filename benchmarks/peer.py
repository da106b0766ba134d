"""One peer on one table, as a whole process: read, fit, predict.

race.py runs this file with the peers' own Python, so it imports nothing from Bakeoff.
It writes what `bakeoff predict` writes: one `p_<label>` column for each class.
"""

import argparse
import os
import secrets
import socket
import subprocess
import time
from pathlib import Path

import pandas as pd

TARGET = "target"
CORES = os.cpu_count() or 1


def autogluon(train: pd.DataFrame, test: pd.DataFrame, seconds: int, preset: str) -> pd.DataFrame:
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor(TARGET, eval_metric="log_loss", path="autogluon", verbosity=2)
    predictor.fit(train, time_limit=seconds, presets=preset, num_cpus=CORES)
    return predictor.predict_proba(test)


def flaml(train: pd.DataFrame, test: pd.DataFrame, seconds: int, _: str) -> pd.DataFrame:
    from flaml import AutoML

    automl = AutoML()
    automl.fit(
        dataframe=train,
        label=TARGET,
        task="classification",
        metric="log_loss",
        time_budget=seconds,
        n_jobs=CORES,
        seed=0,
    )
    return pd.DataFrame(automl.predict_proba(test), columns=automl.classes_)


def h2o_automl(train: pd.DataFrame, test: pd.DataFrame, seconds: int, _: str) -> pd.DataFrame:
    import h2o
    from h2o.automl import H2OAutoML

    with private_jvm(Path(h2o.__file__).parent / "backend" / "bin" / "h2o.jar") as jvm:
        try:
            frame = h2o.H2OFrame(train, column_types={TARGET: "enum"})
            automl = H2OAutoML(max_runtime_secs=seconds, sort_metric="logloss", seed=0)
            automl.train(y=TARGET, training_frame=frame)
            types = {name: kind for name, kind in frame.types.items() if name != TARGET}
            scored = automl.leader.predict(h2o.H2OFrame(test, column_types=types))
            return scored.as_data_frame().drop(columns="predict")
        finally:
            jvm.kill()


def private_jvm(jar: Path) -> subprocess.Popen[bytes]:
    """Start H2O on the loopback with a password; `h2o.init` would multicast for peers."""
    import h2o

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    password = secrets.token_hex()
    Path("nodes").write_text(f"127.0.0.1:{port}\n")
    Path("login").write_text(f"race: {password}\n")
    jvm = subprocess.Popen(
        ["java", "-Dsys.ai.h2o.telemetry.disabled=true", "-jar", str(jar)]
        + ["-ip", "127.0.0.1", "-web_ip", "127.0.0.1", "-port", str(port), "-flatfile", "nodes"]
        + ["-hash_login", "-login_conf", "login", "-disable_net", "-disable_flow"]
    )
    while jvm.poll() is None:
        try:
            h2o.connect(ip="127.0.0.1", port=port, auth=("race", password), verbose=False)
            return jvm
        except (h2o.exceptions.H2OConnectionError, h2o.exceptions.H2OServerError):
            time.sleep(0.2)
    raise RuntimeError("H2O's JVM did not start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="flaml, h2o or autogluon:PRESET")
    parser.add_argument("seconds", type=int)
    arguments = parser.parse_args()
    tool, _, preset = arguments.peer.partition(":")
    fit = {"autogluon": autogluon, "flaml": flaml, "h2o": h2o_automl}[tool]
    train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
    fit(train, test, arguments.seconds, preset).add_prefix("p_").to_csv("out.csv", index=False)


if __name__ == "__main__":
    main()
