"""Kills the bridge at random moments under load, and checks that every acknowledged command is there exactly once.

Then kills it as often in the middle of a change to the rules.

python scripts/soak.py [--kills 200] [--seed 1]
"""

import argparse
import asyncio
import json
import random
import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import soak_changes
from launching import Frame, Server, command, expect, receive, running, serve, started, wait_for
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

PLAYERS = 4
GAME = """\
game soak version "1"
rounding down
character:
    resource Score max 1000000000 starts 0
    resource Luck max 1000000000
roll daring check = 2d10
offer options on check
option Push after check costs 1 Luck: +1d4 to this roll
action tally:
    gain 1 Score
"""


class Player:
    """Keeps across restarts what a client would: its unanswered command, its open question and its last event."""

    def __init__(self, name: str, chance: random.Random) -> None:
        self.name, self.chance = name, chance
        self.texts: list[str] = []
        self.results: list[Frame] = []
        self.since = 0
        self.question: Frame | None = None
        self.counts = Counter[str]()

    async def resume(self, server: Server, socket: ClientConnection) -> None:
        """Before anything new is sent: what was acknowledged must have survived by itself."""
        welcome = await server.greet(socket, since=self.since)
        seen = max([self.since, *(each["seq"] for each in self.results[-1:])])
        expect(welcome["seq"] >= seen, f"Entry {seen} was shown, and the journal now ends at {welcome['seq']}.")
        for at in range(max(0, len(self.results) - 3), len(self.results)):
            expect(await self._send(socket, at) == self.results[at] | {"repeat": True}, f"{self.texts[at]} was lost.")
        if self.question and len(self.texts) == len(self.results):
            await socket.send(json.dumps({"type": "query", "id": "open", "name": "snapshot"}))
            still_open = (await self._until(socket, "data"))["data"]["questions"]
            expect(self.question in still_open, f"Question {self.question['id']} was lost.")
        self.counts["questions open across a kill"] += bool(self.question)
        await self.finish(socket)

    async def finish(self, socket: ClientConnection) -> None:
        if len(self.texts) > len(self.results):
            result = await self._send(socket, len(self.results))
            expect(result["ok"], f"{self.texts[-1]}: {result['text']}")
            self.counts["commands committed but unanswered at a kill"] += result.pop("repeat", False)
            if self.question:
                before, after = (each["rolls"][0]["parts"][0]["value"] for each in (self.results[-1], result))
                expect(before == after, f"{self.texts[-1]} rolled the dice again.")
            self.results.append(result)
            self.question = result["question"]

    async def play(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            while True:
                # The comment makes each command's text its own.
                self.texts.append(f"{self._choose()} # {self.name} {len(self.texts)}")
                await self.finish(socket)

    def _choose(self) -> str:
        if not self.texts:
            return f"new {self.name}"
        if self.question:
            return f"answer {self.chance.choice(['Push', 'pass'])} q={self.question['id']}"
        return f"{self.chance.choice(['tally', 'roll daring'])} as {self.name}"

    async def _send(self, socket: ClientConnection, at: int) -> Frame:
        await socket.send(command(f"{self.name}-{at}", self.texts[at]))
        return await self._until(socket, "result")

    async def _until(self, socket: ClientConnection, kind: str) -> Frame:
        while (frame := await receive(socket))["type"] != kind:
            if frame["type"] == "event":
                expect(frame["seq"] == self.since + 1, f"Event {frame['seq']} followed {self.since}.")
                self.since += 1
        return frame


async def life(arguments: list[str], players: list[Player], seconds: float | None) -> None:
    """One run of the bridge, killed after so many seconds of load. With None, it audits the table instead."""
    async with running(arguments) as server:
        sockets = [await server.connect() for _ in players]
        await asyncio.gather(*(each.resume(server, socket) for each, socket in zip(players, sockets, strict=True)))
        if seconds is None:
            await audit(server, players)
        else:
            asyncio.get_running_loop().call_later(seconds, server.process.kill)
            await asyncio.gather(*(each.play(socket) for each, socket in zip(players, sockets, strict=True)))
            await server.process.wait()
        for socket in sockets:
            socket.transport.abort()


async def audit(server: Server, players: list[Player]) -> None:
    results = {result["seq"]: result for each in players for result in each.results}
    expect(len(results) == sum(len(each.texts) for each in players), "Two commands share an entry.")
    async with server.connect() as socket:
        entries = (await server.greet(socket, since=0))["seq"]
        expect(entries == len(results), f"{len(results)} commands made {entries} entries.")
        for seq in range(1, entries + 1):
            event = await wait_for(socket, "event")
            same = all(event[key] == results[seq][key] for key in ("seq", "command", "rolls", "changes", "question"))
            expect(same, f"Entry {seq} is not what its sender was told.")
        for each in players:
            await socket.send(command(f"audit-{each.name}", f"show {each.name}"))
            values = (await wait_for(socket, "result"))["sheet"]["values"]
            tallies, pushes = (sum(text.startswith(word) for text in each.texts) for word in ("tally", "answer Push"))
            expect((values["score"], values["luck"]) == (tallies, 10**9 - pushes), f"{each.name} has {values}.")


async def soak(folder: Path, kills: int, seed: int) -> Counter[str]:
    chance, rules = random.Random(seed), folder / "soak.rules"
    rules.write_text(GAME, encoding="utf-8")
    arguments = serve(folder / "table", "--rules", str(rules))
    players = [Player(f"P{number}", random.Random(chance.random())) for number in range(PLAYERS)]
    for kill in range(kills):
        if kill % 5 == 0:
            # One more kill, while the table is being made or recovered.
            async with started(arguments):
                await asyncio.sleep(chance.uniform(0.1, 0.8))
        await life(arguments, players, chance.uniform(0, 0.3))
    await life(arguments, players, None)
    with closing(sqlite3.connect(folder / "table" / "journal.db")) as db:
        expect(db.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "The journal is damaged.")
    counts = Counter({"kills under load": kills, "commands": sum(len(each.texts) for each in players)})
    return sum((each.counts for each in players), counts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1, help="chooses the commands and the moments")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            found = asyncio.run(soak(Path(scratch), options.kills, options.seed))
            found += asyncio.run(soak_changes.soak(Path(scratch), options.kills, options.seed))
        except AssertionError as failure:
            sys.exit(f"FAILED with seed {options.seed}: {failure}")
    print(f"Nothing was lost, doubled or half done: {', '.join(f'{count:,} {what}' for what, count in found.items())}.")
