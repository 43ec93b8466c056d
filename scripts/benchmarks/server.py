"""The bridge's speed goals, on real processes over loopback."""

import asyncio
import json
import re
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from launching import Server, command, receive, running, serve, wait_for
from websockets.asyncio.client import ClientConnection

from rulebridge.bridge.host import HostedTable
from rulebridge.bridge.server.tokens import Tokens
from rulebridge.bridge.table.requests import Request

CHARACTER = "new Birch STR=2 END=3 AGI=6 PER=4 WIL=1 DIS=5 LEVEL=3"
MACRO = "roll stealth as Birch ask=no"
CLIENTS, COMMANDS_EACH, ENTRIES, MEMORY_MB = 200, 5, 100_000, 150
# Sends each frame back after committing the rows that the bridge commits for the macro. It parses and encodes
# nothing. On the path /thread it commits off the event loop, as the bridge must.
ECHO = """
import asyncio, sqlite3, sys, time
from websockets.asyncio.server import serve

db = sqlite3.connect(sys.argv[1], isolation_level=None, check_same_thread=False)
db.execute("PRAGMA synchronous = FULL")
seq, kind, changes, record = db.execute("SELECT max(seq), kind, changes, record FROM entries").fetchone()
scope, text = db.execute("SELECT scope, text FROM requests").fetchone()

def commit():
    global seq
    seq += 1
    db.execute("BEGIN IMMEDIATE")
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", (seq, time.time(), kind, seq, changes, record))
    db.execute("INSERT INTO requests VALUES (?, ?, ?, ?, NULL)", (scope, str(seq), text, seq))
    db.execute("COMMIT")

async def echo(socket):
    async for frame in socket:
        if socket.request.path == "/thread":
            await asyncio.get_running_loop().run_in_executor(None, commit)
        else:
            commit()
        await socket.send(frame)

async def main():
    async with serve(echo, "127.0.0.1", 0, compression=None) as server:
        print(f":{server.sockets[0].getsockname()[1]}/#token=none", flush=True)
        await server.serve_forever()

asyncio.run(main())
"""


def measure() -> Iterator[tuple[str, float, float, str, float]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours, on_loop, off_loop = asyncio.run(round_trips(folder))
        for where, bare in (("off", off_loop), ("on", on_loop)):
            yield "A macro's round trip (ms)", ours * 1e3, bare * 1e3, f"echo, same commit {where} the event loop", 2
        yield f"{CLIENTS} clients, nothing lost (peak MB)", asyncio.run(crowd(folder)), MEMORY_MB, "the budget", 1
        full, empty = asyncio.run(starts(folder))
        yield f"Start on {ENTRIES:,} entries, to the first result (ms)", full * 1e3, empty * 1e3, "empty journal", 1.5


def table_with(folder: Path, macros: int) -> Path:
    with closing(HostedTable(folder)) as table, table.journal.together():
        for number, text in enumerate([CHARACTER, *[MACRO] * macros]):
            record = table.submit(Request(text, id=f"earlier-{number}", scope="0" * 16)).record
            if not record["ok"]:
                raise RuntimeError(record["error"]["message"])
    return folder


async def round_trips(folder: Path) -> tuple[float, float, float]:
    """Medians. The three take turns, so that all meet the same disk and the same load."""
    echo_arguments = ["-c", ECHO, str(table_with(folder / "echo", 1) / "journal.db")]
    ours: list[float] = []
    on_loop: list[float] = []
    off_loop: list[float] = []
    async with (
        running(serve(table_with(folder / "trips", 1))) as bridge,
        running(echo_arguments) as echo,
        bridge.connect() as to_bridge,
        echo.connect() as to_loop,
        echo.connect("/thread") as to_thread,
    ):
        await bridge.greet(to_bridge)
        for _ in range(30):
            for times, socket in ((on_loop, to_loop), (off_loop, to_thread)):
                times += [(await _timed(socket, str(number)))[0] for number in range(100)]
            for _ in range(100):
                seconds, answer = await _timed(to_bridge, str(len(ours)))
                if not json.loads(answer)["rolls"]:
                    raise RuntimeError(f"The macro did not roll: {answer!r}")
                ours.append(seconds)
                await wait_for(to_bridge, "event")
    return median(ours), median(on_loop), median(off_loop)


async def _timed(socket: ClientConnection, id: str) -> tuple[float, str | bytes]:
    frame, began = command(id, MACRO), time.perf_counter()
    await socket.send(frame)
    while (answer := await socket.recv()) == '{"type":"heartbeat"}':
        pass
    return time.perf_counter() - began, answer


async def crowd(folder: Path) -> float:
    """Each client is a player with a token, sends all its commands at once, and must hear of everyone's in order."""
    table = table_with(folder / "crowd", 0)
    tokens = [Tokens(table).issue(f"Player {number}")[1] for number in range(CLIENTS)]
    everyone_in = asyncio.Barrier(CLIENTS)

    async def client(server: Server, token: str) -> None:
        async with server.connect() as socket:
            first = (await server.greet(socket, token=token))["seq"] + 1
            await everyone_in.wait()
            for number in range(COMMANDS_EACH):
                await socket.send(command(str(number), MACRO))
            results, events = list[bool](), list[int]()
            while len(events) < CLIENTS * COMMANDS_EACH:
                frame = await receive(socket)
                results += [frame["ok"]] if frame["type"] == "result" else []
                events += [frame["seq"]] if frame["type"] == "event" else []
            if results != [True] * COMMANDS_EACH or events != list(range(first, first + len(events))):
                raise RuntimeError("A client lost a result or an event.")

    async with running(serve(table)) as server:
        await asyncio.gather(*(client(server, token) for token in tokens))
        return _megabytes(server.process.pid)


def _megabytes(pid: int) -> float:
    """The peak on Linux; elsewhere the size now, which Python seldom gives back."""
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


async def starts(folder: Path) -> tuple[float, float]:
    full, empty = table_with(folder / "full", ENTRIES - 1), folder / "empty"
    with closing(sqlite3.connect(full / "journal.db")) as db:
        if db.execute("SELECT count(*) FROM entries").fetchone()[0] != ENTRIES:
            raise RuntimeError("The long journal is not as long as it should be.")
    HostedTable(empty).close()
    times: dict[Path, list[float]] = {full: [], empty: []}
    for number in range(7):
        for table, found in times.items():
            began = time.perf_counter()
            async with running(serve(table)) as server, server.connect() as socket:
                await server.greet(socket)
                await socket.send(command(str(number), "show"))
                await wait_for(socket, "result")
                found.append(time.perf_counter() - began)
    return median(times[full]), median(times[empty])
