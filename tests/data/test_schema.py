import json

import numpy as np
import pandas as pd
import pytest

from bakeoff import InputError
from bakeoff.data.dataset import prepare, row_hashes
from bakeoff.data.options import DataOptions
from bakeoff.data.schema import Schema


@pytest.fixture
def frame():
    rows = np.arange(60)
    return pd.DataFrame(
        {
            "id": rows,
            "amount": [f"{n},5" for n in rows],
            "code": ["01", "02", "10"] * 20,
            "member": ["TRUE", "FALSE"] * 30,
            "day": [f"{n % 28 + 1:02d}/03/2024" for n in rows],
            "remark": [f"the parcel came {n} days late" for n in rows],
            "target": ["a", "b", "b", "a"] * 15,
        }
    )


@pytest.fixture
def schema(frame):
    return Schema.from_json(json.loads(json.dumps(prepare(frame).schema.to_json())))


def hashes(schema, data):
    return row_hashes(schema.encode(data)[0]).tolist()


def test_a_saved_schema_reads_training_rows_as_training_did(frame, schema):
    assert hashes(schema, frame) == row_hashes(prepare(frame).blocks).tolist()
    assert schema.encode(frame)[1] == []


def test_a_row_is_the_same_alone_as_in_a_batch(frame, schema):
    frame.loc[:3, "amount"] = ["1.234", "2.5", "inf", "oops"]
    frame.loc[:2, "day"] = ["01/02/2024", "12/25/2024", "2024-05-06"]
    assert [hashes(schema, frame[n : n + 1])[0] for n in range(8)] == hashes(schema, frame)[:8]


def test_training_conventions_are_reused(frame, schema):
    blocks, _ = schema.encode(frame[:1].assign(amount="1.234", day="01/02/2024"))
    assert blocks["number"].values[0, 0] == 1234
    assert blocks["date"].values[0, 0] == pd.Timestamp("2024-02-01", tz="UTC").timestamp()


def test_typed_cells_mean_what_their_text_did(frame, schema):
    native = frame.assign(
        amount=np.arange(60) + 0.5,
        code=frame.code.astype(float),
        member=frame.member == "TRUE",
        day=pd.to_datetime(frame.day, dayfirst=True),
    )
    assert hashes(schema, native) == hashes(schema, frame)


def test_order_case_and_unneeded_columns_do_not_matter(frame, schema):
    other = frame.iloc[:, ::-1].drop(columns=["id", "target"]).assign(extra=1)
    assert hashes(schema, other.rename(columns={"code": " CODE"})) == hashes(schema, frame)


def test_a_table_without_names_goes_by_position(frame, schema):
    for columns in (frame, frame.iloc[:, :-1], frame.iloc[:, 1:-1]):
        assert hashes(schema, columns.to_numpy()) == hashes(schema, frame)
        assert hashes(schema, pd.DataFrame(columns.to_numpy())) == hashes(schema, frame)
    with pytest.raises(InputError, match="has 2 columns"):
        schema.encode(np.zeros((1, 2)))


def test_a_missing_column_is_named(frame, schema):
    with pytest.raises(InputError, match="'amount'. Did you mean 'amounts'"):
        schema.encode(frame.rename(columns={"amount": "amounts"}))


def test_an_empty_table_and_empty_columns_work(frame, schema):
    assert hashes(schema, frame[:0]) == hashes(schema, pd.DataFrame(columns=frame.columns)) == []
    blanks = [frame[:1].assign(**dict.fromkeys(frame, cell)) for cell in (None, np.nan, "", pd.NaT)]
    assert len({hashes(schema, blank)[0] for blank in blanks}) == 1


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"amount": None}, "'amount' is blank in 100%"),
        ({"amount": 1e300}, "outside training's range, 0.5 to 59.5"),
        ({"amount": 59.0}, "far above"),
        ({"amount": np.inf}, "no finite value"),
        ({"amount": "22.5"}, "--decimal"),
        ({"code": "77"}, "training never saw"),
        ({"day": "03/25/2024"}, "--date-format"),
    ],
)
def test_a_sharp_difference_gets_one_warning(frame, schema, change, warning):
    blocks, warnings = schema.encode(frame.assign(**change))
    assert len(warnings) == 1 and warning in warnings[0]
    assert not (np.abs(blocks["number"].values) > 1e30).any()


def test_the_description_holds_no_cell(schema):
    described = json.dumps(schema.describe())
    assert "amount" in described and "TRUE" not in described and "59.5" not in described


def test_the_fingerprint_is_fixed_and_follows_the_data(frame):
    assert prepare(frame).fingerprint == "5701e96d1fd8dba2"
    assert (
        prepare(frame.assign(target=frame.target[::-1].to_numpy()[np.r_[1:60, 0]])).fingerprint
        != "5701e96d1fd8dba2"
    )
    assert prepare(frame, DataOptions(drop="code")).fingerprint != "5701e96d1fd8dba2"


def test_images_are_the_only_predictor_and_new_ones_are_resized():
    pictures = [np.full((4, 6, 3), n, np.uint8) for n in range(4)]
    frame = pd.DataFrame(
        {"file": ["a/1", "a/2", "b/1", "b/2"], "image": pictures, "label": list("aabb")}
    )
    dataset = prepare(frame)
    assert dataset.schema.image_shape == (4, 6, 3) and list(dataset.blocks) == ["image"]
    assert dataset.schema.columns[0].identifies
    blocks, _ = dataset.schema.encode(pd.DataFrame({"image": [np.full((9, 9, 1), 7, np.uint8)]}))
    assert blocks["image"].values.tolist() == [[7] * 72]
