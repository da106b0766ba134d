import json
from dataclasses import replace
from math import sqrt

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bakeoff.comparison import growth, significance
from bakeoff.comparison.results import Failure
from bakeoff.comparison.statistics import Statistics
from comparisons import results_of

# The AUCs of four variants of C4.5 on 14 tables, from Demšar (2006), "Statistical Comparisons of
# Classifiers over Multiple Data Sets", as SciPy's tests give them, in thousandths.
DEMSAR = {
    "plain": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
    "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
    "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
    "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
}
SIZES = np.array([250, 500, 1000, 2000, 4000])


def found_in(scores, **more):
    return Statistics(results_of(scores, **more))


def demsar(*names):
    return found_in({name: np.array(DEMSAR[name]) / 1000 for name in names or DEMSAR})


def test_friedman_on_demsars_example_is_what_r_and_matlab_give():
    assert demsar().friedman == pytest.approx((10.2283464566929, 0.0167215803284414))


def test_mean_ranks_on_demsars_example_agree_with_pandas():
    expected = pd.DataFrame(DEMSAR).rank(axis=1, ascending=False).mean()
    assert demsar().ranks == pytest.approx(expected.to_dict())
    assert list(demsar().ranks) == ["m+cf", "m", "cf", "plain"]


def test_wilcoxon_on_demsars_example_has_his_rank_sum():
    test = demsar("plain", "m").wilcoxon.iloc[0]
    assert list(test[["first", "wins", "ties", "losses", "statistic"]]) == ["m", 10, 2, 2, 12]
    assert test["p"] < 0.05


@pytest.mark.parametrize("tables", [2, 5, 14, 40, 70])
def test_wilcoxon_without_ties_agrees_with_scipy(tables):
    differences = np.random.default_rng(tables).normal(0.3, size=tables)
    assert significance.wilcoxon(differences) == pytest.approx(tuple(stats.wilcoxon(differences)))


def test_wilcoxon_with_ties_and_zeros_agrees_with_scipys_enumeration():
    differences = np.array([0, 1, 1, -1, 2, 3, 3, 0, 4.0])
    expected = stats.wilcoxon(differences, zero_method="zsplit", method=stats.PermutationMethod())
    assert significance.wilcoxon(differences) == pytest.approx(tuple(expected))


def test_holm_steps_down_and_keeps_the_order():
    adjusted = significance.holm(np.array([0.01, 0.04, 0.03, 0.005, 0.9]))
    assert adjusted == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_corrected_t_follows_the_formula_of_nadeau_and_bengio():
    found = found_in({"a": [[0.81, 0.82, 0.86]], "b": [[0.8, 0.8, 0.8]]})
    test = found.to_json()["tests"]["corrected_t"][0]
    t = 0.03 / sqrt(0.0007 * (1 / 3 + 10 / 90))
    assert test["statistic"] == pytest.approx(t)
    # Student's distribution has a closed form at two degrees of freedom.
    assert test["p"] == pytest.approx(1 - t / sqrt(2 + t**2))


def test_corrected_t_pairs_splits_by_number_not_by_order():
    results = results_of({"a": [[0.5, 0.7, 0.91]], "b": [[0.4, 0.61, 0.8]]})
    shuffled = replace(results, splits=results.splits.iloc[[0, 1, 2, 5, 3, 4]])
    assert Statistics(shuffled).deciding_tests["wins"].item() == 3


def test_a_lower_loss_ranks_first_and_wins():
    found = found_in({"bad": [0.9, 0.8], "good": [0.2, 0.3]}, metric="log_loss")
    assert found.ranks == {"good": 1, "bad": 2}
    assert list(found.wilcoxon.iloc[0][["first", "wins"]]) == ["good", 2]


def test_rounding_error_breaks_no_tie():
    assert found_in({"a": [0.1 + 0.2], "b": [0.3]}).ranks == {"a": 1.5, "b": 1.5}


def test_all_ties_find_nothing():
    found = found_in(dict.fromkeys("abc", [0.7] * 8), splits=3)
    assert found.friedman == (0, 1)
    assert set(found.wilcoxon["p_holm"]) == set(found.corrected_t["table0"]["p"]) == {1}
    assert found.cliques == [["a", "b", "c"]]
    assert "a, b and c share" in found.verdict[0]


