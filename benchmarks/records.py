"""What recording costs: `python benchmarks/records.py`. It follows MLFLOW_TRACKING_URI.

One small study is tuned. Its journal is then played, with more trials, into an empty folder.
"""

import resource
import shutil
import tempfile
import time
from contextlib import chdir
from itertools import cycle, islice

from sklearn.datasets import load_breast_cancer

import bakeoff
from bakeoff.records import store
from bakeoff.records.journal import Event, Journal
from bakeoff.records.recorder import Recorder


def play(study: bakeoff.Study, trials: int, pause: float) -> tuple[float, float]:
    """The recorder's CPU seconds in all, and the seconds from the study's end to its own."""

    def append(event: Event, **changes: object) -> None:
        journal.append(**event | {"time": time.time()} | changes)

    opening, start, *middle, result, end = study.events
    before = children_cpu()
    with Recorder() as recorder, store.new_study(None, "played", opening["kind"]) as folder:
        journal = Journal(folder.journal)
        append(start)
        recorder.follow(folder)
        time.sleep(3)
        for number, trial in enumerate(islice(cycle(middle), trials)):
            append(trial, number=number)
            time.sleep(pause)
        shutil.copy(study.folder.model, folder.model)
        shutil.copy(study.folder.report, folder.report)
        append(result)
        append(end)
        ended = time.perf_counter()
        assert not recorder.finish(folder)
        waited = time.perf_counter() - ended
    return children_cpu() - before, waited


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    table = load_breast_cancer(as_frame=True).frame
    with tempfile.TemporaryDirectory() as first, chdir(first):
        study = bakeoff.tune(table, trials=4, classifiers=["logistic"], jobs=0, record=False)
        for trials, pause in ((1, 0), (100, 0.05), (1000, 0)):
            with tempfile.TemporaryDirectory() as empty, chdir(empty):
                cpu, waited = play(study, trials, pause)
            pace = f"{1 / pause:.0f} a second" if pause else "at once"
            print(f"{trials:5} trials {pace:12} CPU {cpu:.2f} s   after the end {waited:.3f} s")


if __name__ == "__main__":
    main()
