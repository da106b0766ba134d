import random
from dataclasses import replace

import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from bakeoff import Choice, Classifier, Float, InputError, Int, Start, Variant
from bakeoff.data.dataset import prepare
from bakeoff.data.options import DataOptions
from bakeoff.scoring.objective import Objective
from bakeoff.search.candidates import SHORTLIST
from bakeoff.search.layout import choose_layout
from bakeoff.search.lineup import line_up
from bakeoff.search.pacing import LONGEST_SHARE, Moment
from bakeoff.search.search import Rules, Search
from bakeoff.workers import fitting
from bakeoff.workers.job import Result, Table
from bakeoff.workers.preparing import Cache
from samples import churn


def search_of(classifiers, rules, rows=200, folds=3):
    dataset = prepare(churn(rows), DataOptions("Churn"))
    objective = Objective.create("log_loss", dataset.rows, dataset.schema.classes)
    layout = choose_layout(Table.of(dataset), 0, None, folds)
    return Search(layout, line_up(classifiers), objective, rules)


def drive(search, at_once=1, seed=0, moment=None):
    """Run a search to its end, with results arriving in a random order."""
    order, cache, jobs = random.Random(seed), Cache(), []
    while True:
        while len(jobs) < at_once and (more := search.ask(moment)):
            jobs += more
        if not jobs:
            search.stop("over")
            return sorted(search.trials, key=lambda trial: trial.number)
        search.tell(fitting.run(jobs.pop(order.randrange(len(jobs))), search.layout.table, cache))


def logistic(name, space=None, **fields):
    return Classifier(name, lambda params, task: LogisticRegression(), space or {}, **fields)


def test_the_order_of_results_changes_no_trial():
    def outcome(at_once, seed):
        search = search_of(["logistic", "lda", "knn"], Rules(trials=30))
        trials = drive(search, at_once, seed)
        members, blend = search.candidates.blend()
        return [(t.family, t.params, t.score) for t in trials], blend.to_json()

    assert outcome(1, 0) == outcome(40, 1) == outcome(7, 2)


def test_every_named_family_gets_a_trial_before_any_gets_a_second():
    trials = drive(search_of(["logistic", "naive_bayes", "cart"], Rules(trials=3)))
    assert {trial.family for trial in trials} == {"logistic", "naive_bayes", "cart"}


def test_a_trial_with_an_unfinished_fold_is_never_ranked():
    search = search_of(["logistic"], Rules(trials=1))
    for job in search.ask()[:-1]:
        assert search.tell(fitting.run(job, search.layout.table, Cache())) is None
    (abandoned,) = search.stop("it ran out of time")
    assert (abandoned.reason, abandoned.score) == ("it ran out of time", None)
    assert search.ranking() == [] and not search.held()


def test_a_family_that_keeps_failing_is_dropped_and_the_rest_go_on():
    def build(params, task):
        raise RuntimeError("no licence")

    broken = Classifier("broken", build, {"x": Float(0, 1)})
    trials = drive(search_of([broken, "logistic"], Rules(trials=20, lag=1)))
    failed = [trial for trial in trials if trial.failed]
    assert 1 <= len(failed) <= 3 and len(trials) == 20
    assert {(t.family, t.reason) for t in failed} == {("broken", "RuntimeError: no licence")}


def test_a_finite_space_is_tried_once_over_and_then_left():
    space = {"a": Choice([(1, 2), None]), "b": Int(1, 2, default=1, when={"a": [None]})}
    trials = drive(search_of([logistic("few", space)], Rules(trials=20)))
    assert sorted(str(trial.params) for trial in trials) == [
        "{'a': '(1, 2)'}",
        "{'a': None, 'b': 1}",
        "{'a': None, 'b': 2}",
    ]


def test_a_variant_keeps_its_fixed_parameters_and_its_own_range():
    variant = Variant(
        "knn", "near", params={"weights": "uniform"}, space={"n_neighbors": Int(2, 4)}
    )
    trials = drive(search_of([variant], Rules(trials=8)))
    assert {trial.family for trial in trials} == {"near"}
    assert {trial.params["weights"] for trial in trials} == {"uniform"}
    assert {trial.params["n_neighbors"] for trial in trials} <= {2, 3, 4}


def test_a_range_that_is_a_bare_list_is_refused():
    with pytest.raises(InputError, match="n_neighbors must be a Float, an Int or a Choice"):
        line_up([Variant("knn", space={"n_neighbors": [1, 3]})])


