"""Starts a real bridge on loopback and talks to it, for the soak and the benchmarks."""

import asyncio
import json
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from websockets.asyncio.client import ClientConnection, connect

Frame = dict[str, Any]
Environment = dict[str, str] | None
PATIENCE = 120


@dataclass
class Server:
    process: asyncio.subprocess.Process
    port: int
    token: str

    def connect(self, path: str = "/ws") -> connect:
        url = f"ws://127.0.0.1:{self.port}{path}"
        return connect(url, proxy=None, compression=None, max_size=None, ping_interval=None, open_timeout=PATIENCE)

    async def greet(self, socket: ClientConnection, **hello: Any) -> Frame:
        await socket.send(json.dumps({"type": "hello", "protocol": 1, "token": self.token} | hello))
        welcome = await receive(socket)
        if welcome["type"] != "welcome":
            raise RuntimeError(f"The bridge said {welcome}.")
        return welcome


def expect(holds: object, what: str) -> None:
    if not holds:
        raise AssertionError(what)


def serve(folder: Path, *options: str) -> list[str]:
    return ["-m", "rulebridge.bridge.cli", "serve", str(folder), "--port", "0", *options]


@asynccontextmanager
async def started(arguments: list[str], env: Environment = None) -> AsyncIterator[asyncio.subprocess.Process]:
    """Python with these arguments. It is killed, never asked to stop."""
    process = await asyncio.create_subprocess_exec(sys.executable, *arguments, stdout=asyncio.subprocess.PIPE, env=env)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


@asynccontextmanager
async def running(arguments: list[str], env: Environment = None) -> AsyncIterator[Server]:
    async with started(arguments, env) as process:
        found = None
        while not found:
            line = await asyncio.wait_for(process.stdout.readline(), PATIENCE) if process.stdout else b""
            if not line:
                raise RuntimeError("The bridge did not start.")
            found = re.search(r":(\d+)/#token=(\S+)", line.decode())
        yield Server(process, int(found[1]), found[2])


async def receive(socket: ClientConnection) -> Frame:
    async with asyncio.timeout(PATIENCE):
        frame: Frame = json.loads(await socket.recv())
    return frame


async def wait_for(socket: ClientConnection, kind: str) -> Frame:
    while (frame := await receive(socket))["type"] != kind:
        pass
    return frame


def command(id: str, text: str) -> str:
    return json.dumps({"type": "command", "id": id, "text": text})
