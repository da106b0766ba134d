import numpy as np
import pandas as pd

from bakeoff.data.dataset import prepare, shared_with
from bakeoff.data.options import DataOptions


def records(copies=3):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(100, 4))).add_prefix("x")
    frame["target"] = random.integers(2, size=100)
    return frame.loc[frame.index.repeat(copies)].reset_index(drop=True)


def stamped(frame):
    return frame.assign(exported=pd.date_range("2024-01-01", periods=len(frame), freq="h"))


def test_copies_that_differ_only_in_a_time_stamp_stay_together():
    dataset = prepare(stamped(records()))
    assert list(dataset.rows.groups) == list(np.arange(300) // 3)
    assert dataset.notes[-1].startswith("Dates aside, 200 rows of 300 repeat")


def test_rows_whose_label_changes_with_the_date_are_no_copies():
    frame = records().assign(target=np.random.default_rng(1).integers(2, size=300))
    assert prepare(stamped(frame)).rows.groups is None


def test_a_few_discrete_columns_beside_a_date_are_no_copies():
    frame = pd.DataFrame(np.random.default_rng(0).integers(4, size=(600, 3))).add_prefix("x")
    assert prepare(stamped(frame.assign(target=frame.x0 > 1))).rows.groups is None


def test_texts_that_differ_only_in_case_and_spacing_are_copies():
    words = np.random.default_rng(0).choice(["win", "cash", "see", "you", "at", "home"], (60, 9))
    frame = pd.DataFrame({"text": map(" ".join, words), "target": np.arange(60) % 2})
    shouted = frame.assign(text=frame.text.str.upper().str.replace(" ", "  "))
    assert list(prepare(pd.concat([frame, shouted])).rows.groups) == [*range(60)] * 2
    assert shared_with(prepare(frame), prepare(shouted))[0] == 60


def test_a_group_that_splits_a_repeating_identifier_is_named():
    frame = records().assign(x0=np.linspace(0, 1, 300), patient_id=np.arange(300) // 3)

    def notes(site):
        return " ".join(prepare(frame.assign(site=site), DataOptions(group="site")).notes)

    assert "share a value of 'patient_id'" in notes(np.arange(300) % 12)
    assert "patient_id" not in notes(np.arange(300) // 30)
