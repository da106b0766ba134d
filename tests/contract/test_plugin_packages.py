"""Third-party packages, installed by pip into a folder of the test's own."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"

RIDGE = """
from bakeoff import Classifier, Float, hookimpl

def build(params, task):
    from sklearn.linear_model import RidgeClassifier
    return RidgeClassifier(**params)

@hookimpl
def bakeoff_classifiers():
    return [Classifier(name="ridge", build=build, space={"alpha": Float(1e-3, 1e3, default=1.0, log=True)})]
"""  # noqa: E501

FAULTY = {
    "crashing": "raise RuntimeError('no licence')",
    "misspelt": RIDGE.replace("bakeoff_classifiers", "bakeoff_classifier"),
    "squatting": RIDGE.replace('"ridge"', '"logistic"'),
    "needy": RIDGE.replace('"ridge"', '"needy", requires="absent", install="pip install x"'),
    "loud": "import os\nos.write(1, b'banner')\n" + RIDGE.replace('"ridge"', '"loud"'),
    "chained": RIDGE.replace('"ridge"', '"chained", preprocessors="impute+standardise"'),
    "spaced": RIDGE.replace('"ridge"', '"spaced"').replace('{"alpha"', '{"tol": [1], "alpha"'),
    "eager": "import pandas\nprint('hello')\n" + RIDGE.replace('"ridge"', '"eager"'),
}


def python(site, *arguments, code=0):
    """Run a module with `site` on the path."""
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-m", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done


def install(site, *packages):
    offline = "--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check"
    python(site, "pip", "install", *offline, "--no-cache-dir", "--target", site, *packages)
    return site


def package_of(folder, modules):
    """A package with an entry point for each of these modules."""
    folder.mkdir()
    for name, code in modules.items():
        (folder / f"{name}.py").write_text(code)
    points = "\n".join(f'{name} = "{name}"' for name in modules)
    (folder / "pyproject.toml").write_text(f"""
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "{folder.name}"
version = "1"
[project.entry-points.bakeoff]
{points}
[tool.hatch.build]
include = ["*.py"]
""")
    return folder


def leaderboard(site, data, *options):
    done = python(site, "bakeoff", "tune", data, "--jobs", 1, "--json", "--out", "model", *options)
    result = json.loads(done.stdout)
    assert result["failures"] == []
    return [row["classifier"] for row in result["leaderboard"]]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=90), "town": rng.choice(["Ayr", "Ely"], 90)})
    frame["target"] = np.where(frame["x"] + rng.normal(size=90) > 0, "yes", "no")
    frame.to_csv("table.csv", index=False)
    return frame


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    return install(folder / "site", package_of(folder / "faulty", FAULTY | {"sound": RIDGE}))


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    if not find_spec("interpret"):
        pytest.skip("needs interpret-core")
    return install(tmp_path_factory.mktemp("site"), *EXAMPLES.glob("bakeoff-*"))


def test_a_new_plugin_reaches_the_leaderboard_with_no_edit(tmp_path, table):
    site = tmp_path / "site"
    python(site, "bakeoff", "plugins", "new", "my-model")
    install(site, "./my-model")
    assert "my-model" in leaderboard(site, "table.csv", "--classifiers", "my-model", "--trials", 2)
    assert len(python(site, "bakeoff", "predict", "model", "table.csv").stdout.splitlines()) == 91
    assert "1 passed" in python(site, "pytest", "my-model").stdout


@pytest.mark.parametrize(
    ("name", "message"), [("logistic", "is taken"), ("a b", "cannot name"), ("mine", "exists")]
)
def test_new_refuses_a_bad_name_and_overwrites_nothing(tmp_path, name, message):
    Path("mine").mkdir()
    assert message in python(tmp_path, "bakeoff", "plugins", "new", name, code=2).stderr
    assert list(Path().rglob("*")) == [Path("mine")]


def test_a_ten_line_plugin_takes_part_unasked_beside_broken_ones(tmp_path, table):
    modules = {"sound": RIDGE, "crashing": FAULTY["crashing"]}
    site = install(tmp_path / "site", package_of(tmp_path / "mixed", modules))
    assert "ridge" in leaderboard(site, "table.csv", "--trials", 6)


def test_broken_plugins_are_reported_and_the_rest_are_listed(faulty):
    done = python(faulty, "bakeoff", "plugins", "--json")
    listed = {each["name"]: each for each in json.loads(done.stdout)}
    assert (listed["ridge"]["kind"], listed["ridge"]["package"]) == ("classifier", "faulty")
    assert listed["ridge"]["available"]
    assert not listed["needy"]["available"]
    assert listed["logistic"]["package"] == "bakeoff"
    assert "crashing (faulty): it failed to load: RuntimeError: no licence" in done.stderr
    assert "Did you mean 'bakeoff_classifiers'?" in done.stderr
    assert "'logistic' is taken by bakeoff" in done.stderr
    assert "loud" in listed and not {"chained", "spaced"} & listed.keys()
    assert "Did you mean 'standardize'?" in done.stderr and "tol is [1]" in done.stderr


def test_the_listing_gives_the_command_that_installs_an_engine(faulty):
    listing = python(faulty, "bakeoff", "plugins").stdout
    assert "needy needs absent; install it with: pip install x" in listing


def test_check_passes_a_sound_plugin_and_says_what_to_fix_in_another(faulty):
    assert "'ridge' conforms" in python(faulty, "bakeoff", "plugins", "check", "ridge").stdout
    verdict = python(faulty, "bakeoff", "plugins", "check", "eager", code=1).stdout
    assert "imports pandas\n  Fix: Import inside" in verdict
    assert "no licence" in python(faulty, "bakeoff", "plugins", "check", "crashing", code=2).stderr


def test_the_examples_pass_their_own_tests(examples):
    arguments = "-p", "no:cacheprovider", "--import-mode=importlib"
    assert "6 passed" in python(examples, "pytest", *arguments, EXAMPLES).stdout


def test_the_examples_work_in_a_study(examples, table):
    table.to_stata("table.dta", write_index=False)
    assert "ebm" in leaderboard(examples, "table.dta", "--classifiers", "ebm", "--trials", 1)
    predictions = python(examples, "bakeoff", "predict", "model", "table.dta").stdout
    assert len(predictions.splitlines()) == 91
