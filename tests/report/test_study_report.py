import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_curve, roc_curve

import bakeoff
from bakeoff.records.store import StudyFolder
from bakeoff.report import diagnostics, history
from bakeoff.report.study import page
from bakeoff.study.study import Study
from comparisons import HOSTILE
from pages import Parsed


def tuned(classes, **more):
    random = np.random.default_rng(0)
    codes = np.arange(150) % len(classes)
    frame = pd.DataFrame({name: codes + random.normal(size=150) for name in HOSTILE})
    frame["<img src=x>"] = np.array(classes)[codes]
    options = {"classifiers": ["lda"], "trials": 2, "jobs": 0, "record": False} | more
    return bakeoff.tune(frame, target="<img src=x>", test=frame[:40], **options)


def trial(number, score, **params):
    fixed = {"family": "a", "preprocessors": "", "repeat_of": None}
    return fixed | {"number": number, "score": score, "params": params}


@pytest.mark.parametrize("classes", [HOSTILE[:2], HOSTILE])
def test_a_study_writes_a_report_in_which_users_text_stays_text(classes):
    study = tuned(classes, trials=12)
    parsed = Parsed(study.report.read_text(encoding="utf-8"))
    parsed.assert_inert_and_well_drawn()
    assert all(name in parsed.texts for name in HOSTILE)
    verdict = parsed.text[parsed.text.index("Verdict") : parsed.text.index("Leaderboard")]
    estimate = study.estimate
    for number in (estimate.value, estimate.low, estimate.high, estimate.baseline):
        assert f"{number:.3f}" in verdict
    assert "On the 40 test rows" in verdict
    titles = [
        "Confusion matrix",
        "ROC curve",
        "Precision and recall",
        "Calibration",
        "Class counts",
    ]
    assert {*titles, "The blend", "Search history", "Parameter importance"} <= set(parsed.texts)
    assert "Verdict" in study._repr_html_()


def test_findings_lead_and_an_undefined_estimate_is_said_to_be():
    study = tuned(["no", "yes"])
    study.summary["findings"] = ["A column gives the answer away."]
    study.summary["estimate"] |= dict.fromkeys(["value", "low", "high", "baseline"])
    text = Parsed(page(study).document()).text
    assert (
        text.index("no estimate") < text.index("gives the answer away") < text.index("Leaderboard")
    )


def test_a_study_with_no_result_still_shows_in_a_notebook(tmp_path):
    folder = StudyFolder(tmp_path)
    folder.journal.write_text('{"event": "study"}\n')
    assert "bakeoff resume" in Study(folder)._repr_html_()


def test_the_report_imports_nothing_slow():
    code = (
        "import sys, bakeoff; from bakeoff.report.study import write_report;"
        f"write_report(bakeoff.open_study({tuned(['no', 'yes']).name!r}));"
        "print({'matplotlib', 'scipy', 'sklearn'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_curves_agree_with_scikit_learn_on_tied_and_weighted_rows():
    random = np.random.default_rng(0)
    scores, weight = random.uniform(size=200).round(1), random.uniform(0.5, 2, 200)
    actual = random.uniform(size=200) < scores
    alarms, recall, precision = diagnostics.sweep(actual, scores, weight)
    roc = roc_curve(actual, scores, sample_weight=weight, drop_intermediate=False)
    assert alarms == pytest.approx(roc[0][1:])
    assert recall == pytest.approx(roc[1][1:])
    assert precision == pytest.approx(
        precision_recall_curve(actual, scores, sample_weight=weight)[0][-2::-1]
    )


def test_calibration_shows_overconfidence():
    random = np.random.default_rng(0)
    scores = random.uniform(size=20_000)
    actual = random.uniform(size=20_000) < 0.25 + scores / 2
    said, happened = diagnostics.reliability(actual, scores, np.ones(20_000))
    assert happened == pytest.approx(0.25 + said / 2, abs=0.04)


def test_importance_finds_a_parameter_whose_best_value_is_in_the_middle():
    draws = np.random.default_rng(0).uniform(-1, 1, (80, 2)).tolist()
    trials = [trial(i, x**2, planted=x, idle=y, fixed=3) for i, (x, y) in enumerate(draws)]
    shares = history.effects(trials)
    assert list(shares) == ["planted", "idle"]
    assert shares["planted"] > 0.7 and shares["idle"] < 0.1


def test_the_history_of_a_long_search_stays_small():
    scores = np.random.default_rng(0).exponential(size=10_000).tolist()
    trials = [trial(number, score) for number, score in enumerate([None, 1e9, *scores])]
    [picture] = history.history(trials, ["a"], "log_loss", -1)
    assert len(picture.svg) < 40_000
    assert "Off the scale" in picture.caption
