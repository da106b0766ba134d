import pytest

from running import install, write_table


@pytest.fixture(autouse=True)
def unruly_plugin(own_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", install(tmp_path / "site")["PYTHONPATH"])
    monkeypatch.setenv("GATE", str(tmp_path))
    write_table()
