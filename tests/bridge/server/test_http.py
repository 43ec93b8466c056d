import json
import random
import socket
from contextlib import suppress

import pytest

from rulebridge.bridge.server import files


@pytest.fixture
def bridge(local, tmp_path, monkeypatch):
    clients = tmp_path / "clients"
    for name in ("web/index.html", "web/parts/app.js", "web/notes.md", "foundry/main.js"):
        (clients / name).parent.mkdir(parents=True, exist_ok=True)
        (clients / name).write_text(f"this is {name}")
    monkeypatch.setattr(files, "CLIENTS", clients)
    return local()


def exchange(bridge, data):
    with socket.create_connection(("127.0.0.1", bridge.port), 30) as raw:
        raw.sendall(data)
        return raw.makefile("rb").read()


def fetch(bridge, path, method="GET"):
    answer = exchange(bridge, f"{method} {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()).decode()
    head, _, body = answer.partition("\r\n\r\n")
    status, *lines = head.split("\r\n")
    headers = dict(each.split(": ", 1) for each in lines)
    assert len(headers) == len(lines)
    return int(status.split()[1]), headers, body


def test_health_may_be_read_from_any_origin(bridge):
    status, headers, body = fetch(bridge, "/health")
    assert (status, json.loads(body)) == (200, {"ok": True, "name": "rulebridge", "protocol": 1})
    assert headers["Access-Control-Allow-Origin"] == "*"
    status, headers, _ = fetch(bridge, "/health", "OPTIONS")
    assert (status, headers["Access-Control-Allow-Private-Network"]) == (200, "true")


def test_listed_files_are_served_with_their_type(bridge):
    assert fetch(bridge, "/?from=chat")[2] == "this is web/index.html"
    status, headers, body = fetch(bridge, "/web/parts/app.js")
    assert (status, headers["Content-Type"]) == (200, "text/javascript; charset=utf-8")
    assert "script-src 'self'" in headers["Content-Security-Policy"]
    status, headers, nothing = fetch(bridge, "/web/parts/app.js", "HEAD")
    assert (status, int(headers["Content-Length"]), nothing) == (200, len(body), "")
    assert fetch(bridge, "/", "POST")[0] == 405


def test_nothing_else_is_served(bridge):
    for path in (
        "/tokens.json",
        "/journal.db",
        "/rules/house.rules",
        "/web/notes.md",
        "/web/",
        "/foundry/main.js",
        "/web/../../table/tokens.json",
        "/web/%2e%2e/%2e%2e/table/tokens.json",
        "/web/..\\..\\table\\tokens.json",
        f"/{bridge.folder.as_posix()}/tokens.json",
    ):
        assert fetch(bridge, path)[::2] == (404, "Not Found.\n"), path
    assert fetch(bridge, "/ws")[0] == 426


def test_garbage_in_place_of_http_is_dropped_quietly(bridge, caplog):
    chance = random.Random(1)
    for start in [b"", b"GET /", b"GET /ws HTTP/1.1\r\n", b"\x16\x03\x01"] * 10:
        with suppress(ConnectionError):
            assert b" 200 " not in exchange(bridge, start + chance.randbytes(chance.randrange(1, 20_000)) + b"\r\n\r\n")
    assert bridge.play("roll 1d6")["ok"] and not caplog.text
