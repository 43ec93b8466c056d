"""Tells clients what they may see of the journal: in order, with no gap and nothing twice."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import NamedTuple

from rulebridge.bridge.server import limits
from rulebridge.bridge.server.clients import Client, encode, merged
from rulebridge.bridge.storage.journal import Entry
from rulebridge.bridge.table.faults import as_error
from rulebridge.bridge.table.records import Record, saying
from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.views import player_view, view

PAGE = 50


class Cause(NamedTuple):
    """The command behind some entries. `seen` is the GM's view of `record`, encoded, if its result was that."""

    client: Client
    id: str
    record: Record
    seen: str | None


class Events:
    """Lives on the event loop. `seq` is the last entry told, which the journal may already have passed."""

    def __init__(self, seq: int) -> None:
        self.seq = seq
        # Set just before the entries that it made are published.
        self.cause: Cause | None = None

    def publish(self, entries: list[Entry], clients: Iterable[Client]) -> None:
        cause, self.cause, self.seq = self.cause, None, entries[-1].seq
        by_player: dict[str | None, list[str]] = {}
        for client in (each for each in clients if each.live):
            if client.player not in by_player:
                by_player[client.player] = _frames(entries, client.player, cause)
            texts = by_player[client.player]
            if cause and client is cause.client:
                texts = [merged(each, encode({"id": cause.id})) for each in texts]
            client.post(*texts)

    async def catch_up(self, client: Client, since: int, read: Callable[[int, int], Awaitable[list[Entry]]]) -> None:
        """`read` gives so many entries after a seq. Goes at the client's pace, so a long gap is no reason to abort."""
        while since < self.seq and not client.dismissed:
            entries = await read(since, min(PAGE, self.seq - since))
            async with asyncio.timeout(limits.STALL_SECONDS):
                for text in _frames(entries, client.player, replayed=True):
                    if not client.dismissed:
                        await client.socket.send(text)
            since = entries[-1].seq
        # No await since the last look at `seq`, so no entry can fall between the two ways of hearing of it.
        client.live = True


def _frames(entries: list[Entry], player: str | None, cause: Cause | None = None, **extra: bool) -> list[str]:
    found = []
    for entry in entries:
        known = cause.seen if cause and player is None and cause.record is entry.record else None
        if seen := known or _seen(entry, player):
            found.append(merged(encode({"type": "event", "kind": entry.kind, "time": entry.time, **extra}), seen))
    return found


def _seen(entry: Entry, player: str | None) -> str | None:
    try:
        seen = view(entry.record, None) if player is None else player_view(entry.record, player)
        return encode(seen) if seen else None
    except Exception as fault:
        # One entry that cannot be shown must not bar the way to all that follow it.
        note = saying(Request(""), f"Entry {entry.seq} cannot be shown. {as_error(fault).message}", None)
        return encode(view(note | {"seq": entry.seq}, None)) if player is None else None
