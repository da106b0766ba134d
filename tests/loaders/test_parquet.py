from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from bakeoff import InputError
from bakeoff.data.source import read_batches, read_table
from bakeoff.plugins.loaders import arrow


def test_types_and_digits_survive():
    columns = {
        "id": [1234567890123456789, None],
        "price": [Decimal("1.50"), None],
        "tags": [["a"], None],
        "class": pa.array(["x", "y"]).dictionary_encode(),
    }
    pq.write_table(pa.table(columns), "t.parquet")
    frame = read_table("t.parquet").frame
    assert list(frame.iloc[0]) == [1234567890123456789, Decimal("1.50"), '["a"]', "x"]
    assert frame["class"].dtype == "category"


def test_only_a_named_index_becomes_a_column():
    frame = pd.DataFrame({"a": [1, 2, 3]}, index=[9, 4, 7])
    frame.to_parquet("plain.parquet")
    frame.rename_axis("id").to_parquet("named.parquet")
    assert list(read_table("plain.parquet").frame) == ["a"]
    assert list(read_table("named.parquet").frame["id"]) == [9, 4, 7]


@pytest.mark.parametrize("partitions", [None, ["part"]])
def test_batches_add_up_to_the_table(monkeypatch, partitions):
    monkeypatch.setattr(arrow, "BATCH_CELLS", 1000)
    frame = pd.DataFrame({"n": range(500), "part": ["a"] * 250 + ["b"] * 250})
    frame.to_parquet("t.parquet", partition_cols=partitions)
    batches = [batch.frame for batch in read_batches("t.parquet")]
    assert max(map(len, batches)) == 100
    assert pd.concat(batches).values.tolist() == frame.values.tolist()
    assert read_table("t.parquet").frame.values.tolist() == frame.values.tolist()


def test_a_file_with_no_rows_is_one_batch():
    pd.DataFrame({"a": []}).to_parquet("t.parquet")
    assert [batch.frame.shape for batch in read_batches("t.parquet")] == [(0, 1)]


def test_another_kind_of_file_is_refused():
    Path("t.parquet").write_text("a,b\n1,2\n3,4\n")
    with pytest.raises(InputError, match="Cannot read t.parquet"):
        read_table("t.parquet")