def test_time_goes_to_the_family_that_the_blend_uses():
    blind = Classifier("blind", lambda params, task: DummyClassifier(), {"x": Float(0, 1)})
    trials = drive(search_of([blind, "logistic"], Rules(trials=30, lag=1)))
    assert sum(trial.family == "logistic" for trial in trials) > 22


def test_the_candidates_stay_bounded():
    search = search_of(["logistic", "lda"], Rules(trials=80), rows=100, folds=2)
    drive(search)
    assert len(search.held()) <= SHORTLIST < len(search.trials)


def test_a_costly_family_is_passed_over_unless_it_is_named():
    search = search_of(None, Rules(clocked=True))
    moment = Moment(budget=2, left=2, workers=1)
    asked = set()
    for _ in range(60):
        asked |= {job.classifier for job in search.ask(moment)}
    assert "logistic" in asked and not asked & {"h2o_deep_learning", "rnn", "cnn"}
    assert search.schedule.standings["c50"].passed_over == "the budget or the trials ran out"
    assert search_of(["c50"], Rules(clocked=True)).ask(moment)


def test_a_fit_that_would_not_end_in_time_gets_a_sample():
    slow = logistic("slow", cost=lambda params, task: task.rows / 30, starts=(Start(),))
    (job, *_) = search_of([slow], Rules(clocked=True), rows=3000).ask(Moment(60, 60, 2))
    assert 300 <= job.max_rows < 2000
    assert job.seconds < job.limit <= LONGEST_SHARE * 60


def test_a_family_of_unknown_cost_proves_itself_on_one_fold_first():
    search, moment = search_of([logistic("new")], Rules(clocked=True)), Moment(60, 60, 2)
    (probe,) = search.ask(moment)
    ended = search.tell(Result(probe.key, error="timed out", killed=True))
    assert ended.trial.failed and search.ask(moment) == []


def test_spare_time_repeats_members_on_other_folds():
    search = search_of([Variant("xgboost", tune=False)], Rules(clocked=True))
    trials = drive(search, moment=Moment(60, 10, 1))
    assert [trial.repeat_of for trial in trials] == [None, 0, 0]
    (candidate,) = search.held().values()
    assert len(candidate.pipelines) == 9 and len(search.ranking()) == 1


@pytest.mark.parametrize(("rows", "folds"), [(500, 6), (12_000, 1)])
def test_a_large_table_gets_one_holdout(rows, folds):
    table = Table.of(prepare(churn(rows), DataOptions("Churn")))
    assert len(choose_layout(table, 0, None).folds) == folds


def test_engines_that_are_slow_to_start_load_one_at_a_time_and_after_a_quick_model():
    search, moment = search_of(None, Rules(clocked=True)), Moment(600, 600, 2)
    asked = [search.ask(moment) for _ in range(60)]
    startups = {
        s.family.label: s.family.classifier.startup for s in search.schedule.standings.values()
    }
    slow = [job for jobs in asked for job in jobs if startups[job.classifier]]
    assert [job.classifier for job in slow] == ["quick_boost"] and asked[0][0] is not slow[0]

    search.tell(fitting.run(slow[0], search.layout.table, Cache()))
    assert [job.key[1:] for job in search.ask(moment)] == [(slow[0].key[1], 1), (slow[0].key[1], 2)]
    later = [search.ask(moment) for _ in range(3)]
    assert ["quick_forest"] * 3 in [[job.classifier for job in jobs] for jobs in later]


def test_a_resumed_search_goes_on_with_an_engine_that_it_had_repeated():
    first = search_of(["quick_boost"], Rules(trials=1))
    (trial,) = drive(first)
    search = search_of(None, Rules(clocked=True))
    search.restore([trial, replace(trial, number=1, repeat_of=0)], first.held())
    asked = [job.classifier for _ in range(8) for job in search.ask(Moment(600, 600, 2))]
    assert asked.count("quick_boost") == 1


def test_a_trial_that_cannot_end_in_time_is_given_up_unless_it_is_its_familys_first():
    search, moment = search_of(["logistic"], Rules(clocked=True)), Moment(600, 600, 2)

    def slow(job):
        return replace(
            fitting.run(job, search.layout.table, Cache()), fit_seconds=10.0, seconds=10.0
        )

    first, second = search.ask(moment), search.ask(moment)
    search.tell(slow(first[0]))
    assert search.give_up(1) == set()
    for job in [*first[1:], second[0]]:
        search.tell(slow(job))
    assert search.give_up(21) == set() and search.give_up(19) == {1}
    assert search.tell(slow(second[1])) is None and search.idle and len(search.trials) == 1
