"""Serves one table. All that touches the table runs on one worker thread, off the event loop."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError
from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed

from rulebridge.bridge.server import files, protocol
from rulebridge.bridge.server.tokens import Tokens
from rulebridge.bridge.table import queries
from rulebridge.bridge.table.hosting import HostedTable
from rulebridge.bridge.table.journal import Entry
from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.views import player_view, view
from rulebridge.dsl.errors import RuleError

T = TypeVar("T")
HELLO_SECONDS = 5
HEARTBEAT_SECONDS = 20
RELOAD_SECONDS = 0.3
UNSENT_BYTES = 2**20


@dataclass(eq=False)
class Client:
    socket: ServerConnection
    player: str | None
    name: str | None

    def send(self, frame: dict[str, Any]) -> None:
        """Never waits, so a stalled client delays nobody. One that falls too far behind is cut off."""
        if self.socket.transport.get_write_buffer_size() > UNSENT_BYTES:
            self.socket.transport.abort()
        else:
            broadcast([self.socket], json.dumps(frame))

    def tell(self, entry: Entry, **extra: Any) -> None:
        seen = view(entry.record, None) if self.player is None else player_view(entry.record, self.player)
        if seen:
            self.send({"type": "event", **seen, "kind": entry.kind, "time": entry.time, **extra})


class Bridge:
    def __init__(self, table: HostedTable, report: Callable[[str], None] = lambda _: None) -> None:
        self.table = table
        self.report = report
        self.tokens = Tokens(table.folder.path)
        self.clients: set[Client] = set()
        self._worker = ThreadPoolExecutor(1)

    @asynccontextmanager
    async def listening(self, host: str = "127.0.0.1", port: int = 0) -> AsyncIterator[int]:
        """Gives the port."""
        listed = files.listed_files()
        async with serve(
            self._connect,
            host,
            port,
            process_request=lambda _, request: files.respond(request, listed),
            compression=None,
        ) as server:
            chores = [asyncio.create_task(each) for each in (self._beat(), self._watch())]
            try:
                yield next(iter(server.sockets)).getsockname()[1]
            finally:
                for each in chores:
                    each.cancel()

    async def at_table(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    async def _connect(self, socket: ServerConnection) -> None:
        client = None
        try:
            client = await self._greet(socket)
            async for data in socket if client else _nothing():
                await self._receive(client, data)
        except ConnectionClosed:
            pass
        finally:
            self.clients.discard(client)

    async def _greet(self, socket: ServerConnection) -> Client | None:
        try:
            hello = protocol.Hello.model_validate_json(await asyncio.wait_for(socket.recv(), HELLO_SECONDS))
        except (TimeoutError, ValidationError):
            return await _turn_away(socket, "no_hello", "The first frame must be a hello with the token.")
        good, player = self.tokens.holder(hello.token)
        if not good:
            return await _turn_away(socket, "bad_token", "This token does not open this table.")
        if hello.protocol != protocol.VERSION:
            return await _turn_away(socket, "bad_protocol", f"This bridge speaks protocol {protocol.VERSION}.")
        client, journal, game = Client(socket, player, hello.client), self.table.journal, self.table.rules.game
        role = "gm" if player is None else "player"
        client.send(
            {
                "type": "welcome",
                "protocol": protocol.VERSION,
                "role": role,
                "player": player,
                "seq": journal.seq,
                "system": game and game.name,
            }
        )
        at = journal.seq if hello.since is None else hello.since
        while at < journal.seq:
            for entry in await self.at_table(lambda at=at: list(journal.since(at, 100))):
                client.tell(entry, replayed=True)
                at = entry.seq
        self.clients.add(client)
        if self.table.rules_error and player is None:
            client.send(self._rules_frame(None))
        return client

    async def _receive(self, client: Client, data: str | bytes) -> None:
        try:
            frame = protocol.INCOMING.validate_json(data)
        except ValidationError as error:
            first = error.errors()[0]
            client.send(
                {
                    "type": "error",
                    "error": {"code": "bad_frame", "message": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"},
                }
            )
            return
        if isinstance(frame, protocol.Hello):
            return
        player = client.player or frame.player
        if isinstance(frame, protocol.Query):
            try:
                answer = {
                    "ok": True,
                    "data": await self.at_table(lambda: queries.answer(self.table, frame.name, frame.args, player)),
                }
            except RuleError as error:
                answer = {"ok": False, "error": error.to_json()}
            client.send({"type": "data", "id": frame.id, **answer})
            return
        request = Request(
            frame.text, player, frame.id, json.dumps([client.player, player]), frame.visibility, frame.positions
        )
        reply = await self.at_table(lambda: self.table.submit(request))
        record = await asyncio.to_thread(reply.later) if reply.later else reply.record
        client.send(
            {"type": "result", "id": frame.id, **view(record, player), **({"repeat": True} if reply.repeat else {})}
        )
        for entry in reply.entries:
            for each in self.clients:
                each.tell(entry, **({"id": frame.id} if each is client else {}))

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            for each in self.clients:
                each.send({"type": "heartbeat"})

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(RELOAD_SECONDS)
            if await self.at_table(self.table.reload):
                self.report(self._rules_frame(None)["text"])
                for each in self.clients:
                    if each.player is None or not self.table.rules_error:
                        each.send(self._rules_frame(each.player))

    def _rules_frame(self, player: str | None) -> dict[str, Any]:
        if error := self.table.rules_error:
            found = [each.to_json() for each in getattr(error, "diagnostics", [error])]
            return {
                "type": "rules",
                "ok": False,
                "diagnostics": found,
                "text": f"The last good rules stay in force.\n{error.render()}",
            }
        return {"type": "rules", "ok": True, "text": "The rules are reloaded."}


async def _turn_away(socket: ServerConnection, code: str, message: str) -> None:
    await socket.send(json.dumps({"type": "error", "error": {"code": code, "message": message}}))
    await socket.close(4401 if code == "bad_token" else 4400, code)


async def _nothing() -> AsyncIterator[str]:
    return
    yield
