import traceback
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bakeoff import InputError, Loader, RawTable, hookimpl
from bakeoff.contract.registry import Origin, discover
from bakeoff.data import source
from bakeoff.data.source import describe, named, read_batches, read_table, stem


@pytest.fixture
def install(monkeypatch):
    def install(loader):
        class Plugin:
            @hookimpl
            def bakeoff_loaders(self):
                return [loader]

        registry = discover()
        registry.add(Plugin(), Origin("other", "1.0", "other"))
        monkeypatch.setattr(source, "installed", lambda: registry)

    return install


@pytest.fixture
def table_file():
    Path("table.csv").write_text("a,b\n1,x\n")
    return Path("table.csv")


def test_a_third_party_loader_is_asked_first_and_may_return_a_frame(install):
    def load(path):
        return pd.DataFrame({"path": [path]})

    install(Loader("mine", lambda path: path.endswith(".arff"), load))
    assert read_table(Path("x.arff")).frame.iat[0, 0] == "x.arff"
    assert [len(batch.frame) for batch in read_batches("x.arff")] == [1]
    # Its `accepts` raises on a DataFrame.
    assert read_table(pd.DataFrame({"a": [7]})).frame.iat[0, 0] == 7


def test_a_fallback_is_asked_last(install):
    install(Loader("any", lambda _: True, lambda _: RawTable(None), fallback=True))
    assert list(read_table({"a": [1]}).frame) == ["a"]
    with pytest.raises(InputError, match="any loader returned a NoneType"):
        read_table(SimpleNamespace())


def test_an_unavailable_loader_says_how_to_install_it(install):
    install(Loader("spss", lambda _: True, print, requires=("no_such_reader",)))
    with pytest.raises(InputError, match="pip install no_such_reader"):
        read_table("survey.sav")


def test_an_option_that_the_loader_lacks_is_refused(table_file):
    assert len(read_table(table_file, {"decimal": ",", "date_format": "%Y", "sheet": None}).frame)
    with pytest.raises(InputError, match="'sheet' does not apply.*separator"):
        read_table(table_file, {"sheet": "2024"})


@pytest.mark.parametrize("name", ["tabel.csv", "table.arff", "table.xlsx", "table.parquet"])
def test_a_missing_file_is_named_with_its_neighbour(table_file, name):
    with pytest.raises(InputError, match=f"no file {name}"):
        read_table(name)
    with pytest.raises(InputError, match="Did you mean 'table.csv'"):
        list(read_batches("tabel.csv"))


@pytest.mark.parametrize(("given", "cause"), [(".", "folder"), (7, "int"), ("s3://b/x.csv", "s3")])
def test_a_source_that_no_loader_takes_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        read_table(given)


def test_the_callers_frame_is_left_alone_and_its_index_kept():
    frame = pd.DataFrame([[1, 2, 3, 4, 5]], columns=[" a", "a", "a (2)", "", 7], index=["row"])
    before = frame.copy()
    table = read_table(frame)
    assert list(table.frame) == ["a", "a (3)", "a (2)", "column 4", "7"]
    assert list(table.frame.index) == ["row"]
    assert "'a (3)', 'column 4'" in table.notes[0]
    table.frame.iloc[0, 0] = 9
    pd.testing.assert_frame_equal(frame, before)


@given(
    st.lists(st.sampled_from(["a", " a", "a (2)", "", None, "column 2", "column 2 (2)", 1, "1"]))
)
def test_names_are_unique_and_naming_twice_changes_nothing(labels):
    once = named(pd.DataFrame(columns=labels))
    assert len(set(once.columns)) == len(labels)
    assert list(named(once)) == list(once)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://ann:s3cret@db:5432/shop", "postgresql://ann:***@db:5432/shop"),
        ("mysql://ann:s3@c/r?e#t@db/shop", "mysql://ann:***@db/shop"),
        ("mssql://db/shop?PWD=s3cret&driver=x", "mssql://db/shop?PWD=***&driver=x"),
        ("mssql:///?odbc_connect=PWD%3Ds3cret", "mssql:///?odbc_connect=***"),
        ("https://s3cret@host/a.csv?api_key=s3cret", "https://***@host/a.csv?api_key=***"),
        ("postgresql://ann@db:5432/shop", "postgresql://ann@db:5432/shop"),
        ("openml:31", "openml:31"),
    ],
)
def test_a_url_is_described_without_its_secrets(url, shown):
    assert describe(url) == shown


@pytest.mark.parametrize("read", [read_table, lambda url: list(read_batches(url))])
def test_a_loaders_failure_shows_no_password(install, read):
    def load(url):
        raise RuntimeError(f"{url} refused the password s3/cret")

    install(Loader("vault", lambda _: True, load))
    url = "vault://ann:s3%2Fcret@host/table"
    with pytest.raises(InputError, match="refused the password") as raised:
        read(url)
    assert "cret" not in "".join(traceback.format_exception(raised.value))


def test_a_path_is_described_in_full_and_a_frame_not_at_all(table_file):
    assert describe(table_file) == str(table_file.absolute())
    assert describe(pd.DataFrame()) is None


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("exports/churn.v2.CSV.gz", "churn.v2"),
        ("openml:credit-g", "credit-g"),
        ("postgresql://ann:s3cret@db/shop?password=x", "shop"),
        ({"a": [1]}, "data"),
    ],
)
def test_a_source_has_a_short_name(given, name):
    assert stem(given) == name
