import bz2
import csv
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff import InputError
from bakeoff.data import limits
from bakeoff.data.source import read_batches, read_table
from bakeoff.plugins.loaders import chunks, files

NAMES = ["name", "weight", "code", "class"]
ROWS = [
    ["Zoë", "61.5", "007", "yes"],
    ["O'Neil, Pat", "80", "NA", "no"],
    ['the "Kid"', "72.25", "012", "no"],
    ["Ann", "", "None", "yes"],
    ["Bo", "55", "007", "no"],
]


def written(rows=(NAMES, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


CLEAN = written()
HEAD, BODY = CLEAN.split("\n", 1)


def read(content, name="table.csv", **options):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(name, options)


def cells(table):
    return [[cell.strip() for cell in row] for row in table.frame.values.tolist()]


def zipped(*names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(name, CLEAN)
    return packed.getvalue()


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 300)
    monkeypatch.setattr(chunks, "CHUNK_BYTES_A_COLUMN", 1)
    monkeypatch.setattr(files, "BLOCK_BYTES", 256)


SAVED = {
    "clean": CLEAN,
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "pipes": written(delimiter="|"),
    "spaces": written(delimiter=" ", quoting=csv.QUOTE_ALL),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "single quotes": written(quotechar="'"),
    "backslashes": written(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
    "spaces around quotes": written(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "windows line ends": written(lineterminator="\r\n"),
    "old mac line ends": written(lineterminator="\r"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
    "zip": zipped("table.csv", "__MACOSX/._table.csv"),
    "excel's separator line": "sep=;\n" + written(delimiter=";"),
    "separator after every line": written(lineterminator=",\n"),
    "separator after the rows": HEAD + "\n" + written(ROWS, lineterminator=",\n"),
    "blank lines": f"\n\n{HEAD}\n\n  \n{BODY}\n\n",
}
SAVED_WITH_A_NOTE = {
    "title": ("Weights, by class\n\n" + CLEAN, "Weights"),
    "padded title": ("Class report,,,\n,,,\n" + CLEAN, "Class report"),
    "export details": ("Exported,2024-01-31\nTarget,class\n" + CLEAN, "2 rows above"),
    "comments": ("# from the clinic\n" + CLEAN + "# end\n", "from the clinic"),
    "groups": ("Person,,Result,\n" + CLEAN, "Person"),
    "units": (f"{HEAD}\n,kg,,\n{BODY}", "kg"),
    "empty rows": (f"{HEAD}\n,,,\n{BODY},,,\n , ,,\n", "Empty rows left out: 3"),
    "totals": (CLEAN + "Total,268.75,,\n", "totals"),
    "footer": (CLEAN + "(5 rows)\n", "(5 rows)"),
    "repeated header": (CLEAN.replace("Ann", HEAD + "\nAnn"), "header"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_saved_reads_as_the_clean_one(form):
    table = read(SAVED[form])
    assert list(table.frame) == NAMES
    assert cells(table) == ROWS
    assert bool(table.notes) == (form == "windows-1252")


@pytest.mark.parametrize("columns", [None, ["class"]])
@pytest.mark.parametrize("form", SAVED_WITH_A_NOTE)
def test_what_surrounds_the_table_is_left_out_and_named(form, columns):
    content, said = SAVED_WITH_A_NOTE[form]
    table = read(content, columns=columns)
    assert list(table.frame) == NAMES
    assert cells(table) == ROWS
    assert said in " ".join(table.notes)


def test_decimal_commas_do_not_pass_for_the_separator():
    assert cells(read("1,5;2,5;a\n3,5;4,5;b\n5,5;6,5;a\n"))[0] == ["1,5", "2,5", "a"]


def test_unbalanced_quotes_swallow_no_row():
    texts = ['"Hello', "see you", '"Sure" she said', 'at 5"', "fine, thanks", '"OK"']
    table = read("".join(f"ham\t{text}\n" for text in texts), "sms.tsv")
    assert list(table.frame["2"]) == texts


def test_ditto_marks_do_not_pair_up():
    table = read('id,town,class\n1,Leeds,a\n2,",b\n3,",a\n4,York,b\n')
    assert list(table.frame["town"]) == ["Leeds", '"', '"', "York"]


def test_a_line_break_in_quotes_stays_in_its_cell():
    table = read('class,text\na,"Hello\nworld, hi"\nb,bye\n')
    assert list(table.frame["text"]) == ["Hello\nworld, hi", "bye"]


def test_one_column_of_text_keeps_its_commas():
    texts = ["well, maybe", "no", "yes, yes, yes", "see you at five"]
    assert list(read("\n".join(["text", *texts]), columns=["text"]).frame["text"]) == texts


def test_a_few_messages_in_a_tsv_file_are_one_column():
    for texts in (["hello there, you"], ["see you soon", "win cash now", "call me later"]):
        assert list(read("\n".join(texts), "new.tsv", columns=["1", "2"]).frame["1"]) == texts


def test_apostrophes_do_not_pair_up():
    assert len(read("text,class\n'tis good,x\nthe dogs',y\nok,x\n").frame) == 3


def test_a_blank_in_the_only_column_is_a_row():
    assert list(read('age\n31\n""\n45\n""\n').frame["age"]) == ["31", "", "45", ""]


def test_a_short_row_is_filled_up_and_its_line_named():
    table = read("a,b,c\n1,2,x\n3,4\n5,6,y\n")
    assert cells(table)[1] == ["3", "4", ""]
    assert "line 3" in table.notes[0]


def test_a_long_row_is_refused_by_its_line(small_chunks):
    with pytest.raises(InputError, match="Line 502 .* 4 cells.* 3 columns"):
        read("a,b,c\n" + "1,2,x\n" * 500 + "3,4,5,x\n1,2,y\n")


def test_unquoted_decimal_commas_between_commas_are_refused():
    with pytest.raises(InputError, match="Line 2 .* 5 cells"):
        read("a,b,c\n1,5,2,5,x\n3,5,4,5,y\n7,5,8,5,x\n")


def test_the_row_names_that_r_writes_get_a_column():
    table = read('"x" "class"\n"1" 0.5 "a"\n"2" 0.7 "b"\n"3" 0.1 "a"\n', "table.txt")
    assert list(table.frame) == ["column 1", "x", "class"]


@pytest.mark.parametrize(("name", "separator"), [("tab", "\t"), ("::", "::"), ("§", "§")])
def test_the_separator_can_be_given(name, separator):
    table = read(f"a{separator}b\n1,2{separator}x\n", separator=name)
    assert cells(table) == [["1,2", "x"]]


def test_the_encoding_can_be_given():
    assert cells(read("город,n\nТверь,1\n".encode("cp1251"), encoding="cp1251")) == [["Тверь", "1"]]


def test_utf_8_with_only_symbols_is_not_taken_for_windows_text():
    assert cells(read("x,y\n" + "−1.5,−20\n" * 60))[0] == ["−1.5", "−20"]


def test_an_accent_far_into_a_windows_file_is_read(small_chunks):
    table = read(("a,b\n" + "plain,1\n" * 500 + "café,2\n").encode("cp1252"))
    assert cells(table)[-1] == ["café", "2"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (" \n\n", {}, "is empty"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "utf-8 text after .*Zo'"),
        (CLEAN, {"encoding": "klingon"}, "not an encoding"),
        (bytes(range(256)) * 9, {}, "not text"),
        (gzip.compress(CLEAN.encode())[:-20], {}, "ended before"),
        (zipped("a.csv", "b.csv"), {}, "archive of 2 files"),
    ],
    ids=["empty", "wrong encoding", "unknown encoding", "binary", "cut short", "two files"],
)
def test_an_unreadable_file_is_refused_with_the_cause(content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("MAX_COLUMNS", 3, CLEAN),
        ("MAX_CELLS", 10, CLEAN),
        ("MAX_CELL_BYTES", 10, CLEAN),
        ("MAX_LINE_BYTES", 10, CLEAN),
        ("MAX_UNPACKED_BYTES", 50, SAVED["gzip"]),
        ("SMALL_UNPACKED_BYTES", 1000, gzip.compress(b"1,2\n" * 500_000)),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isupper() else "",
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="limit"):
        read(content)


def test_batches_add_up_to_the_table(small_chunks):
    rows = [[str(n), f'line\n{"é, " * (n % 40)}"end"', "ab"[n % 2]] for n in range(300)]
    whole = read(gzip.compress(written([["id", "text", "class"], *rows]).encode()), "t.csv.gz")
    batches = [batch.frame for batch in read_batches("t.csv.gz")]
    assert len(batches) > 10
    assert pd.concat(batches).values.tolist() == whole.frame.values.tolist() == rows


@pytest.mark.parametrize(("end", "rows"), [("", 3), (",\n", 4), (",\n,\n,\n", 3)])
def test_a_streamed_row_of_blanks_keeps_its_place_unless_it_is_litter(end, rows):
    read("a,b\n1,2\n,\n3,4\n" + end)
    assert [len(batch.frame) for batch in read_batches("table.csv")] == [rows]


def test_a_header_alone_is_one_empty_batch():
    read("age,town\n")
    [batch] = read_batches("table.csv")
    assert list(batch.frame) == ["age", "town"]
    assert batch.frame.empty


@given(
    texts=st.lists(st.text("ab1 ,;\t|\"'\\\n#é", max_size=8), min_size=1, max_size=12),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_writes_is_read_back(texts, delimiter, quoting):
    rows = [[str(n), text, "xy"[n % 2]] for n, text in enumerate(texts)]
    table = read(written([["id", "text", "class"], *rows], delimiter=delimiter, quoting=quoting))
    assert table.frame.values.tolist() == rows


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
def test_an_empty_line_in_a_single_column_is_a_blank_cell(end):
    text = end.join(["text", "see you", "", "win cash", "", ""])
    assert list(read(text, columns=["text"]).frame["text"]) == ["see you", "", "win cash"]
