import datetime as dt
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff import InputError
from bakeoff.data.dataset import prepare
from bakeoff.data.options import DataOptions


def typed(cells, others=None, **options):
    """The column, its values and the notes, for a table whose column `x` has these cells."""
    frame = pd.DataFrame({"x": cells, **(others or {})})
    frame["target"] = np.arange(len(frame)) % 2
    dataset = prepare(frame, DataOptions(audit=False, **options))
    column = dataset.schema.columns[0]
    again, _ = dataset.schema.encode(frame)
    np.testing.assert_array_equal(again[column.kind].values, dataset.blocks[column.kind].values)
    return column, dataset.blocks[column.kind].values[:, 0], " ".join(dataset.notes)


def seconds(*instants):
    return [pd.Timestamp(instant, tz="UTC").timestamp() for instant in instants]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([" 1.5", "2 ", "", "?", "NA", "-3e2", "+4"], [1.5, 2, np.nan, np.nan, np.nan, -300, 4]),
        (["1,234.50", "12", "1,000,000", "12,34,567"], [1234.5, 12, 1e6, 1234567]),
        (["1.234,5", "0,25", "2.000", "-"], [1234.5, 0.25, 2000, np.nan]),
        (["1 234,5", "1\u00a0000", "2,5"], [1234.5, 1000, 2.5]),
        (["1'234.5", "７．５"], [1234.5, 7.5]),
        (["$1,200.00", "-$5", "$-6", "($7.50)", "USD 3"], [1200, -5, -6, -7.5, 3]),
        (["12,50 €", "−3,10 €", "5-"], [12.5, -3.1, -5]),
        (["12.5%", "100 %", "-1%"], [0.125, 1, -0.01]),
        ([f"{n},5 kg" for n in range(12)], np.arange(12) + 0.5),
        ([f"{n}.9 kg" for n in range(5)], np.arange(5) + 0.9),
        ([f"{n}{(' kg', 'KG', ' kgs', '')[n % 4]}" for n in range(20)], np.arange(20)),
        ([f"{n},200 sq ft" for n in range(1, 13)], np.arange(1200, 13000, 1000)),
        (["9:30", "14:00:05", "1:00 PM"], [34200, 50405, 46800]),
        ([Decimal("1.234"), Decimal("850")], [1.234, 850]),
        (pd.array([1, None, 3], "Int64"), [1, np.nan, 3]),
        (pd.to_timedelta([1, 2], unit="min"), [60, 120]),
        ([1.0, np.inf, -1e300, 2.0], [1, np.nan, -1e30, 2]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, expected):
    column, values, _ = typed(cells)
    assert column.kind == "number"
    np.testing.assert_allclose(values, expected)


def test_odd_cells_are_reported_and_the_column_stays_a_number():
    column, values, notes = typed([f"{n}.5" for n in range(30)] + ["<0.01", "#DIV/0!", "oops"])
    assert (column.kind, column.missing) == ("number", 2)
    assert values[30] == 0.01
    assert "'<0.01'" in notes and "2 cells, such as '#DIV/0!'" in notes


def test_numbers_in_different_units_are_named_and_not_misread():
    column, _, notes = typed([f"{n}.5 {('kg', 'lb')[n % 2]}" for n in range(30)])
    assert column.kind != "number" and "its units differ: '28.5 kg', '29.5 lb'" in notes


@pytest.mark.parametrize("endings", [("k", ""), (" million", ""), ("a", ""), "ABC"])
def test_multiples_and_codes_are_not_taken_for_a_unit(endings):
    column, _, notes = typed([f"{n}{endings[n % len(endings)]}" for n in range(1, 31)])
    assert column.kind != "number" and "units" not in notes


