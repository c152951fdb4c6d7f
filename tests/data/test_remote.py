"""Downloads, from a server that the tests start on the loopback address."""

import hashlib
import json
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fslab.data import fetch_openml_dataset, read_dataset
from fslab.data.io.readers import remote
from fslab.errors import InputError, public

ARFF = b"@attribute n real\n@attribute y {a,b}\n@attribute x real\n@data\n1,a,5\n2,b,6\n"
SHA256 = hashlib.sha256(ARFF).hexdigest()
ABOUT = {
    "url": "/t.arff",
    "md5_checksum": hashlib.md5(ARFF).hexdigest(),
    "default_target_attribute": "y",
    "row_id_attribute": "n",
}


def description(**changes):
    return json.dumps({"data_set_description": ABOUT | changes}).encode()


PAGES = {
    "/t.arff": ARFF,
    "/api/v1/json/data/1": description(),
    "/api/v1/json/data/2": b"<html>",
    "/api/v1/json/data/3": description(default_target_attribute="y,x", row_id_attribute=None),
    "/api/v1/json/data/4": description(status="deactivated", ignore_attribute=["gone"]),
    "/api/v1/json/data/5": description(md5_checksum="0" * 32),
    "/api/v1/json/data/412": b'{"error": {"code": "111", "message": "Unknown dataset"}}',
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.asked.append(path)
        if path == "/silent":
            self.rfile.read(1)  # returns when the client gives up
            return
        self.send_response(412 if path.endswith("412") else 200 if path in PAGES else 404)
        self.end_headers()
        self.wfile.write(PAGES.get(path, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("FSLAB_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.host = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_cached_and_fetched_again_if_damaged(server):
    url = f"http://me:hunter2@{server.host}/t.arff?token=hunter2"
    assert read_dataset(url, "y", sha256=SHA256).source == f"http://{server.host}/t.arff"
    read_dataset(url, "y", sha256=SHA256)
    assert len(server.asked) == 1
    (remote.cache_folder("downloads") / SHA256).write_bytes(ARFF[:-6])
    assert len(read_dataset(url, "y", sha256=SHA256).y) == 2


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [
        ("t.arff", None, "needs its checksum"),
        ("t.arff", "../x", "64 hexadecimal digits"),
        ("t.arff", "0" * 64, f"has the sha256 {SHA256}"),
        ("gone", SHA256, "answered 404"),
        ("silent", SHA256, "ReadTimeout"),
    ],
)
def test_failures_show_no_secret_and_leave_no_file(server, monkeypatch, path, sha256, message):
    if path == "silent":
        monkeypatch.setattr(remote, "TIMEOUTS", (5, 0.1))
    url = f"http://me:hunter2@{server.host}/{path}?token=hunter2"
    with pytest.raises(InputError, match=message) as caught:
        read_dataset(url, sha256=sha256)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert not list(remote.cache_folder("downloads").glob("*"))


def test_a_download_stops_at_the_size_limit(server, monkeypatch):
    monkeypatch.setattr(remote, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read_dataset(f"http://{server.host}/t.arff", sha256=SHA256)


@pytest.mark.parametrize("rest", ["u:p/w@d@h/t", "u:p#w@h/t", "key@h/t#k", "u:p@h/t?to=a@secret"])
def test_awkward_secrets_are_removed(rest):
    assert public(f"https://{rest}") == "https://h/t"


def test_openml_gives_the_target_and_the_row_id_and_is_cached(server):
    for _ in range(2):
        data = fetch_openml_dataset(1, server=f"http://{server.host}")
        assert (list(data.X), data.y.name, data.ids) == (["x"], "y", ["n"])
    assert len(server.asked) == 2
    with pytest.raises(InputError, match="does not describe"):
        fetch_openml_dataset(2, server=f"http://{server.host}")


def test_openml_with_several_targets_needs_one_and_hides_the_others(server):
    with pytest.raises(InputError, match="several targets: 'y', 'x'"):
        fetch_openml_dataset(3, server=f"http://{server.host}")
    data = fetch_openml_dataset(3, "x", server=f"http://{server.host}", task="regression")
    assert (list(data.X), data.y.tolist()) == (["n"], [5, 6])
    assert data.set_aside == {"y": "another target"}


def test_openml_says_what_is_wrong_with_a_dataset(server):
    assert "deactivated" in fetch_openml_dataset(4, server=f"http://{server.host}").summary()
    with pytest.raises(InputError, match="412: 'Unknown dataset'"):
        fetch_openml_dataset(412, server=f"http://{server.host}")


def test_a_bad_description_is_not_kept(server, monkeypatch):
    with pytest.raises(InputError, match="has the md5"):
        fetch_openml_dataset(5, server=f"http://{server.host}")
    monkeypatch.setitem(PAGES, "/api/v1/json/data/5", description())
    assert len(fetch_openml_dataset(5, server=f"http://{server.host}").y) == 2
    next(remote.cache_folder("downloads").glob("*.json")).write_text("{")
    assert len(fetch_openml_dataset(5, server=f"http://{server.host}").y) == 2
