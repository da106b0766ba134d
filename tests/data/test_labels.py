from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bakeoff import InputError
from bakeoff.data.dataset import prepare, prepare_labelled, shared_with
from bakeoff.data.options import DataOptions


def table(labels, **more):
    return pd.DataFrame({"x": np.arange(len(labels)) + 0.5, **more, "target": labels})


def saved(labels):
    Path("t.csv").write_text("x,target\n" + "".join(f"{n}.5,{y}\n" for n, y in enumerate(labels)))
    return "t.csv"


@pytest.mark.parametrize(
    "labels", [[10, 2], [True, False], ["1", "0"], [1.0, 0.0], [" >50K", " <=50K"], ["a", "A"]]
)
def test_labels_in_memory_come_back_as_they_went_in(labels):
    dataset = prepare(table(labels * 2))
    assert list(map(repr, dataset.schema.classes.tolist())) == list(map(repr, sorted(labels)))
    assert dataset.schema.classes[dataset.rows.y].tolist() == labels * 2


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["10", "2"], [2, 10]),
        (["01", "1"], ["01", "1"]),
        (["True", "False"], [False, True]),
        (["+1", "-1"], ["+1", "-1"]),
        (["0", "1", "NA"], [0, 1]),
        (["1", "1", "1.0", "2"], [1, 2]),
        (["NA", "EU", "None"], ["EU", "NA", "None"]),
    ],
)
def test_labels_in_a_file_print_as_they_were_written(labels, classes):
    assert repr(prepare(saved(labels * 2)).schema.classes.tolist()) == repr(classes)


def test_spellings_of_a_label_are_one_class_and_blanks_are_counted():
    dataset = prepare(saved(["Yes", "Yes", "yes", "yes ", "No", "No", "", "?"]))
    assert dataset.class_counts == {"No": 2, "Yes": 4}
    assert "taken as one class, 'Yes'" in dataset.notes[0]
    assert dataset.notes[1] == "2 rows with no label were set aside."


def test_upper_and_lower_case_letters_are_different_classes():
    assert prepare(table(list("abcdefABCDEF") * 2)).rows.classes == 12


def test_a_one_row_class_is_kept_and_named():
    dataset = prepare(table(["a", "a", "b", "b", "rare"]))
    assert dataset.class_counts["rare"] == 1 and "'rare'" in dataset.notes[0]


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (np.linspace(0, 1, 50), "continuous"),
        ([f"${n},000.50" for n in range(1, 50)], "continuous"),
        (np.arange(60) ** 2, "continuous"),
        ([f"id-{n}" for n in range(50)], "identifier"),
        (["a"] * 5, "only one class"),
        ([None] * 5, "no labels"),
    ],
)
def test_a_target_without_classes_is_refused(labels, reason):
    with pytest.raises(InputError, match=reason):
        prepare(table(labels))


def test_type_category_accepts_any_target():
    options = DataOptions(types={"target": "category"})
    assert prepare(table(np.linspace(0, 1, 50)), options).rows.classes == 50


def test_without_a_target_the_likely_columns_are_listed():
    frame = table(["a", "b"] * 20).rename(columns={"target": "Churn"})
    with pytest.raises(InputError, match="Likely columns: 'Churn'"):
        prepare(frame)
    with pytest.raises(InputError, match="Did you mean 'Churn'"):
        prepare(frame, DataOptions(target="churn"))


def test_labels_may_come_apart_from_the_table():
    dataset = prepare(
        table([5.5, 6.5, 7.5, 8.5]), labels=pd.Series([1, 0, 1, 0], index=[9, 8, 7, 6])
    )
    assert dataset.rows.y.tolist() == [1, 0, 1, 0]
    assert [column.name for column in dataset.schema.used] == ["x", "target"]
    with pytest.raises(InputError, match="3 labels for 4 rows"):
        prepare(table([1, 2, 3, 4]), labels=[0, 1, 0])


def test_a_class_is_found_by_any_spelling():
    schema = prepare(table([0, 1, 0, 1])).schema
    assert [schema.class_index(label) for label in ("1", 1.0, "0", True)] == [1, 1, 0, 1]
    with pytest.raises(InputError, match="The classes are '0', '1'"):
        schema.class_index("yes")


def test_a_test_table_names_the_labels_that_training_never_saw():
    schema = prepare(table(["No", "Yes"] * 2)).schema
    test = prepare_labelled(saved(["yes", "No.", "Maybe", "Maybe", ""]), schema)
    assert test.rows.y.tolist() == [1, 0]
    assert test.unseen == {"Maybe": 2}
    assert "1 row with no label" in test.notes[0] and "'Maybe'" in test.notes[1]


def test_shared_rows_and_groups_are_counted():
    frame = table([0, 1] * 5, who=[1, 1, 2, 2, 3, 3, 4, 4, 5, 5])
    train = prepare(frame[:7], DataOptions(group="who"))
    assert shared_with(train, prepare_labelled(frame[5:].astype(str), train.schema)) == (2, 2)
    assert shared_with(train, prepare_labelled(frame[7:].drop(columns="who"), train.schema)) == (
        0,
        None,
    )
