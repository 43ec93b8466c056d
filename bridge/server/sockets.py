"""Connections below the protocol. None can make the bridge wait, or hold more than a bounded share of its memory."""

import asyncio
from typing import Any

from websockets.asyncio.server import ServerConnection, broadcast
from websockets.frames import CTRL_OPCODES, Frame
from websockets.protocol import Event

from rulebridge.bridge.server import limits
from rulebridge.bridge.server.pacing import Allowance

_SLICE = 2**11


class Socket(ServerConnection):
    """`strangers` holds, oldest first, the connections that have shown no token, and the bytes that each has sent."""

    def __init__(self, strangers: dict["Socket", int], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._strangers = strangers
        self._scraps = Allowance(limits.STRANGER_SCRAP_BURST, limits.SCRAP_RATE)
        self._aborted = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._strangers[self] = 0
        # The oldest goes, not the newest, or idle connections could lock the GM out.
        if len(self._strangers) > limits.STRANGERS:
            next(iter(self._strangers)).abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._strangers.pop(self, None)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self in self._strangers:
            self._strangers[self] += len(data)
        if self._strangers.get(self, 0) > limits.STRANGER_BYTES:
            self.abort()
        # In slices, so that a flood is noticed before all of it has been parsed.
        for start in range(0, len(data), _SLICE):
            if not self._aborted:
                super().data_received(data[start : start + _SLICE])

    def process_event(self, event: Event) -> None:
        if isinstance(event, Frame):
            weight = limits.PING_WEIGHT if event.opcode in CTRL_OPCODES else int(len(event.data) < limits.SCRAP_BYTES)
            if weight and not self._scraps.take(weight):
                self.abort()
        super().process_event(event)

    def admit(self) -> None:
        self._strangers.pop(self, None)
        self._scraps = Allowance(limits.SCRAP_BURST, limits.SCRAP_RATE)

    def post(self, *texts: str) -> None:
        """Never waits: `send` and `close` hang on a stalled client. One that is too far behind is cut off."""
        if self.transport.get_write_buffer_size() > limits.UNSENT_BYTES:
            self.abort()
        elif not self.transport.is_closing():
            for text in texts:
                broadcast((self,), text)

    async def finish(self, code: int, reason: str) -> None:
        try:
            async with asyncio.timeout(limits.CLOSE_SECONDS):
                await self.close(code, reason)
        except TimeoutError:
            self.abort()

    def abort(self) -> None:
        self._strangers.pop(self, None)
        if not self._aborted:
            self._aborted = True
            self.transport.abort()
