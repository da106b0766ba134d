from bakeoff_ebm import build

from bakeoff import Feature, Task
from bakeoff.testing import check_classifier


def test_it_conforms():
    check_classifier("ebm")


def test_category_codes_are_not_taken_for_numbers():
    task = Task(10, 2, (Feature("age"), Feature("town", "category", ("Ayr", "Ely"))))
    assert build({}, task).feature_types == ["continuous", "nominal"]
