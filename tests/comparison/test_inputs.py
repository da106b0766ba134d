import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bakeoff
from bakeoff import Classifier, InputError
from bakeoff.contract.registry import installed
from comparing import compare, no_pictures  # noqa: F401
from customers import command, customers


def saved(path, frame):
    Path(path).parent.mkdir(exist_ok=True)
    frame.to_csv(path, index=False, sep="\t" if path.endswith("tsv") else ",")
    return path


def test_files_with_one_stem_stay_apart():
    paths = ["a/train.csv", "b/train.csv", "c/x.csv", "c/x.tsv", "c/alone.csv"]
    comparison = compare([saved(path, customers(60, n)) for n, path in enumerate(paths)], ["zeror"])
    assert set(comparison.scores["dataset"]) == {"a/train", "b/train", "x.csv", "x.tsv", "alone"}
    assert len(set(comparison.export("out"))) == 10


def test_each_table_takes_the_columns_that_it_has():
    tables = {"a": customers(60), "b": customers(60).rename(columns={"y": "z", "noise": "n"})}
    facts = compare(tables, target=["y", "z"], drop="noise").results.datasets
    assert [facts[name].columns["number"] for name in "ab"] == [1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "why"}, "no such column"),
        ({"drop": ["nois"]}, "Did you mean 'noise'"),
        ({"holdout": 30.0}, "share of the rows"),
        ({"holdout": 0.3, "folds": 5}, "not both"),
        ({"holdout": 0.001}, "too few rows"),
        ({"folds": 1}, "from 2 up"),
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"classifiers": ["logistc"]}, "Did you mean 'logistic'"),
        ({"scatter": ["noise", "plan"]}, "numeric columns"),
        ({"time": "noise", "repeats": 2}, "cannot be repeated"),
    ],
)
def test_bad_input_is_named_and_leaves_no_study(options, message):
    with pytest.raises(InputError, match=message):
        compare(customers(60), **options)
    assert not list(Path().glob("mlruns/studies/*"))


def test_a_misspelt_target_does_not_fall_back_on_the_formats_own():
    with pytest.raises(InputError, match="no table has such a column"):
        compare(customers(60).rename(columns={"y": "class"}), target="plann")


def test_an_unavailable_family_shows_as_that(monkeypatch):
    absent = Classifier("absent", print, requires=("no_such_engine",))
    monkeypatch.setitem(installed().classifiers, "absent", absent)
    with pytest.raises(InputError, match="unavailable"):
        compare(customers(60), ["zeror", "absent"])
    comparison = compare(customers(60), ["zeror", "absent"], allow_unavailable=True)
    assert comparison.failures[0]["reason"].startswith("unavailable: it needs no_such_engine")
    assert list(comparison.ranks) == ["zeror"]


def test_exported_rows_are_the_sources_own():
    frame = customers(60).set_axis([5] * 60)
    frame["y"] = frame["y"].mask(np.arange(60) % 7 == 0)
    comparison = compare(frame)
    splits, predictions = map(pd.read_csv, comparison.export("out"))
    assert predictions["label"].tolist() == frame["y"].iloc[predictions["row"]].tolist()
    assert splits.query("side == 'test'")["row"].tolist() == predictions["row"].tolist()
    right = (predictions["label"] == predictions["prediction"]).groupby(predictions["split"])
    assert right.mean().tolist() == pytest.approx(comparison.split_scores["accuracy"].tolist())
    assert np.allclose(predictions[["p_left", "p_stayed"]].sum(axis=1), 1)


def test_a_class_of_one_row_trains_in_every_holdout():
    frame = customers(60)
    frame.loc[0, "y"] = "moved"
    assert all(0 in train for train, _ in compare(frame, holdout=0.3, repeats=3).splits("data"))


def test_a_scikit_learn_scorer_ranks():
    comparison = compare(customers(90), ["zeror", "logistic"], metric="neg_brier_score")
    assert list(comparison.ranks) == ["logistic", "zeror"]


def test_the_command_prints_json_and_a_table(capsys):
    paths = [saved(f"t{n}.csv", customers(60, n)) for n in range(2)]
    name = compare(paths, ["zeror", "lda", "cart"], name="c").name
    code, out, _ = command(capsys, "compare", "--extend", name, "--json")
    summary = json.loads(out)
    assert not code and len(summary["scores"]) == 6
    assert {"dataset", "classifier", "accuracy", "log_loss", "fit_seconds"} <= {
        *summary["scores"][0]
    }
    assert sum(summary["ranks"].values()) == 6 and 0 < summary["tests"]["friedman"]["p"] <= 1
    assert "too few tables" in command(capsys, "resume", name)[1]
    assert bakeoff.open_study(name).ranks == summary["ranks"]
