import bakeoff_stata
import pandas as pd
import pytest

from bakeoff.testing import check_loader


@pytest.fixture
def survey(tmp_path):
    frame = pd.DataFrame({"age": [31.0, None, 58.0], "vote": [1, 2, 1]})
    labels = {"vote": {1: "yes", 2: "no"}}
    frame.to_stata(tmp_path / "survey.dta", write_index=False, value_labels=labels)
    return tmp_path / "survey.dta"


def test_it_conforms(survey, monkeypatch):
    monkeypatch.setattr(bakeoff_stata, "BATCH_ROWS", 2)
    check_loader("stata", survey)


def test_it_keeps_value_labels_and_blanks(survey):
    frame = bakeoff_stata.load(survey).frame
    assert list(frame["vote"]) == ["yes", "no", "yes"]
    assert list(frame["age"].isna()) == [False, True, False]
