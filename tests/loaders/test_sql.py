import socket
import sqlite3
import traceback
from contextlib import closing
from pathlib import Path

import pytest

from bakeoff import InputError
from bakeoff.data.source import read_batches, read_table
from bakeoff.plugins.loaders import arrow


def execute(script):
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.executescript(script)


@pytest.fixture(autouse=True)
def shop(own_folder):
    execute(
        'CREATE TABLE "all orders" (id INTEGER, note TEXT);'
        "INSERT INTO \"all orders\" VALUES (1234567890123456789, '5% :off; now'), (NULL, 'b');"
    )


@pytest.mark.parametrize("source", ["shop.db", "sqlite:///shop.db"])
@pytest.mark.parametrize("query", [None, "All Orders", '-- all\nselect * from "all orders";'])
def test_a_table_or_a_query_is_read(source, query):
    frame = read_table(source, {"query": query}).frame
    assert list(frame.iloc[0]) == [1234567890123456789, "5% :off; now"]
    assert len(frame) == 2


def test_text_in_a_query_stays_text():
    query = "SELECT note FROM \"all orders\" WHERE note LIKE '5% :off; now'"
    assert len(read_table("shop.db", {"query": query}).frame) == 1


def test_several_tables_are_listed():
    execute("CREATE TABLE stock (n)")
    with pytest.raises(InputError, match="--query.*all orders, stock"):
        read_table("shop.db")


@pytest.mark.parametrize(
    "query",
    [
        'DELETE FROM "all orders"',
        'WITH t AS (SELECT 1) DELETE FROM "all orders" RETURNING id',
        'SELECT 1; DROP TABLE "all orders"',
        "VACUUM INTO 'copy.db'",
    ],
)
def test_nothing_is_written(query):
    before = Path("shop.db").read_bytes()
    with pytest.raises(InputError):
        read_table("shop.db", {"query": query})
    assert {file.name: file.read_bytes() for file in Path().iterdir()} == {"shop.db": before}


def test_a_missing_file_is_not_created():
    with pytest.raises(InputError, match="no database file"):
        read_table("sqlite:///shops.db")
    assert not Path("shops.db").exists()


def test_a_large_result_comes_in_batches_and_an_empty_one_in_one(monkeypatch):
    monkeypatch.setattr(arrow, "BATCH_CELLS", 1000)
    query = "WITH t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 250) SELECT n FROM t"
    for where, shapes in [("", [(100, 1), (100, 1), (50, 1)]), (" WHERE n < 0", [(0, 1)])]:
        batches = read_batches("shop.db", {"query": query + where})
        assert [batch.frame.shape for batch in batches] == shapes


@pytest.mark.parametrize("password", ["hunter2", "hun@ter2", "hun/ter2", "hun%40ter2"])
def test_a_failed_connection_shows_no_password(password):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"postgresql://ann:{password}@127.0.0.1:{unanswered.getsockname()[1]}/shop"
        with pytest.raises(InputError) as raised:
            read_table(url, {"query": "orders"})
    assert "ter2" not in "".join(traceback.format_exception(raised.value))