@pytest.mark.parametrize(("families", "needed"), [(2, 6), (3, 7), (8, 11)])
def test_too_few_tables_is_said_exactly_while_no_test_could_pass(families, needed):
    for tables in (needed - 1, needed):
        found = found_in({f"f{i}": [0.9 - i / 20] * tables for i in range(families)})
        too_few = "too few tables" in " ".join(found.verdict)
        assert too_few == (tables < needed) == (found.wilcoxon["p_holm"].min() >= 0.05)


def test_cliques_join_only_families_that_are_not_told_apart():
    wobble = np.resize([0.01, -0.01], 12)
    found = found_in({"a": 0.9 + wobble, "b": 0.9 - wobble, "c": [0.7] * 12, "d": [0.5] * 12})
    assert found.cliques == [["a", "b"]]
    assert "differs from c and d, but cannot be told from b" in found.verdict[-1]


def test_a_failed_family_has_no_score_and_is_named_as_left_out():
    scores = {"a": [0.8, 0.8], "b": [0.7, 0.7], "broken": [0.99, 0.99]}
    found = found_in(scores, failures=(Failure("table1", "broken", "it crashed"),))
    assert list(found.ranks) == ["a", "b"]
    assert len(found.scores) == 5
    assert found.left_out == {"classifiers": ["broken"], "datasets": []}
    assert "broken" in found.verdict[-1]


def test_one_gap_among_many_tables_costs_the_table_not_the_family():
    found = found_in({"a": [0.8] * 9, "b": [0.7] * 9, "c": [None] + [0.6] * 8})
    assert found.left_out == {"classifiers": [], "datasets": ["table0"]}


def test_a_family_with_only_some_of_the_splits_is_not_compared():
    found = found_in({"a": [[0.7, 0.7, 0.7]], "b": [[0.9]]})
    assert list(found.ranks) == ["a"]
    assert found.missing["table0", "b"].status == "unfinished"


@pytest.mark.parametrize(
    "scores",
    [{"a": [0.8]}, {"a": [0.8, 0.7]}, {"a": [0.8], "b": [0.7]}, {"a": [np.nan]}, {"a": [None]}],
)
def test_the_smallest_comparisons_give_strict_json_and_no_test(scores):
    printed = json.loads(json.dumps(found_in(scores).to_json(), allow_nan=False))
    assert printed["tests"]["friedman"] == {"statistic": None, "p": None}
    assert printed["tests"]["wilcoxon"] == printed["tests"]["corrected_t"] == []
    assert printed["verdict"]


def test_scores_are_means_over_the_splits():
    [row] = found_in({"a": [[0.6, 0.8]]}).to_json()["scores"]
    assert {"dataset", "classifier", "log_loss", "fit_seconds"} <= row.keys()
    assert (row["accuracy"], row["accuracy_sd"]) == pytest.approx((0.7, sqrt(0.02)))


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("overhead", [0, 0.05, 0.3])
def test_exponents_tell_linear_from_quadratic_despite_overhead_and_noise(power, overhead):
    noise = np.random.default_rng(0).normal(1, 0.03, (20, len(SIZES)))
    times = (overhead + (SIZES / SIZES[-1]) ** power) * noise
    assert [growth.exponent(SIZES, each) for each in times] == pytest.approx([power] * 20, abs=0.3)


def test_flat_times_and_two_sizes_have_no_exponent():
    assert np.isnan(growth.exponent(SIZES, np.array([0.01, 0.011, 0.01, 0.012, 0.011])))
    assert np.isnan(growth.exponent(SIZES[:2], np.array([1.0, 4.0])))


def test_more_test_rows_are_not_mistaken_for_slower_predictions():
    times = {"fit_seconds": SIZES**2 / 1e6, "predict_seconds": SIZES / 1e4, "test_rows": SIZES}
    scaling = pd.DataFrame({"dataset": "t", "classifier": "a", "rows": SIZES, "score": 1} | times)
    [row] = found_in({"a": [0.8]}, tables=["t"], scaling=scaling[::-1]).to_json()["scaling"]
    assert (row["fit_exponent"], row["predict_exponent"]) == (2, None)
