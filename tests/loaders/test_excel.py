import datetime as dt
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook

from bakeoff import InputError
from bakeoff.data.source import read_table

NAMES = ["region", "code", "sales", "day", "class"]
ROWS = [
    ["North", "007", 1.5, dt.date(2024, 1, 31), 1],
    ["North", "012", 2, dt.datetime(2024, 2, 1, 9, 30), 0],
    ["South", "NA", 4, dt.date(2024, 2, 2), 1],
]


def save(merges=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merges:
        sheet.merge_cells(cells)
    book.save("book.xlsx")
    return book


def read(**options):
    return read_table("book.xlsx", options)


@pytest.fixture
def clean():
    save(data=[NAMES, *ROWS])
    return read().frame


def test_cells_keep_their_types(clean):
    assert list(clean) == NAMES
    assert list(clean["code"]) == ["007", "012", "NA"]
    assert [clean[name].dtype.kind for name in NAMES[2:]] == ["f", "M", "i"]


def test_titles_gaps_totals_and_remarks_are_left_out(clean):
    rows = [[], ["Sales report"], [], NAMES, ROWS[0], [], *ROWS[1:], ["Total", None, 7.5]]
    save(["B2:F2"], data=[[None, *row] for row in [*rows, [], ["Source: the ledger"]]])
    table = read()
    pd.testing.assert_frame_equal(table.frame, clean)
    assert all(word in " ".join(table.notes) for word in ("Sales report", "Total", "ledger"))


def test_merged_cells_are_filled(clean):
    save(["B3:B4"], data=[[], *([None, *row] for row in [NAMES, *ROWS])])
    pd.testing.assert_frame_equal(read().frame, clean)


def test_an_error_cell_is_kept_for_typing_to_report():
    save(data=[["ratio", "class"], [0.5, "a"], ["#DIV/0!", "b"]])
    assert list(read().frame["ratio"]) == [0.5, "#DIV/0!"]


def test_a_sheet_of_notes_is_passed_over_and_named():
    save(about=[["Exported on Monday"]], data=[NAMES, *ROWS])
    table = read()
    assert list(table.frame) == NAMES
    assert "not 'about'" in table.notes[0]


@pytest.mark.parametrize("options", [{"sheet": "NEW"}, {"sheet": "2"}, {"columns": ["x", "y"]}])
def test_a_sheet_can_be_chosen(options):
    save(old=[NAMES, *ROWS], new=[["x", "y"], [1, 2]])
    assert list(read(**options).frame) == ["x", "y"]


def test_an_unknown_sheet_is_refused_with_the_list():
    save(old=[NAMES], new=[NAMES])
    with pytest.raises(InputError, match="'old', 'new'"):
        read(sheet="latest")


def test_a_header_alone_is_an_empty_table():
    save(data=[NAMES])
    assert read().frame.shape == (0, 5)


def test_a_stray_cell_in_the_far_corner_is_refused_before_reading():
    book = save(data=[NAMES, *ROWS])
    book["data"]["XFD1048576"] = "x"
    book.save("book.xlsx")
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        read()


def test_an_empty_or_false_workbook_is_refused():
    save(data=[])
    with pytest.raises(InputError, match="is empty"):
        read()
    Path("book.xlsx").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="not a workbook"):
        read()
