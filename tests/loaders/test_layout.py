import pytest

from bakeoff.plugins.loaders.layout import find_layout


def layout(text, header=None, columns=()):
    return find_layout([line.split(",") for line in text.split("/")], header, columns)


@pytest.mark.parametrize(
    "text",
    [
        "age,class/31,a/45,b",
        "age,class",
        "colour,size/" + "red,big/blue,small/" * 5,
        "0,1,2,target/0.5,0.1,7,a/0.2,0.9,3,b",
        "0,1,2,3/0.5,0.1,7,1/0.2,0.9,3,0",
        "town,2019,2020,class/Leeds,4.5,6.1,a/York,3.3,2.9,b",
        ",text/0,hello/1,bye",
        "a,,,,class/1,2,3,4,x/5,6,7,8,y",
        "# age,class/31,a/45,b",
        "#,age,class/1,31,a/2,45,b",
    ],
)
def test_a_header_is_found(text):
    found = layout(text)
    assert found.names == text.split("/")[0].split(",")
    assert found.start == 1


@pytest.mark.parametrize(
    "text",
    [
        "31,a/45,b/50,a",
        "1,2,3,a/4,5,6,b/7,8,9,a",
        "red,big/blue,small/red,small/blue,big",
        "?,2.5,?/1,3.5,7/2,4.5,8",
        "<0.01,2.5,a/0.3,3.5,b/0.2,4.5,a",
        "2024-01-31,Leeds/2024-02-01,York",
        "5,,,/1,2,3,4/2,3,4,6/3,4,5,7",
        "31,4.5",
    ],
)
def test_a_first_row_of_data_is_kept(text):
    found = layout(text)
    assert (found.names, found.start) == (None, 0)
    assert "--header" in found.notes[0]


def test_the_users_word_settles_it():
    assert layout("1,2/3,4", header=True).names == ["1", "2"]
    assert layout("age,class/31,a", header=False).start == 0


def test_expected_names_find_the_header_of_a_table_of_text():
    assert layout("a,b/a,c/a,b", columns=["b"]).names == ["a", "b"]


def test_expected_positions_suggest_that_there_is_no_header():
    assert layout("red,big", columns=["1", "2"]).names is None
    assert layout("age,class/31,a/45,b", columns=["2"]).names == ["age", "class"]


@pytest.mark.parametrize("first", ["n.d.,a", "unknown,", "-,", "kg,a"])
def test_a_first_row_with_dirty_numbers_is_not_taken_for_units(first):
    assert layout(f"x,class/{first}/1,b/2,a/3,b").start == 1


def test_a_title_as_wide_as_the_table_is_told_by_the_gap_under_it():
    assert layout("Report, March//x,class/1,a/2,b/3,a").names == ["x", "class"]


def test_numbers_that_a_model_expects_as_names_are_a_header():
    assert layout("2/hello/bye", columns=["1", "2"]).names == ["2"]
    assert layout("2019,2021/5,6", columns=["2019", "2021", "class"]).names == ["2019", "2021"]
    assert layout("1,2/5,6", columns=["1", "2", "3"]).names is None


def test_repeated_names_under_groups_take_the_groups_name():
    found = layout("id,Before,,After,/,min,max,min,max/1,2,3,4,5/2,3,4,5,6/3,4,5,6,7")
    assert found.names == ["id", "Before min", "Before max", "After min", "After max"]
