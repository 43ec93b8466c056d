"""The soak's second half: kills a bridge or a command in the middle of a change to the rules."""

import asyncio
import json
import random
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress
from itertools import count, cycle
from pathlib import Path
from typing import Any

from launching import PATIENCE, Frame, Server, expect, receive, running, serve, started
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from rulebridge.bridge.storage.changes import PLAN

# Each change sets the bonus to one of these rolls, so a roll shows which version is in force.
ROLLS = ("packed", "approved", "saved")
GAME = 'game soak version "1"\nrounding down\ncharacter:\n    stat Size = 1\n' + "".join(
    f"roll {each} = 1d6\n" for each in ROLLS
)
WAYS = ("page", "approve", "terminal", "save")
_ids = count()


def _pack(number: int) -> str:
    return f'pack Soaked version "{number}"\nneeds soak\nrule Packed: +{number} to packed\n'


class Gm:
    def __init__(self, server: Server, socket: ClientConnection) -> None:
        self.server, self.socket = server, socket

    async def send(self, **frame: Any) -> Frame:
        await self.socket.send(json.dumps({"id": (id := str(next(_ids))), **frame}))
        while (found := await receive(self.socket))["type"] not in ("result", "data") or found["id"] != id:
            expect(found["type"] != "rules" or found["ok"], f"The bridge met a half-done change: {found}")
        expect(found["ok"], f"{frame}: {found}")
        return found

    async def play(self, text: str) -> Frame:
        return await self.send(type="command", text=text)

    async def ask(self, query: str, **args: Any) -> Any:
        return (await self.send(type="query", name=query, args=args))["data"]

    async def on_disk(self) -> dict[str, int]:
        packs, found = (await self.ask("packs"))["packs"], dict.fromkeys(ROLLS, 0)
        expect(all(each["state"] == "pinned" for each in packs), f"A pack and its pin differ: {packs}")
        for file in await self.ask("rule_files"):
            if (roll := Path(file).stem) in ROLLS:
                found[roll] = int((await self.ask("rule_file", file=file))["text"].split()[2])
        return found | {"packed": int(packs[0]["version"]) if packs else 0}

    async def settled(self) -> dict[str, int]:
        """What is on disk, once the same is in force."""
        wanted, end = await self.on_disk(), time.monotonic() + PATIENCE
        for roll in ROLLS:
            while (await self.play(f"roll {roll} as Ann dice=1"))["rolls"][0]["total"] - 1 != wanted[roll]:
                expect(time.monotonic() < end, f"{wanted} is on disk, but not in force.")
                await asyncio.sleep(0.05)
        return wanted


async def _kill_during(
    work: "asyncio.Future[Any]", victim: asyncio.subprocess.Process, plan: Path, delay: float
) -> bool:
    """A change takes a few milliseconds, so the kill waits for its plan. True if it cut the change short."""
    while not plan.exists() and not work.done():
        await asyncio.sleep(0)
    await asyncio.sleep(delay)
    with suppress(ProcessLookupError):
        victim.kill()
    await victim.wait()
    return plan.exists()


async def _rounds(folder: Path, kills: int, chance: random.Random) -> AsyncIterator[str]:
    table, game, file = folder / "changed", folder / "changed.rules", folder / "pack.rules"
    game.write_text(GAME, encoding="utf-8")
    options = ["--rules", str(game)]
    async with AsyncExitStack() as stack:

        async def start() -> Gm:
            await stack.aclose()
            server = await stack.enter_async_context(running(serve(table, *options)))
            socket = await server.connect()
            stack.callback(socket.transport.abort)
            await server.greet(socket)
            return Gm(server, socket)

        gm = await start()
        await gm.play("new Ann")
        for number, way in zip(range(1, kills + 1), cycle(WAYS)):
            old, victim = await gm.settled(), gm.server.process
            removes = way in ("page", "terminal") and bool(old["packed"]) and chance.random() < 0.3
            roll = {"approve": "approved", "save": "saved"}.get(way, "packed")
            new, rule = old | {roll: 0 if removes else number}, f"rule {roll}: +{number} to {roll}"
            work: asyncio.Future[Any]
            if way == "approve":
                seq = (await gm.play(f'propose "{rule}"'))["seq"]
                work = asyncio.ensure_future(gm.play(f"approve {seq} replace=yes"))
            elif way == "save":
                work = asyncio.ensure_future(gm.ask("save_rules", text=rule, replace=True))
            elif way == "page":
                asked = gm.ask("remove_pack", name="Soaked") if removes else gm.ask("add_pack", text=_pack(number))
                work = asyncio.ensure_future(asked)
            else:
                file.write_text(_pack(number), encoding="utf-8")
                words = ["update", "Soaked", "--from", str(file)] if old["packed"] else ["add", str(file)]
                words = [*(["remove", "Soaked"] if removes else words), "--yes", "--table", str(table), *options]
                victim = await stack.enter_async_context(started(["-m", "rulebridge.bridge.cli", *words]))
                work = asyncio.ensure_future(victim.wait())
            is_cut = await _kill_during(work, victim, table / PLAN, chance.choice([0, chance.uniform(0, 0.006)]))
            is_acknowledged = False
            with suppress(ConnectionClosed):
                outcome = await work
                is_acknowledged = way != "terminal" or outcome == 0
                expect(way != "terminal" or outcome <= 0 or is_cut, f"The command failed with {outcome}.")
            gm = gm if way == "terminal" else await start()
            found = await gm.settled()
            expect(found == new or (found == old and not is_acknowledged), f"{way}: {old} to {new} left {found}.")
            if way == "approve":
                waits = seq in [each["id"] for each in await gm.ask("proposals")]
                expect(waits == (found == old), f"Proposal {seq} and its file disagree.")
            yield "kills at a change of rules"
            if is_cut:
                yield f"changes cut short and {'kept' if found == new else 'taken back'}"


async def soak(folder: Path, kills: int, seed: int) -> Counter[str]:
    return Counter([each async for each in _rounds(folder, kills, random.Random(seed))])
