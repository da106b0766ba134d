import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import bakeoff
from bakeoff import Choice, Float, InputError, Variant
from bakeoff.studyfile.api import ready_studies
from bakeoff.studyfile.entries import classifiers_of
from bakeoff.studyfile.schema import parse
from comparing import compare, events, no_pictures  # noqa: F401
from customers import command, customers, tune

FAMILIES = """
[[classifiers]]
classifier = "cart"
label = "stump"
params = { max_depth = 1, class_weight = "balanced" }
tune = false

[[classifiers]]
classifier = "cart"
params = { max_depth = { none = true } }
space = { min_samples_leaf = { low = 30, high = 33 }, criterion = ["entropy"] }
"""


def run(text, encoding="utf-8", **options):
    Path("work").mkdir(exist_ok=True)
    customers(120).to_csv("work/t.csv", index=False)
    Path("work/study.toml").write_text(text, encoding)
    return bakeoff.run("work/study.toml", jobs=0, record=False, **options)


def test_a_family_appears_twice_with_settings_of_its_own():
    head = 'data = ["t.csv"]\ntarget = "y"\nfolds = 2\ntrials = 3\npreprocessors = "impute+ordinal"'
    comparison = run(head + FAMILIES, "utf-8-sig")
    params = comparison.split_scores.groupby("classifier")["params"].first()
    assert (params["stump"]["max_depth"], params["cart"]["max_depth"]) == (1, None)
    tried = [run["params"] for run in events(comparison, "run") if "trial" in run]
    assert len(tried) == 6
    for each in tried:
        assert 30 <= each["min_samples_leaf"] <= 33 and each["criterion"] == "entropy"
        assert each["preprocessors"] == "impute+ordinal"


def test_one_table_is_tuned_and_its_record_runs_it_again():
    study = run('data = "t.csv"\ntarget = "y"\nfolds = 2\ntrials = 4\nout = "m.bakeoff"' + FAMILIES)
    assert Path("work/m.bakeoff").exists()
    again = bakeoff.run(study.folder.study_file, jobs=0)
    assert again.trials[["params", "score"]].equals(study.trials[["params", "score"]])


def test_ranges_given_in_python_survive_the_record():
    customers(90).to_csv("t.csv", index=False)
    space = {"max_depth": Choice([None, 2], 2), "ccp_alpha": Float(0, 1)}
    first = compare("t.csv", ["zeror", Variant("cart", space=space)], trials=3, holdout=0.4, seed=3)
    again = bakeoff.run(first.folder.study_file, jobs=0)
    columns = ["classifier", "accuracy", "params"]
    assert again.split_scores[columns].equals(first.split_scores[columns])


def test_the_record_holds_no_password():
    with closing(sqlite3.connect("t.db")) as database:
        customers(60).to_sql("rows", database, index=False)
    study = compare("sqlite:///t.db?password=hunter2", reading={"query": "rows"})
    assert "t.db" in study.folder.study_file.read_text()
    assert "hunter2" not in study.folder.study_file.read_text() + study.folder.journal.read_text()


def test_the_record_of_a_dataframe_says_what_to_fill_in():
    with pytest.raises(InputError, match="ran on a DataFrame"):
        bakeoff.run(tune(customers(60)).folder.study_file)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("trails = 3", "no key 'trails'. Did you mean 'trials'"),
        ("budget = 5", 'It needs kind = "tune"'),
        ('kind = "compair"', "Did you mean 'compare'"),
        ('folds = "ten"', "folds: should be a valid integer, not 'ten'"),
        ("folds = ten", "not a TOML file.*line 3"),
        ('classifiers = [{classifier = "knn", lable = "k"}]', "classifiers 1: .*'label'"),
        ('classifiers = [{label = "k"}]', "classifiers 1, classifier: this key is needed"),
        ('[[classifiers]]\nclassifier = "knn"\nfolds = 3', "move it above"),
        ('classifiers = [{classifier = "knn", params = {n_neighbours = 3}}]', "'n_neighbors'"),
        ('classifiers = [{classifier = "svm", space = {C = {low = 1}}}]', "give low and high"),
        ('classifiers = [{classifier = "svm", space = {C = {low = 2, high = 1}}}]', "above"),
        ('classifiers = ["knn", "knn"]', "its own label"),
        ('classifiers = "knn"\npreprocessors = "imput"', "Did you mean 'impute'"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError, match=message):
        run(f'data = ["t.csv"]\ntarget = "y"\n{text}')


def test_an_unknown_study_lists_the_ready_ones(capsys):
    code, _, error = command(capsys, "run", "uci-5")
    assert code == 2 and "Did you mean 'uci-five'" in error and "survey" in error


@pytest.mark.parametrize("name", ["uci-five", "liver-patients", "text", "survey"])
def test_a_ready_study_is_valid_and_can_find_its_tables(name):
    study = parse(ready_studies()[name])
    assert classifiers_of(study) or name == "survey"
    assert all(data.download or data.path.startswith("sklearn:") for data in study.data)


def test_the_survey_runs_offline():
    survey = bakeoff.run("survey", classifiers="zeror,lda", jobs=0, record=False)
    assert survey.ranks == {"lda": 1, "zeror": 2}
    assert survey.results.datasets["iris"].class_counts["setosa"] == 50


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('preprocessors = ["impute", "one_hot"]', 'write preprocessors = "impute.one_hot"'),
        ('[[classifiers]]\nname = "cart"', "The keys are classifier, label"),
        (
            '[[classifiers]]\nclassifier = "svm"\n'
            'space.C = { low = 1, high = 2, when.kernal = "rbf" }',
            "Did you mean 'kernel'",
        ),
    ],
)
def test_a_setting_that_would_not_do_what_it_seems_to_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        run(f'data = ["t.csv"]\ntarget = "y"\n{text}')
