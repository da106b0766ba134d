import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from bakeoff.data.cells import FEW_ROWS, Cells
from bakeoff.data.strings import surely_differ


@given(st.lists(st.text("ab\0é", max_size=20), min_size=2, max_size=8), st.integers(0, 8))
def test_texts_said_to_differ_do(texts, cut):
    array = pa.array(["before", *texts], pa.large_string())[1:]
    chunked = pa.chunked_array([array[:cut], array[cut:]])
    assert surely_differ(array) == surely_differ(chunked)
    assert not surely_differ(array) or len(set(texts)) == len(texts)
    assert not surely_differ(pa.chunked_array([array, array[:1]]))


def test_identifiers_are_still_trimmed_and_merged():
    texts = [f"C-{number:08d}" for number in range(2 * FEW_ROWS)] + [" C-00000003", "?"]
    array = pa.array(texts, pa.large_string())
    distinct = Cells(array).distinct
    assert surely_differ(array) and len(distinct.texts) == 2 * FEW_ROWS
    assert distinct.codes[-3:].tolist() == [2 * FEW_ROWS - 1, 3, -1]
