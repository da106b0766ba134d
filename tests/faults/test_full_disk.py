"""A limit on the size of files stands for a full disk."""

import errno
import os
import resource
from functools import partial
from pathlib import Path

import pytest

import bakeoff
from bakeoff.records.journal import Journal
from running import in_mlflow, run, trials, tune


def room_for(size):
    return {"preexec_fn": partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))}


def test_a_full_disk_is_a_clear_error_that_damages_nothing():
    run(*tune("lda", "--trials", 2, "--jobs", 1, "--out", "best.bakeoff", name="earlier"))
    earlier = [Path("best.bakeoff"), *Path("mlruns/studies/earlier").rglob("*.*")]
    contents = [path.read_bytes() for path in earlier]
    later = tune("sound", "--trials", 60, "--jobs", 1, "--out", "best.bakeoff")

    assert "copy of the table" in run(*later, code=1, **room_for(2_000))
    message = run(*later, code=1, **room_for(20_000))
    assert "Cannot write" in message and "bakeoff resume study" in message
    assert [path.read_bytes() for path in earlier] == contents

    before = trials()
    assert 0 < len(before) < 60
    assert run("resume", "study", "--json")["trials"] == 60
    assert trials()[: len(before)] == before
    assert in_mlflow("SELECT status, count(*) FROM runs GROUP BY 1") == [("FINISHED", 3 + 61)]


def test_a_line_torn_by_a_disk_that_then_has_room_does_not_spoil_the_journal(monkeypatch):
    append = Journal.append

    def tear(journal, event, **fields):
        if event != "trial":
            return append(journal, event, **fields)
        with journal.path.open("ab") as file:
            file.write(b'{"event": "tri')
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    options = {"trials": 2, "classifiers": "lda", "jobs": 0, "record": False}
    with monkeypatch.context() as patch, pytest.raises(bakeoff.BakeoffError, match="No space"):
        patch.setattr(Journal, "append", tear)
        bakeoff.tune("table.csv", name="study", **options)
    assert len(bakeoff.resume("study").trials) == 2


def test_a_store_that_cannot_be_made_is_named():
    # Permissions do not stop root, but a file in the folder's place does.
    Path("mlruns").write_text("mine")
    assert "mlruns" in run(*tune("lda", "--trials", 1, "--jobs", 1), code=2)
    assert Path("mlruns").read_text() == "mine"


def test_a_read_only_store_is_a_clear_error_in_python(monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS), str(path))

    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(OSError, match="Read-only file system.*mlruns"):
        bakeoff.tune("table.csv", trials=1, classifiers="lda", jobs=0, record=False)
