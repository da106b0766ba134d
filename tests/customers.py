"""A small table with planted signals, and quick ways to tune on it and to run a command."""

import numpy as np
import pandas as pd
import pytest

import bakeoff
from bakeoff.cli.main import main


def customers(rows=400, seed=0, slope=3.0, shift=0.0):
    """`signal` decides most of `y`, `plan` some of it, and `noise` nothing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"noise": rng.normal(size=rows), "signal": rng.normal(size=rows)})
    frame["plan"] = rng.choice(["basic", "plus", "premium"], rows)
    odds = slope * frame["signal"] + 2 * (frame["plan"] == "plus") - 1.5 + shift
    return frame.assign(y=np.where(odds + rng.logistic(size=rows) > 0, "left", "stayed"))


def tune(frame, classifiers=("logistic",), **options):
    quick = {"trials": len(classifiers), "jobs": 0, "record": False, "folds": 3}
    return bakeoff.tune(frame, "y", classifiers=list(classifiers), **quick | options)


def command(capsys, *arguments):
    """The exit code, stdout and stderr."""
    with pytest.raises(SystemExit) as ended:
        main([str(argument) for argument in arguments])
    return ended.value.code, *capsys.readouterr()
