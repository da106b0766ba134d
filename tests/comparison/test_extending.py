import json

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

import bakeoff
from bakeoff import Classifier, InputError, Variant
from bakeoff.contract.registry import Origin, installed
from comparing import compare, events, no_pictures  # noqa: F401
from customers import customers


@pytest.fixture
def stored():
    for name in "ab":
        customers(80, seed=ord(name)).to_csv(f"{name}.csv", index=False)
    return compare("a.csv", ["zeror", "cart"], trials=2, name="stored")


def scores(comparison):
    found = comparison.split_scores.set_index(["dataset", "classifier", "split"])
    return found[["accuracy", "log_loss", "params"]].sort_index()


def test_an_extended_comparison_equals_one_run_whole_and_reruns_nothing(stored):
    extended = stored.extend(classifiers=["lda"]).extend("b.csv")
    whole = compare(["a.csv", "b.csv"], ["zeror", "cart", "lda"], trials=2)
    pd.testing.assert_frame_equal(scores(extended), scores(whole))
    assert len(events(extended, "score")) == 2 * 3 * 3
    pd.testing.assert_frame_equal(
        scores(bakeoff.run(extended.folder.study_file, jobs=0)), scores(whole)
    )


def test_redo_replaces_one_family(stored):
    stump = Variant("cart", params={"max_depth": 1})
    with pytest.raises(InputError, match="--redo cart"):
        stored.extend(classifiers=[stump])
    redone = stored.extend(classifiers=[stump], redo="cart")
    assert [score["classifier"] for score in events(redone, "score")[6:]] == ["cart"] * 3
    assert [p["max_depth"] for p in scores(redone).loc["a", "cart"]["params"]] == [1] * 3


def test_a_refusal_writes_nothing(stored):
    before = stored.folder.journal.read_bytes()
    with pytest.raises(InputError, match="cannot change its folds"):
        stored.extend("b.csv", folds=5)
    with pytest.raises(InputError, match="Did you mean 'cart'"):
        stored.extend(redo="carts")
    with pytest.raises(InputError, match="takes no more budget"):
        bakeoff.resume("stored", 10)
    customers(81).to_csv("a.csv", index=False)
    with pytest.raises(InputError, match="The data of 'a' has changed"):
        stored.extend(classifiers="lda")
    assert stored.folder.journal.read_bytes() == before


def test_objects_given_in_python_are_asked_for_again():
    frame, other = customers(60), customers(60, seed=1)
    comparison = compare({"a": frame}, [GaussianNB()])
    with pytest.raises(InputError, match="Give it again, with data="):
        comparison.extend(classifiers="lda")
    with pytest.raises(InputError, match="Give it again, with classifiers="):
        comparison.extend({"b": other})
    with pytest.raises(InputError, match="never mixed"):
        comparison.extend({"b": other}, [GaussianNB(var_smoothing=1)])
    assert len(comparison.extend({"a": frame, "b": other}, [GaussianNB(), "lda"]).scores) == 4


@pytest.mark.parametrize("share", [0.02, 0.15, 0.4, 0.7, 0.95])
def test_a_journal_cut_anywhere_resumes_without_repeating_a_trial(share):
    customers(80).to_csv("a.csv", index=False)
    comparison = compare("a.csv", ["zeror", "svm"], trials=3, metric="f1", folds=2)
    first, rest = comparison.folder.journal.read_bytes().split(b"\n", 1)
    kept = first + b"\n" + rest[: int(share * len(rest))]
    comparison.folder.journal.write_bytes(kept)
    resumed = bakeoff.resume(comparison.name)
    assert resumed.folder.journal.read_bytes().startswith(kept[: kept.rfind(b"\n")])
    trials = [json.dumps(run["cell"]) for run in events(resumed, "run") if "trial" in run]
    assert pd.Series(trials).value_counts().tolist() == [3, 3]
    assert len(events(resumed, "score")) == 4 and resumed.recorded_state == "finished"
    assert len(resumed.predictions("a")) == 160


def test_an_upgrade_leaves_it_open_and_one_command_renews_every_stale_family(stored, monkeypatch):
    monkeypatch.setattr(Origin, "code_hash", lambda origin: "upgraded")
    assert len(bakeoff.open_study("stored").scores) == 2
    assert len(bakeoff.resume("stored").warnings) == len(stored.warnings) + 1
    with pytest.raises(InputError, match="`bakeoff compare --extend stored --redo zeror,cart`"):
        stored.extend("b.csv")
    assert len(stored.extend("b.csv", redo="zeror,cart").scores) == 4


def test_a_mended_family_that_only_failed_is_offered_a_redo(stored):
    failed = stored.extend(classifiers=[Classifier("mine", lambda params, task: 1 / 0)])
    mended = Classifier("mine", lambda params, task: GaussianNB())
    assert "--redo mine" in failed.extend(classifiers=[mended]).warnings[-1]
    assert not failed.extend(classifiers=[mended], redo="mine").failures


def test_a_family_that_is_uninstalled_keeps_its_scores(stored, monkeypatch):
    monkeypatch.delitem(installed().classifiers, "cart")
    with pytest.raises(InputError, match="cannot be redone"):
        stored.extend(redo="cart")
    extended = stored.extend("b.csv")
    assert len(extended.scores) == 3
    assert [(f["dataset"], f["status"]) for f in extended.failures] == [("b", "unavailable")]


def test_a_stored_table_takes_no_new_option(stored):
    assert len(stored.extend(classifiers="lda", target=["y"]).scores) == 3
    with pytest.raises(InputError, match="only to tables that are added"):
        stored.extend("a.csv", drop=["noise"])
