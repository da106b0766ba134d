import json
import os
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.preprocessing import FunctionTransformer

import bakeoff
from bakeoff.model import archive, plain
from bakeoff.model.serial import Unpacker, pack
from samples import churn, quick

DEFERRED = "bakeoff.plugins.preprocessors._deferred"
NEW = churn(50, seed=1).drop(columns="Churn")


@pytest.fixture
def model():
    return quick().model


def with_manifest(change):
    with zipfile.ZipFile("m.bakeoff") as old, zipfile.ZipFile("changed.bakeoff", "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(
                name, json.dumps(change(json.loads(data))) if name == "model.json" else data
            )
    return "changed.bakeoff"


def test_a_model_of_many_families_predicts_the_same_in_a_new_process():
    families = ["logistic", "lightgbm", "xgboost", "mlp", "extra_trees", "kernel_ridge", "knn"]
    model = quick(classifiers=families, trials=7, folds=2, out="m.bakeoff").model
    NEW.to_csv("new.csv", index=False)
    code = "import bakeoff; print(bakeoff.load('m.bakeoff').predict_proba('new.csv').tolist())"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    np.testing.assert_allclose(json.loads(printed.stdout), model.predict_proba(NEW), atol=1e-12)
    assert printed.stderr == b""


def test_the_usual_families_predict_without_importing_an_engine():
    for name in ["logistic", "lda", "qda", "lightgbm", "xgboost", "mlp", "extra_trees"]:
        quick(classifiers=[name], trials=1, folds=2, out=f"{name}.bakeoff")
    NEW.to_csv("new.csv", index=False)
    code = """import sys, glob, bakeoff
print([len(bakeoff.load(file).predict("new.csv")) for file in glob.glob("*.bakeoff")])
print({"sklearn", "skops", "lightgbm", "xgboost", "numba"} & set(sys.modules))"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert printed.stdout.decode().splitlines() == [str([50] * 7), "set()"]


def test_many_rows_in_threads_get_the_answers_that_few_get():
    families = ["logistic", "lightgbm", "mlp", "extra_trees", "kernel_ridge"]
    model = quick(classifiers=families, trials=5, folds=2).model
    rows = np.random.default_rng(0).integers(len(NEW), size=20_000)
    many = model.predict_proba(NEW.iloc[rows])
    np.testing.assert_allclose(many, model.predict_proba(NEW)[rows], atol=1e-7)


@pytest.mark.parametrize(
    ("name", "message"),
    [("subprocess.Popen", "no installed plugin"), (f"{DEFERRED}.builder", "not stored in this")],
)
def test_a_plain_blob_can_name_only_plain_classes_of_plugins(name, message):
    data = plain.MARK + archive.pack({"class": name, "fields": {}}, {})
    with pytest.raises((bakeoff.InputError, TypeError), match=message):
        Unpacker().unpack(pack(None, lambda _: data)[1])


def test_predictions_keep_the_index_and_a_study_name_opens_its_model():
    study = quick(name="first")
    shuffled = NEW.sample(frac=1, random_state=0)
    predicted = bakeoff.load("first").predict(shuffled)
    assert predicted.index.equals(shuffled.index)
    assert predicted.sort_index().equals(study.model.predict(NEW))
    assert pickle.loads(pickle.dumps(study.model)).predict(NEW).equals(study.model.predict(NEW))


def test_a_missing_plugin_is_named(model):
    model.about["plugins"].append(
        {"kind": "classifier", "name": "ebm", "package": "bakeoff-ebm", "version": "2.0"}
    )
    model.save("m.bakeoff")
    with pytest.raises(bakeoff.InputError, match="'ebm'.*bakeoff-ebm 2.0"):
        bakeoff.load("m.bakeoff")


def test_a_newer_format_is_refused(model):
    model.save("m.bakeoff")
    with pytest.raises(bakeoff.InputError, match="newer Bakeoff"):
        bakeoff.load(with_manifest(lambda manifest: manifest | {"format": 99}))


@pytest.mark.parametrize("keep", [0, 100, -50])
def test_a_damaged_file_is_a_clear_error(model, keep):
    model.save("m.bakeoff")
    Path("m.bakeoff").write_bytes(Path("m.bakeoff").read_bytes()[:keep])
    with pytest.raises(bakeoff.InputError, match="m.bakeoff is no Bakeoff model"):
        bakeoff.load("m.bakeoff")


def test_a_file_cannot_vouch_for_its_own_types(model):
    blobs = dict(model.blobs) | {
        model.members[0].pipelines[0].steps[0].blob: pack(FunctionTransformer(os.getcwd))[1]
    }
    about = model.about | {"trusted": ["posix", "posix.getcwd"]}
    replace(model, blobs=blobs, about=about).save("m.bakeoff")
    with pytest.raises(bakeoff.InputError, match="posix.getcwd, which no installed plugin"):
        bakeoff.load("m.bakeoff")


def test_a_trusted_package_does_not_lend_its_imports():
    def alias():
        pass

    alias.__module__, alias.__name__ = DEFERRED, "resolve_name"
    with pytest.raises(bakeoff.InputError, match="not defined there"):
        Unpacker().unpack(pack(FunctionTransformer(alias))[1])


def test_a_failed_save_leaves_the_old_file(model):
    model.save("m.bakeoff")
    before = Path("m.bakeoff").read_bytes()
    with pytest.raises(KeyError):
        replace(model, blobs={}).save("m.bakeoff")
    assert Path("m.bakeoff").read_bytes() == before
    assert sorted(os.listdir()) == ["m.bakeoff", "mlruns"]
