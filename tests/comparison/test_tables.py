from dataclasses import replace

from bakeoff.comparison.results import Failure
from bakeoff.comparison.statistics import Statistics
from bakeoff.comparison.tables import tables
from comparisons import results_of, tables_of


def test_a_metric_shows_its_spread_with_the_best_in_bold():
    grid = tables_of({"a": [[0.4, 0.6]], "b": [[0.3, 0.3]]}, metric="log_loss")["log_loss"].grid
    assert grid.header == ["dataset", "b", "a"]
    assert grid.rows == [("table0", "0.300 ± 0.000", "0.500 ± 0.141")]
    assert grid.bold == {(0, 1)}


def test_a_failure_never_shows_as_a_score():
    failures = Failure("table0", "b", "crash"), Failure("table0", "c", "no torch", "unavailable")
    made = tables_of({"a": [0.7], "b": [0.987]}, failures=failures)
    for name in ("accuracy", "log_loss", "fit_seconds"):
        assert made[name].grid.rows[0][2:] == ("failed", "unavailable")
        assert list(made[name].frame.iloc[0, 2:]) == ["failed", "unavailable"]
    assert list(made["scores"].frame["status"]) == ["scored", "failed", "unavailable"]
    assert list(made["failures"].frame["reason"]) == ["crash", "no torch"]
    assert not any("0.987" in str(table.grid.rows) for table in made.values())


def test_wins_ties_and_losses_count_every_other_family_on_every_table():
    ranks = tables_of({"a": [0.9, 0.8], "b": [0.9, 0.7], "c": [0.5, 0.75]})["ranks"].frame
    assert ranks[["wins", "ties", "losses"]].to_numpy().tolist() == [
        [3, 1, 0],
        [1, 1, 2],
        [1, 0, 3],
    ]


def test_the_commonest_parameters_are_listed_with_how_often():
    results = results_of({"a": [[0.7, 0.7, 0.7]]})
    chosen = [{"k": 1}, {"k": 5, "p": 0.5}, {"p": 0.5, "k": 5}]
    made = tables(Statistics(replace(results, splits=results.splits.assign(params=chosen))))
    splits, parameters = made["parameters"].grid.rows[0][2:]
    assert (splits, sorted(parameters.split(", "))) == ("2 of 3", ["k=5", "p=0.5"])


def test_characteristics_of_a_table():
    grid = tables_of({"a": [0.7]})["datasets"].grid
    row = dict(zip(grid.header, grid.rows[0], strict=True))
    assert [row[key] for key in ("rows", "columns", "classes", "majority")] == [
        "250",
        "5",
        "2",
        "60.0%",
    ]


def test_many_families_on_few_tables_run_down_the_page():
    grid = tables_of({f"f{i}": [i / 20] for i in range(12)})["accuracy"].grid
    assert (grid.header, grid.rows[0], grid.bold) == (
        ["classifier", "table0"],
        ("f11", "0.550"),
        {(0, 1)},
    )


def test_a_family_may_be_called_dataset():
    assert list(tables_of({"dataset": [0.7]})["accuracy"].frame.iloc[0]) == ["table0", 0.7]
