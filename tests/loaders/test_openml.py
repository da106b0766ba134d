import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sklearn.datasets import _openml

from bakeoff import InputError
from bakeoff.data.source import read_table

HEADER = "@relation toy\n@attribute x numeric\n@attribute c {a,b}\n@attribute y {no,yes}\n@data\n"
FILES = {
    1: ("ARFF", HEADER + "1.5,a,no\n0,b,yes\n"),
    2: ("Sparse_ARFF", HEADER + "{0 1.5}\n{1 b,2 yes}\n"),
}


def pages(address):
    features = [
        {"index": str(at), "name": name, "data_type": "numeric" if name == "x" else "nominal"}
        | {"is_target": str(name == "y").lower(), "is_ignore": "false"}
        | {"is_row_identifier": "false", "number_of_missing_values": "0"}
        for at, name in enumerate("xcy")
    ]
    listed = {"data": {"dataset": [{"did": 1, "name": "toy", "version": 3}]}}
    found = {"/api/v1/json/data/list/data_name/toy/limit/2/status/active/": json.dumps(listed)}
    for number, (kind, text) in FILES.items():
        description = {"id": str(number), "name": "toy", "version": "3", "status": "active"}
        description |= {"format": kind, "description": "", "url": f"{address}/files/{number}"}
        description |= {"md5_checksum": hashlib.md5(text.encode()).hexdigest()}
        quality = [{"name": "NumberOfInstances", "value": "2"}]
        found[f"/files/{number}"] = text
        for part, page in {
            "": {"data_set_description": description},
            "features/": {"data_features": {"feature": features}},
            "qualities/": {"data_qualities": {"quality": quality}},
        }.items():
            found[f"/api/v1/json/data/{part}{number}"] = json.dumps(page)
    return found


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send_response(412 if page is None else 200)
        self.end_headers()
        self.wfile.write((page or "").encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        server.pages = pages(address)
        for name in ("_SEARCH_NAME", "_DATA_INFO", "_DATA_FEATURES", "_DATA_QUALITIES"):
            url = getattr(_openml, name)
            monkeypatch.setattr(_openml, name, address + url[url.index("/api/") :])
        monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("key", ["1", "Toy", "2"])
def test_a_data_set_comes_with_its_target(key):
    table = read_table(f"openml:{key}")
    assert table.frame.to_dict("list") == {"x": [1.5, 0], "c": ["a", "b"], "y": ["no", "yes"]}
    assert table.target == "y"
    assert "version 3" in table.notes[0]


def test_a_second_reading_needs_no_server(server):
    first = read_table("openml:1").frame
    server.pages = {}
    assert read_table("openml:1").frame.equals(first)


@pytest.mark.parametrize("key", ["99", "nothing"])
def test_an_unknown_data_set_is_named(key):
    with pytest.raises(InputError, match=f"{key}.*found"):
        read_table(f"openml:{key}")
