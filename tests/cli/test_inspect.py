import json
from pathlib import Path

import pytest

from bakeoff.cli.main import main


@pytest.fixture
def inspect(capsys):
    rows = [f"{n};{n % 7},5;{'[b]x' if n % 3 else ''};{n % 2};{'ny'[n % 2]}" for n in range(30)]
    Path("t.csv").write_text("\n".join(["id;amount;[red];leak;Churn", *rows]))

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["inspect", "t.csv", *arguments])
        return ended.value.code, *capsys.readouterr()

    return run


def test_json_gives_rows_columns_classes_and_warnings(inspect):
    code, out, _ = inspect("--target", "Churn", "--json")
    result = json.loads(out)
    assert (code, result["rows"], result["classes"]) == (0, 30, {"n": 15, "y": 15})
    assert [(c["name"], c["kind"], c["missing"], c["used"]) for c in result["columns"]] == [
        ("id", "number", 0, False),
        ("amount", "number", 0, True),
        ("[red]", "category", 10, True),
        ("leak", "number", 0, True),
    ]
    assert "'leak' alone" in result["warnings"][0] and "'id'" in result["warnings"][1]


def test_the_table_shows_reasons_and_names_as_text(inspect):
    _, out, err = inspect("--target", "Churn")
    assert "[red]" in out and "a row number" in out and "'leak' alone" in out
    assert "--keep" in err


def test_options_change_what_is_decided(inspect):
    options = "--target Churn --keep id --drop leak --type amount=category --json"
    columns = json.loads(inspect(*options.split())[1])["columns"]
    assert [column["used"] for column in columns] == [True, True, True, False]
    assert columns[1]["kind"] == "category"


def test_without_a_target_it_shows_every_column_and_suggests_one(inspect):
    result = json.loads(inspect("--json")[1])
    assert len(result["columns"]) == 5 and result["classes"] == {}
    assert "Likely columns: 'Churn'" in result["warnings"][-1]


def test_an_unknown_target_exits_with_2(inspect):
    code, out, err = inspect("--target", "churn")
    assert (code, out) == (2, "") and "Did you mean 'Churn'" in err
