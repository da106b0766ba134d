import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bakeoff
from bakeoff.cli.summary import show_study
from samples import churn, quick


@pytest.mark.parametrize("metric", ["log_loss", "roc_auc", "f1"])
def test_one_row_of_the_second_class_gives_a_model_and_a_warning(metric, capsys):
    study = quick(churn(60).assign(Churn=["Yes"] + ["No"] * 59), metric=metric)
    assert study.failures == [] and len(study.model.predict(churn(5))) == 5
    show_study(study, as_json=False)
    assert "WARNING: Every row that could be scored is 'No'" in capsys.readouterr().out


def test_a_refit_gives_that_warning_too():
    refitted = bakeoff.refit(quick().model, churn(60).assign(Churn=["Yes"] + ["No"] * 59), jobs=0)
    assert any("could be scored is 'No'" in line for line in refitted.warnings)


def test_a_future_of_one_class_is_named():
    table = churn(100).assign(day=np.arange(100), Churn=["No"] * 60 + ["Yes"] * 40)
    assert "could be scored is 'Yes'" in quick(table, time="day").summary["findings"][-1]


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (pd.DataFrame({"x": [1.5, 9.2], "Churn": ["a", "b"]}), {}, "More rows"),
        (churn().assign(site=lambda rows: rows.Churn), {"group": "site"}, "at least 2 groups"),
    ],
)
def test_splits_that_all_train_on_one_class_are_refused(table, options, cause):
    with pytest.raises(bakeoff.InputError, match=cause):
        quick(table, **options)


def test_a_test_table_of_one_class_has_no_auc(capsys):
    show_study(quick(metric="roc_auc", test=churn(40, seed=1).assign(Churn="No")), as_json=False)
    assert "test rows: roc_auc is undefined" in capsys.readouterr().out


def test_commas_separate_columns_unless_one_has_the_whole_name():
    table = churn().assign(**{"a,b": np.arange(300) % 7})
    study = quick(table, drop=["tenure, Contract", "a,b"])
    assert [column.name for column in study.model.schema.used] == ["MonthlyCharges"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": churn().Churn}, "AutoClassifier"),
        ({"test": churn().drop(columns="Churn")}, "for --test: .*lacks the column with the labels"),
    ],
)
def test_a_slip_is_named(options, cause):
    with pytest.raises(bakeoff.InputError, match=cause):
        quick(**options)


def test_a_dict_is_one_row():
    model, row = quick().model, churn(1, seed=1)
    np.testing.assert_allclose(model.predict_proba(row.iloc[0].to_dict()), model.predict_proba(row))


def test_auto_classifier_follows_a_step_whose_output_is_sparse():
    auto = bakeoff.AutoClassifier(trials=1, classifiers="logistic", jobs=0, record=False)
    pipeline, table = make_pipeline(OneHotEncoder(), auto), churn()
    scores = cross_val_score(pipeline, table[["Contract"]], table.Churn, cv=2, scoring="roc_auc")
    assert scores.min() > 0.6


def test_auto_classifier_names_a_misspelt_option():
    with pytest.raises(bakeoff.InputError, match="Did you mean 'group'"):
        bakeoff.AutoClassifier(options={"grop": "id"}).fit([[1], [2]], [0, 1])
