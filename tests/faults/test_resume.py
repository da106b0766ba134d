import signal
import subprocess
import sys
from pathlib import Path

from running import PATIENCE, ended, in_mlflow, run, started, trials, tune, until, write_table

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "faults.py"


def files(folder="mlruns/studies/study"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_killed_study_keeps_its_trials_and_their_models():
    with started(*tune("lda,slow", "--trials", 40, "--jobs", 1)) as study:
        until(lambda: len(trials()) >= 12)
        study.send_signal(signal.SIGSTOP)
        assert "running in another process" in run("resume", "study", code=2)
        study.kill()
    before = trials()
    assert len(before) < 40

    summary = run("resume", "study", "--json")
    after = trials()
    assert after[: len(before)] == before
    assert len({(t["family"], t["preprocessors"], str(t["params"])) for t in after}) == 40
    assert summary["trials"] == 40
    # A starting configuration always stays a candidate.
    starts = {f"{trial['number']}.npz" for trial in before if trial["is_start"]}
    assert starts <= {path.name for path in Path("mlruns/studies/study/candidates").iterdir()}
    assert in_mlflow("SELECT status, count(*) FROM runs GROUP BY 1") == [("FINISHED", 41)]


def test_kills_at_random_moments_lose_nothing():
    command = [sys.executable, BENCHMARK, "--kills", "2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=3 * PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_finished_study_takes_more_time_unless_its_inputs_changed():
    first = run(*tune("sound", "--trials", 3, "--jobs", 1))
    stored, more = files(), ("resume", "study", "--budget", 5, "--json")

    assert "exists" in run(*tune("lda", "--trials", 1, "--jobs", 1), code=2)

    write_table(rows=121)
    assert "The data has changed" in run(*more, code=2)
    write_table()

    plugin = Path("site/unruly.py")
    code = plugin.read_text()
    plugin.write_text(code.replace("default=1.0", "default=2.0"))
    assert "plugin 'sound' has changed" in run(*more, code=2)
    plugin.write_text(code)

    assert files() == stored
    before = trials()
    second = run("resume", "study", "--budget", 10, "--json")
    assert second["trials"] > first["trials"]
    assert trials()[:3] == before


def test_studies_share_a_store_from_its_first_use():
    options = "--trials", 3, "--jobs", 1
    with (
        started(*tune("lda", *options, name="one")) as one,
        started(*tune("lda", *options, name="two")) as two,
    ):
        assert ended(one)["trials"] == ended(two)["trials"] == 3
    assert in_mlflow("SELECT status, count(*) FROM runs GROUP BY 1") == [("FINISHED", 8)]
