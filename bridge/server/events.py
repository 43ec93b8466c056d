"""Tells clients what they may see of the journal: in order, with no gap and nothing twice."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from rulebridge.bridge.server import limits
from rulebridge.bridge.server.clients import Client, encode
from rulebridge.bridge.table.faults import as_error
from rulebridge.bridge.table.journal import Entry
from rulebridge.bridge.table.views import player_view, view

PAGE = 50


class Events:
    """Lives on the event loop. `seq` is the last entry told, which the journal may already have passed."""

    def __init__(self, seq: int) -> None:
        self.seq = seq
        # Who sent the command behind an entry that is about to be told, and its id.
        self._sender: tuple[Client, str] | None = None

    def credit(self, client: Client, id: str) -> None:
        """The next entries come of this command."""
        self._sender = client, id

    def publish(self, entries: list[Entry], clients: Iterable[Client]) -> None:
        (sender, id), self._sender = self._sender or (None, ""), None
        self.seq = entries[-1].seq
        by_player: dict[str | None, list[str]] = {}
        for client in clients:
            if client.live:
                if client.player not in by_player:
                    by_player[client.player] = _frames(entries, client.player)
                texts = by_player[client.player]
                client.post(*([f'{each[:-1]},"id":{encode(id)}}}' for each in texts] if client is sender else texts))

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


def _frames(entries: list[Entry], player: str | None, **extra: bool) -> list[str]:
    found = []
    for entry in entries:
        try:
            if seen := view(entry.record, None) if player is None else player_view(entry.record, player):
                found.append(encode({"type": "event", **seen, "kind": entry.kind, "time": entry.time, **extra}))
        except Exception as fault:
            # One entry that cannot be shown must not bar the way to all that follow it.
            text = f"Entry {entry.seq} cannot be shown. {as_error(fault).message}"
            record = {"ok": True, "seq": entry.seq, "player": None, "visibility": "gm", "story": [{"text": text}]}
            if player is None:
                found.append(
                    encode({"type": "event", **view(record, None), "kind": "note", "time": entry.time, **extra})
                )
    return found
