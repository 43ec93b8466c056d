"""Answers plain HTTP: /health and the listed static files, never a token or table data."""

import json
from http import HTTPStatus
from pathlib import Path

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

import rulebridge.bridge.clients
from rulebridge.bridge.server.protocol import VERSION

CLIENTS = Path(rulebridge.bridge.clients.__file__).parent
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


def listed_files() -> dict[str, Path]:
    paths = (each for folder in ("common", "web") for each in (CLIENTS / folder).rglob("*") if each.suffix in _TYPES)
    found = {f"/{each.relative_to(CLIENTS).as_posix()}": each for each in paths}
    return found | ({"/": found["/web/index.html"]} if "/web/index.html" in found else {})


def respond(request: Request, files: dict[str, Path]) -> Response | None:
    """None lets the websocket handshake go on."""
    path = request.path.partition("?")[0]
    if path == "/ws":
        return None
    if path == "/health":
        body = json.dumps({"ok": True, "name": "rulebridge", "protocol": VERSION}).encode()
        return _response(HTTPStatus.OK, body, "application/json", {"Access-Control-Allow-Origin": "*"})
    if path in files:
        return _response(
            HTTPStatus.OK, files[path].read_bytes(), _TYPES[files[path].suffix], {"Content-Security-Policy": _POLICY}
        )
    return _response(HTTPStatus.NOT_FOUND, b"Not found.\n", "text/plain", {})


def _response(status: HTTPStatus, body: bytes, kind: str, extra: dict[str, str]) -> Response:
    headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body)), "Connection": "close"}
    headers |= {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer"}
    return Response(status, status.phrase, Headers(headers | extra), body)
