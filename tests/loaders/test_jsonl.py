import json
from pathlib import Path

import pandas as pd
import pytest

from bakeoff import InputError
from bakeoff.data.source import read_batches, read_table
from bakeoff.plugins.loaders import files, jsonl_table

ROWS = [
    {"id": 1234567890123456789, "size": 1.5, "home": {"town": "Århus"}, "tags": ["a"]},
    {"size": "n/a", "home": None, "late": True},
]


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def read(text, encoding="utf-8"):
    Path("t.jsonl").write_text(text, encoding=encoding)
    return read_table("t.jsonl").frame


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(jsonl_table, "BATCH_CHARACTERS", 100)
    monkeypatch.setattr(files, "BLOCK_BYTES", 64)


def test_values_keep_their_types_and_objects_are_flattened():
    frame = read(lines(ROWS))
    assert list(frame) == ["id", "size", "home.town", "tags", "late"]
    assert list(frame.iloc[0, :4]) == [1234567890123456789, 1.5, "Århus", '["a"]']
    assert frame.iloc[1].isna().tolist() == [True, False, True, True, False]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (json.dumps(ROWS, indent=2), "utf-8"),
        ("// exported\n" + lines(ROWS).replace("\n", "\r\n\r\n"), "utf-8-sig"),
        (lines(ROWS), "utf-16"),
    ],
)
def test_other_ways_of_saving_read_the_same(text, encoding):
    pd.testing.assert_frame_equal(read(text, encoding), read(lines(ROWS)))


@pytest.mark.parametrize(
    "document",
    [
        {"count": 2, "data": [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}]},
        {"a": [1, 2], "b": ["x", "y"]},
        {"a": {"0": 1, "1": 2}, "b": {"0": "x", "1": "y"}},
    ],
)
def test_a_json_document_that_holds_a_table_is_unwrapped(document):
    Path("t.json").write_text(json.dumps(document))
    assert read_table("t.json").frame.to_dict("list") == {"a": [1, 2], "b": ["x", "y"]}


def test_every_batch_has_a_key_that_only_a_late_row_has(small_batches):
    rows = [{"n": n, "text": "é" * (n % 9)} for n in range(99)] + [{"n": 99, "late": "x"}]
    whole = read(lines(rows))
    batches = [batch.frame for batch in read_batches("t.jsonl", {"columns": ["late", "absent"]})]
    assert len(batches) > 5
    assert all(list(batch) == ["n", "text", "late"] for batch in batches)
    assert list(pd.concat(batches)["n"]) == list(whole["n"]) == list(range(100))
    assert whole["late"].count() == 1


@pytest.mark.parametrize(
    ("fault", "cause"), [('{"n": 1,,}\n', "not valid JSON"), ("17\n", "not an object")]
)
def test_a_fault_is_named_by_its_line(small_batches, fault, cause):
    with pytest.raises(InputError, match=f"line 51 .*{cause}"):
        read('{"n": 1}\n' * 50 + fault + '{"n": 1}\n' * 50)


def test_a_file_that_was_cut_short_is_refused():
    with pytest.raises(InputError, match="line 2"):
        read('{"n": 1}\n{"n": ')
