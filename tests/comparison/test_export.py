import csv
import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from bakeoff.comparison.export import escape_latex, latex, markdown, write_tables
from comparisons import HOSTILE, tables_of


def test_markdown_renders_users_text_as_it_was_typed():
    names = [*HOSTILE, "_a_ b_c `d` &amp; ~~e~~ \\| ![f](g)"]
    text = markdown(tables_of({"a": [0.5] * len(names)}, tables=names)["accuracy"])
    html = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    cells = re.findall(r'<td style="text-align:left">([^<]*)</td>', html)
    assert [unescape(cell) for cell in cells] == names


def test_a_line_break_in_a_name_does_not_end_the_row():
    table = tables_of({"a": [0.5]}, tables=["two\n\nlines"])["accuracy"]
    assert "| two  lines |" in markdown(table)
    assert "two  lines &" in latex(table)


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("5% & $x_1$ #", r"5\% \& \$x\_1\$ \#"),
        ("[1] <a>", r"{[}1{]} \textless{}a\textgreater{}"),
        ("^^5c~", r"\textasciicircum{}\textasciicircum{}5c\textasciitilde{}"),
        ("a---b", "a-{}-{}-b"),
    ],
)
def test_latex_syntax_is_escaped(text, escaped):
    assert escape_latex(text) == escaped


def test_a_large_latex_table_is_split_and_loses_no_cell():
    scores = {f"family{i}": [0.5] * 50 for i in range(26)}
    text = latex(tables_of(scores, splits=2)["accuracy"])
    assert text.count(r"0.500 $\pm$ 0.000") == 26 * 50
    assert max(line.count("&") for line in text.splitlines()) <= 5


def test_csv_keeps_full_precision_and_runs_no_formula(tmp_path):
    write_tables(tables_of({"=1+1": [-0.123456789]}, tables=["@cmd"]), tmp_path)
    with (tmp_path / "accuracy.csv").open() as file:
        assert list(csv.reader(file)) == [["dataset", "'=1+1"], ["'@cmd", "-0.123456789"]]
