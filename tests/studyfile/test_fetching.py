import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import bakeoff
from bakeoff import InputError
from bakeoff.studyfile.fetching import checksum
from comparing import no_pictures  # noqa: F401
from customers import customers

FRAME = customers(60).round(3)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The address of a stand-in for a table's public home, which serves the folder public/."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("public").mkdir()
    FRAME.to_csv("public/t.csv", index=False)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "public")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def entry(url, name="t.csv", more=""):
    FRAME.to_csv("original.csv", index=False)
    download = f'download.url = "{url}"\ndownload.checksum = "{checksum("original.csv")}"'
    return f'[[data]]\npath = "{name}"\n{download}\n{more}\n'


def run(*entries, data_dir=None):
    head = 'target = "y"\nclassifiers = "zeror"\nfolds = 2\njobs = 0\nrecord = false\n'
    Path("study.toml").write_text(head + "".join(entries))
    return bakeoff.run("study.toml", data_dir)


def test_a_table_is_fetched_once(home):
    assert run(entry(f"{home}/t.csv")).results.datasets["t"].rows == 60
    Path("public/t.csv").unlink()
    assert run(entry(f"{home}/t.csv")).results.datasets["t"].rows == 60


def test_a_member_of_an_archive_gets_its_header(home):
    with zipfile.ZipFile("public/t.zip", "w") as archive:
        archive.writestr(
            "t.data", FRAME[::-1].to_csv(index=False, header=False, float_format="%.5f")
        )
    more = f'download.member = "t.data"\ndownload.header = "{",".join(FRAME)}"'
    assert run(entry(f"{home}/t.zip", "t.arff", more)).results.datasets["t"].rows == 60


def test_a_changed_table_is_refused_and_not_kept(home):
    FRAME.assign(y=FRAME["y"].to_numpy()[::-1]).to_csv("public/t.csv", index=False)
    with pytest.raises(InputError, match="is not the table t.csv"):
        run(entry(f"{home}/t.csv"))
    assert not list(Path("mlruns").rglob("*.csv"))


def test_a_local_copy_comes_first_and_is_asked_for(home):
    with pytest.raises(InputError, match="could not be fetched.*--data-dir"):
        run(entry(f"{home}/gone.csv"))
    assert run(entry(f"{home}/gone.csv"), data_dir=".").results.datasets["t"].rows == 60


def test_an_optional_table_is_left_out_with_a_note(home):
    comparison = run(entry(f"{home}/t.csv"), entry(f"{home}/gone", "u.csv", "optional = true"))
    assert list(comparison.results.datasets) == ["t"]
    assert comparison.warnings[0].startswith("A table is left out: u.csv could not be fetched")
