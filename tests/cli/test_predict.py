import csv
import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bakeoff
from bakeoff.cli.main import main
from bakeoff.data.predictions import prediction_table
from bakeoff.plugins.loaders import chunks

QUICK = {"trials": 1, "classifiers": ["logistic"], "jobs": 0, "record": False}
BIG = 9_000_000_000_000_000_001


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    generator = np.random.default_rng(0)
    x = generator.normal(size=120)
    frame = pd.DataFrame({"id": BIG + np.arange(120), "x": x, "plan": ["a", "b", "NA"] * 40})
    frame["y"] = np.where(x + generator.normal(0, 0.3, 120) > 0.4, "=yes", "1.0")
    frame.to_csv(folder / "train.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        bakeoff.tune("train.csv", target="y", **QUICK).model.save("model.bakeoff")
    return folder / "model.bakeoff"


@pytest.fixture
def predict(trained, capsys):
    def run(text, *arguments):
        Path("new.csv").write_text(text)
        with pytest.raises(SystemExit) as ended:
            main(["predict", str(trained), "new.csv", *arguments])
        return ended.value.code, *capsys.readouterr()

    return run


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def test_each_row_gets_its_identifier_a_prediction_and_probabilities(predict):
    code, out, _ = predict(f"plan,x,extra,id\na,3,1,{BIG}\nnew,-3,1,007\n,,,\nb,inf,1,=A1\n")
    header, *body = rows(out)
    assert (code, header) == (0, ["id", "prediction", "p_1.0", "p_=yes"])
    assert [row[0] for row in body] == [str(BIG), "007", "", "'=A1"]
    assert [row[1] for row in body[:2]] == ["'=yes", "1.0"]
    assert [float(row[2]) + float(row[3]) for row in body] == pytest.approx([1] * 4)


def test_an_empty_table_gives_a_header(predict):
    assert predict("x,plan\n")[:2] == (0, "prediction,p_1.0,p_=yes\n")
    assert json.loads(predict("x,plan\n", "--json")[1])["predictions"] == []


def test_id_and_threshold_are_obeyed(predict):
    out = predict("x,plan,prediction\n-1,a,old\n", "--id", "prediction", "--threshold", "0")[1]
    assert [row[:2] for row in rows(out)] == [
        ["prediction (input)", "prediction"],
        ["old", "'=yes"],
    ]


def test_a_missing_column_is_named_and_the_old_output_survives(predict):
    Path("out.csv").write_text("old")
    code, _, err = predict("x,other\n1,a\n", "--out", "out.csv")
    assert code == 2 and "'plan'" in err
    assert Path("out.csv").read_text() == "old" and sorted(os.listdir()) == ["new.csv", "out.csv"]


def test_out_never_replaces_an_input(predict, trained):
    os.symlink("new.csv", "link.csv")
    for out in ("new.csv", "link.csv", str(trained)):
        code, _, err = predict("x,plan\n1,a\n", "--out", out)
        assert code == 2 and "would replace an input" in err
    assert "no folder" in predict("x,plan\n1,a\n", "--out", "absent/out.csv")[2]


def test_batches_give_the_same_rows_and_each_warning_once(predict, monkeypatch):
    text = "id,x,plan\n" + "".join(f"{n},{n % 5 - 2},other\n" for n in range(500))
    whole = json.loads(predict(text, "--json")[1])
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(chunks, "CHUNK_BYTES_A_COLUMN", 1)
    code, out, err = predict(text)
    assert code == 0 and err.count("Note:") == 1 and "500 cells" in err
    expected = [row["p_1.0"] for row in whole["predictions"]]
    assert [float(row[2]) for row in rows(out)[1:]] == pytest.approx(expected)
    assert len(json.loads(predict(text, "--json")[1])["predictions"]) == 500


def test_a_frame_gets_the_answers_of_its_file_and_keeps_its_index(predict, trained):
    frame = pd.DataFrame({"x": [0.25, np.nan], "plan": ["NA", None]}, index=[7, 7])
    table, _ = prediction_table(bakeoff.load(trained), frame)
    expected = [float(row[1]) for row in rows(predict(frame.to_csv(index=False))[1])[1:]]
    assert table.index.tolist() == [7, 7] and table["p_1.0"].tolist() == expected


WORDS = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=6)
LABELS = st.one_of(
    st.lists(st.integers(-(2**63), 2**63 - 1), min_size=2, max_size=3, unique=True),
    st.lists(
        WORDS.map("<{}>".format),
        min_size=2,
        max_size=3,
        unique_by=lambda w: "".join(w.casefold().split()),
    ),
    st.sampled_from([[True, False], ["01", "1"], [0.0, 1.0], ["NA", "None"]]),
)
NAMES = st.sampled_from(["a", "a (2)", "a[0]", "{b}:c", "prediction", "", "日本", 0]) | WORDS


@settings(max_examples=15)
@given(
    LABELS, st.lists(NAMES.filter(lambda name: str(name).strip() != "y"), min_size=3, max_size=3)
)
def test_labels_and_names_survive_tune_save_load_and_predict(labels, names):
    codes = np.arange(60) % len(labels)
    signal = codes + np.random.default_rng(0).normal(0, 0.01, 60)
    frame = pd.DataFrame({0: signal, 1: np.array(list("uvw"))[codes], 2: signal**2})
    frame = frame.set_axis(names, axis=1)
    y = [labels[code] for code in codes]
    bakeoff.tune(frame.assign(y=y), target="y", **QUICK).model.save("m.bakeoff")
    model = bakeoff.load("m.bakeoff")
    assert repr(model.classes_.tolist()) == repr(sorted(labels))
    assert repr(model.predict(frame).tolist()) == repr(y)
    assert list(prediction_table(model, frame)[0])[-len(labels) :] == [
        f"p_{c}" for c in sorted(labels)
    ]


def test_csv_is_not_written_under_another_formats_name(predict):
    code, _, err = predict("x,plan\n1,a\n", "--out", "answers.xlsx")
    assert code == 2 and ".csv" in err and not Path("answers.xlsx").exists()
