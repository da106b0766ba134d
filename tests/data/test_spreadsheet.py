import csv
import io

import numpy as np
import pandas as pd
import pytest

from bakeoff.data.spreadsheet import write_csv


def written(frame):
    file = io.StringIO(newline="")
    write_csv(frame, file)
    return list(csv.reader(io.StringIO(file.getvalue(), newline="")))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", '=a("b,c")'])
def test_a_formula_stays_text_in_cells_and_names(text, dtype):
    assert written(pd.DataFrame({text: [text]}, dtype=dtype)) == [["'" + text]] * 2


@pytest.mark.parametrize("text", ["-1", "+1.5", "-1e-5", "-", "+", "a=b", 'a "b",\nc', "007", ""])
def test_other_text_is_unchanged(text):
    assert written(pd.DataFrame({"a": [text]})) == [["a"], [text]]


def test_numbers_keep_every_digit_in_a_binary_file():
    frame = pd.DataFrame({"id": [2**63 - 1, -1], "p": [1 / 3, np.nan], "is": [True, False]})
    file = io.BytesIO()
    write_csv(frame, file, header=False)
    assert file.getvalue() == b"9223372036854775807,0.3333333333333333,True\n-1,,False\n"