def test_a_spreadsheet_column_of_floats_and_words_is_a_number():
    column, values, _ = typed([1.234, 850, "n/a", 2.125, "#REF!", 7])
    assert column.kind == "number"
    np.testing.assert_array_equal(values, [1.234, 850, np.nan, 2.125, np.nan, 7])


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["NA", "EU", "None", " EU ", "?"], ("EU", "NA", "None")),
        (["02134", "10001", "00501"], ("00501", "02134", "10001")),
        (["0", "1", "2", "3+"] * 5, ("0", "1", "2", "3+")),
        ([True, False], ("False", "True")),
        (pd.Categorical([10, 9, 10]), ("9", "10")),
        (pd.Categorical(["low", "high"], ["low", "mid", "high"], True), ("low", "high")),
        ([2**62, 2**62 + 1], (str(2**62), str(2**62 + 1))),
        (["1.2.10", "1.3.11", "2.1.12"], ("1.2.10", "1.3.11", "2.1.12")),
        (["May", "June"], ("June", "May")),
        (["NA", "None"], ("NA", "None")),
    ],
)
def test_categories_keep_their_values(cells, levels):
    column, _, _ = typed(cells)
    assert (column.kind, column.levels) == ("category", levels)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-01-02", "2024-03-04"], ["2024-01-02", "2024-03-04"]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["1/2/24 1:05 PM", "2/13/99 12:00 AM"], ["2024-01-02 13:05", "1999-02-13"]),
        (["5 Jan 2024", "February 3rd, 2024"], ["2024-01-05", "2024-02-03"]),
        (["05-Jan-24", "2024/2/3"], ["2024-01-05", "2024-02-03"]),
        (
            ["2024-01-02T03:00:00+02:00", "2024-01-02T03:00Z"],
            ["2024-01-02 01:00", "2024-01-02 03:00"],
        ),
        (["2024-01-02 03:00 EST", "2024-01-02T04:00"], ["2024-01-02 08:00", "2024-01-02 04:00"]),
        (["Fri, 05 Jan 2024 10:00:00 -0100", "2024-02"], ["2024-01-05 11:00", "2024-02-01"]),
        ([20240102, 20240304], ["2024-01-02", "2024-03-04"]),
        (pd.period_range("2024-01", periods=2, freq="M"), ["2024-01-01", "2024-02-01"]),
        ([dt.date(1500, 1, 2), dt.date(9999, 12, 31)], ["1500-01-02", "9999-12-31"]),
        (
            pd.to_datetime(["2024-01-02", "2024-07-02"]).tz_localize("CET"),
            ["2024-01-01 23:00", "2024-07-01 22:00"],
        ),
    ],
)
def test_dates_become_seconds_in_utc(cells, expected):
    column, values, _ = typed(cells)
    assert column.kind == "date"
    assert values.tolist() == seconds(*expected)


def test_an_impossible_date_is_reported():
    column, _, notes = typed(["2024-01-02", "2024-02-30", "2024-03-01", "2024-03-02"])
    assert (column.kind, column.missing) == ("date", 1)
    assert "2024-02-30" in notes


@pytest.mark.parametrize(
    "cells",
    [
        ["01/02/2024", "03/04/2024"],
        ["13/02/2024", "02/13/2024", "03/04/2024"],
        ["24-01-15", "24-02-16", "24-03-17"],
    ],
)
def test_an_ambiguous_date_stops_with_the_way_out(cells):
    with pytest.raises(InputError, match="'x'.*ambiguous.*\n.*--date-format"):
        typed(cells)


def test_an_option_or_another_column_settles_a_date():
    cells, expected = ["01/02/2024", "03/04/2024"], seconds("2024-01-02", "2024-03-04")
    assert typed(cells, reading={"date_format": "mdy"})[1].tolist() == expected
    assert typed(cells, reading={"date_format": "%m/%d/%Y"})[1].tolist() == expected
    assert typed(cells, {"other": ["12/25/2024", "12/26/2024"]})[1].tolist() == expected


def test_a_dropped_column_cannot_be_ambiguous():
    frame = pd.DataFrame({"d": ["01/02/2024", "03/04/2024"], "x": [1.5, 2], "target": [0, 1]})
    assert [c.name for c in prepare(frame, DataOptions(drop="d")).schema.used] == ["x"]


def test_an_ambiguous_number_is_never_guessed_silently():
    with pytest.raises(InputError, match="'1.234' is ambiguous"):
        typed(["1.234", "850"])
    _, values, notes = typed(["1,234", "850"])
    assert values.tolist() == [1234, 850] and "--decimal" in notes
    assert "--decimal" in typed(["1.234", "2.345"])[2]


def test_an_option_or_another_column_settles_a_number():
    assert typed(["1.234", "850"], reading={"decimal": ","})[1].tolist() == [1234, 850]
    assert typed(["1.234", "850"], {"other": ["0,5", "1"]})[1].tolist() == [1234, 850]
    _, values, notes = typed(["1.234", "850"], {"other": ["0.5", "1"]})
    assert values.tolist() == [1.234, 850] and "--decimal" not in notes


def test_sentences_are_text_and_long_labels_are_not():
    assert typed([f"the parcel came {n} days late" for n in range(40)])[0].kind == "text"
    assert typed([f"这个产品的质量非常好{n}" for n in range(40)])[0].kind == "text"
    assert typed(["Bank transfer (automatic)", "Mailed check to us"] * 20)[0].kind == "category"


