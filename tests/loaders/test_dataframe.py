import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from bakeoff import InputError
from bakeoff.data.source import read_table


class ArrowStream:
    """Offers only what Polars and DuckDB have in common."""

    def __arrow_c_stream__(self, requested_schema=None):
        return pa.table({"a": [1, 2], "b": ["x", "y"]}).__arrow_c_stream__(requested_schema)


@pytest.mark.parametrize(
    "source",
    [
        pa.table({"a": [1, 2], "b": ["x", "y"]}),
        ArrowStream(),
        {"a": [1, 2], "b": ["x", "y"]},
        [{"a": 1, "b": "x"}, {"a": 2, "b": "y"}],
        np.array([(1, "x"), (2, "y")], dtype=[("a", int), ("b", "U1")]),
    ],
)
def test_a_table_with_names_keeps_them(source):
    assert read_table(source).frame.to_dict("list") == {"a": [1, 2], "b": ["x", "y"]}


@pytest.mark.parametrize("make", [np.array, sparse.csr_matrix, list])
def test_a_matrix_is_named_by_position(make):
    table = read_table(make([[1, 0], [0, 2.5]]))
    assert table.frame.to_dict("list") == {"1": [1, 0], "2": [0, 2.5]}
    assert not table.has_header


def test_an_array_of_another_shape_is_refused():
    with pytest.raises(InputError, match=r"shape \(3,\)"):
        read_table(np.zeros(3))
