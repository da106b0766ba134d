from pathlib import Path

import pandas as pd
import pytest

from bakeoff import InputError
from bakeoff.data.source import read_table

HEADER = """% Remarks
@RELATION shop
@ATTRIBUTE\t'unit price' INTEGER % in euros
@attribute sold date "dd/MM/yyyy 'at' HH:mm"
@attribute remark string
@attribute class { 01, 'très bon' ,
    unused}
@data
"""


def read(text):
    Path("shop.arff").write_text(text, encoding="utf-8")
    return read_table("shop.arff")


def test_attributes_get_their_declared_types():
    table = read(HEADER + "2.5,'03/02/2024 at 10:30','it\\'s 5%, ok','très bon' % note\n?,?,?,01\n")
    assert table.target == "class"
    assert list(table.frame.iloc[0]) == [
        2.5,
        pd.Timestamp("2024-02-03 10:30"),
        "it's 5%, ok",
        "très bon",
    ]
    assert table.frame.iloc[1].isna().tolist() == [True, True, True, False]
    assert list(table.frame["class"].cat.categories) == ["01", "très bon", "unused"]


def test_a_sparse_row_omits_zeros_and_first_values():
    header = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {no,0}\n@data\n"
    frame = read(header + "{0 1.5, 2 0}\n{1 ?}\n{}\n").frame
    assert frame.fillna({"b": -1}).values.tolist() == [[1.5, 0, "0"], [0, -1, "no"], [0, 0, "no"]]


def test_an_undeclared_value_and_a_weight_are_noted():
    table = read(HEADER + "1,?,a,other,{2}\n")
    assert list(table.frame["class"]) == ["other"]
    assert "weights" in table.notes[0]
    assert "'other'" in table.notes[1]


def test_a_long_identifier_keeps_its_digits():
    assert read(HEADER + "1234567890123456789,?,a,01\n").frame.iat[0, 0] == "1234567890123456789"


def test_a_file_with_no_rows_has_its_columns():
    assert read(HEADER).frame.shape == (0, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "1,?,a,01\n1,?,01\n", "Line 10 .* 4 values"),
        ("@relation r\n@attribute bag relational\n", "Line 2"),
        ("@relation r\n@attribute a real\n", "no @data"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
