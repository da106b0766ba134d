import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import bakeoff
from bakeoff.shipping import importance
from customers import command, customers, tune


def test_a_planted_signal_ranks_first_in_a_blend():
    model = tune(customers(), ["logistic", "lda", "knn"]).model
    table = bakeoff.explain(model, customers(seed=1)).table.set_index("column")
    assert list(table.index) == ["signal", "plan", "noise"]
    assert table.importance["plan"] > 2 * table.spread["plan"] > 0
    assert abs(table.importance["noise"]) < 0.02


def test_text_and_dates_count_as_one_column_each():
    frame = customers(300, slope=0)
    mood = np.where(frame.y == "left", "awful slow service", "lovely quick help")
    frame["note"] = [f"the customer wrote {words} on visit {n}" for n, words in enumerate(mood)]
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(300) * 7 % 90, "D")
    model = tune(frame).model
    table = bakeoff.explain(model, frame).table
    assert table.column[0] == "note" and set(table.column) == set(frame) - {"y"}
    assert bakeoff.explain(model, frame, rows=1).table.column[0] == "note"


def test_a_wide_table_is_shortlisted_and_its_signal_found():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 300))).add_prefix("x")
    frame = noise.join(customers(slope=8))
    model = tune(frame, ["cart"]).model
    table = bakeoff.explain(model, frame).table
    assert table.column[0] == "signal"
    assert len(table) == 303 and table.importance.notna().sum() == 100
    lines = bakeoff.explain(model, frame, rows=int(frame.signal.argmax()) + 1).table
    assert lines.column[0] == "signal" and len(lines) == 101
    assert lines.contribution.sum() == pytest.approx(lines.probability[0] - lines.average[0])


def test_a_sample_stands_for_a_large_table_with_a_rare_class(monkeypatch):
    model, large = tune(customers(2000, shift=-4)).model, customers(20_000, seed=1, shift=-4)
    sampled = bakeoff.explain(model, large)
    monkeypatch.setattr(importance, "MOST_ROWS", 10**6)
    monkeypatch.setattr(importance, "PREDICTED_ROWS", 10**6)
    whole = bakeoff.explain(model, large)
    assert sampled.rows <= 2000 and whole.rows == 20_000
    assert sampled.table.importance[0] == pytest.approx(whole.table.importance[0], rel=0.15)


def test_contributions_match_exact_shapley_values_and_need_no_labels():
    model, new = tune(customers()).model, customers(60, seed=1).drop(columns="y")
    lines = bakeoff.explain(model, new, rows=[3]).table.set_index("column")

    def worth(*columns):
        return model.predict_proba(new.assign(**new.iloc[2][list(columns)]))[:, 0].mean()

    for column in new:
        a, b = (other for other in new if other != column)
        shares = {(): 1 / 3, (a,): 1 / 6, (b,): 1 / 6, (a, b): 1 / 3}
        exact = sum(share * (worth(column, *s) - worth(*s)) for s, share in shares.items())
        assert lines.contribution[column] == pytest.approx(exact, abs=0.02)
    assert lines.contribution.sum() == pytest.approx(worth(*new) - worth())
    assert lines.value["plan"] == new.plan[2]


def test_of_many_classes_the_predicted_one_is_explained():
    frame = customers()
    frame["y"] = np.digitize(frame.signal, [-0.5, 0.5])
    model = tune(frame).model
    table = bakeoff.explain(model, frame, rows=[1, 2, 7]).table
    firsts = table.groupby("row").first()
    assert list(firsts["class"]) == list(model.predict(frame.iloc[[0, 1, 6]]))
    assert set(firsts.column) == {"signal"}


@pytest.mark.parametrize("more", [(), ("--rows", "3,17")])
def test_markup_and_formulas_in_names_stay_text(capsys, more):
    names = {"signal": "=SUM(A1)", "noise": "<script>[bold]&", "plan": r"$\frac{a$"}
    frame = customers().rename(columns=names).replace({"left": "@left", "plus": "+plus"})
    frame.to_csv("rows.csv", index=False)
    tune(frame, name="odd")
    arguments = "explain", "odd", "rows.csv", *more
    code, out, _ = command(capsys, *arguments, "--out", "table.csv", "--picture", "bars.svg")
    assert code == 0 and all(name in out for name in names.values())
    cells = {cell for row in csv.reader(Path("table.csv").read_text().splitlines()) for cell in row}
    assert "'=SUM(A1)" in cells and not any(cell[0] in "=@+" for cell in cells)
    drawn = "\n".join(ElementTree.parse("bars.svg").getroot().itertext())
    assert all(name in drawn for name in names.values())
    picture = json.loads(command(capsys, *arguments, "--json")[1])["picture"]
    assert Path(picture).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "more, cause",
    [
        (("--rows", "0"), "from 1 to 400"),
        (("--rows", "3-5"), "such as 3,17"),
        (("--picture", "bars.doc"), ".png"),
        (("--out", "rows.csv"), "replace an input"),
    ],
)
def test_bad_options_are_refused_with_the_cause(capsys, more, cause):
    customers().to_csv("rows.csv", index=False)
    tune("rows.csv", name="first")
    code, out, err = command(capsys, "explain", "first", "rows.csv", *more)
    assert (code, out) == (2, "") and cause in err
