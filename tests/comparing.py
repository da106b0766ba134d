"""Quick comparisons in the test's own process."""

from unittest.mock import patch

import pytest

import bakeoff
from bakeoff.records import journal


def compare(data, classifiers=("logistic",), **options):
    quick = {"target": "y", "trials": 1, "jobs": 0, "record": False}
    quick |= {} if "holdout" in options else {"folds": 3}
    return bakeoff.compare(data, classifiers=list(classifiers), **quick | options)


def events(comparison, kind):
    return [event for event in journal.read(comparison.folder.journal) if event["event"] == kind]


@pytest.fixture(autouse=True)
def no_pictures():
    """Import this where the report is not under test."""
    with patch("bakeoff.comparison.session.write_all", return_value=[]):
        yield