def test_type_overrides_a_guess():
    assert typed([10, 2], types={"x": "category"})[0].levels == ("2", "10")
    assert typed(["01", "02"], types={"x": "number"})[1].tolist() == [1, 2]
    assert typed(["a", "b"], types={"x": "text"})[1].tolist() == ["a", "b"]
    with pytest.raises(InputError, match="No cell of 'x' is a number"):
        typed(["a", "b"], types={"x": "number"})
    with pytest.raises(InputError, match="Did you mean 'number'"):
        typed(["a", "b"], types={"x": "numbr"})


def test_a_long_column_in_chunks_reads_like_a_short_one():
    words = pd.Series(["b ", "", "a"] * 20_000)
    amounts = pd.Series(["1.5", "", "2"] * 20_000)
    for series, expected in ((words, [1, np.nan, 0]), (amounts, [1.5, np.nan, 2])):
        chunked = pd.concat([series, series], ignore_index=True)
        np.testing.assert_array_equal(typed(chunked)[1], expected * 40_000)


COLUMNS = st.sampled_from(
    [
        st.floats(-1e12, 1e12),
        st.integers(-(10**9), 10**6),
        st.booleans(),
        st.sampled_from(["NA", "None", "red", "a,b", 'say "hi"', "émigré", "日本"]),
        st.dates(dt.date(1900, 1, 1), dt.date(2200, 1, 1)),
        st.datetimes(dt.datetime(1950, 1, 1), dt.datetime(2100, 1, 1)),
    ]
).flatmap(lambda cells: st.lists(cells | st.none(), min_size=12, max_size=12))


@given(st.lists(COLUMNS, min_size=1, max_size=4))
def test_a_table_types_the_same_in_every_format(columns):
    frame = pd.DataFrame({f"c{index}": cells for index, cells in enumerate(columns)})
    frame = frame.assign(anchor=np.arange(12) / 4, target=["a", "b"] * 6)
    frame.to_csv("table.csv", index=False)
    frame.to_parquet("table.parquet")
    expected = prepare(frame)
    for source in (Path("table.csv"), "table.parquet"):
        found = prepare(source)
        assert found.fingerprint == expected.fingerprint
        for kind, block in found.schema.encode(frame)[0].items():
            np.testing.assert_array_equal(block.values, expected.blocks[kind].values)


@given(st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=8, unique=True), st.booleans())
def test_formatted_amounts_read_back(cents, european):
    cells = [f"${value / 100:,.2f}" for value in cents]
    if european:
        cells = [cell.translate(str.maketrans(",.", ".,")) for cell in cells]
    assert typed(cells)[1].tolist() == [value / 100 for value in cents]


@given(st.lists(st.text("0123456789.,-+/: eE%$()<aT€", max_size=12), min_size=6, max_size=6))
def test_no_cells_crash_typing_or_prediction(cells):
    frame = pd.DataFrame(
        {"n": [0.5, 2] * 3, "d": ["13/01/2024", "14/01/2024"] * 3, "target": [0, 1] * 3}
    )
    blocks, _ = prepare(frame).schema.encode(frame.assign(n=cells, d=cells))
    assert not np.isinf(blocks["number"].values).any()
    try:
        assert prepare(frame.assign(x=cells)).schema.columns[-1].name == "x"
    except InputError as error:
        assert "ambiguous" in str(error)


def test_spellings_of_a_word_are_one_level_but_codes_keep_their_case():
    column, values, notes = typed(["Café", "CAFÉ", "Cafe\u0301", "Café", "Aa", "aa"])
    assert (column.levels, values.tolist()) == (("Aa", "Café", "aa"), [1, 1, 1, 1, 0, 2])
    assert "taken as one value, 'Café'" in notes


def test_among_dates_a_spreadsheet_serial_or_unix_time_is_a_date():
    expected = seconds("2024-01-01 12:00", "2023-11-14 22:13:20")
    assert typed([45292.5, 1_700_000_000], types={"x": "date"})[1].tolist() == expected
    assert typed([45292.5, 1_700_000_000])[0].kind == "number"


def test_numbers_that_could_be_a_spreadsheets_dates_get_a_note():
    frame = pd.DataFrame({"joined": 45_000 + np.arange(40) // 2 * 7, "y": [0, 1] * 20})
    frame["salary"] = frame["joined"] + 1000 * (np.arange(40) % 17)
    (note,) = (line for line in prepare(frame, DataOptions("y")).notes if "spreadsheet" in line)
    assert "--type joined=date" in note
    dated = prepare(frame, DataOptions("y", types={"joined": "date"}))
    assert dated.blocks["date"].values[0, 0] == pd.Timestamp("2023-03-15").timestamp()
