"""Connections below the protocol. None can make the bridge wait, or hold more than a bounded share of its memory."""

import asyncio
from typing import Any

from websockets.asyncio.server import ServerConnection, broadcast

from rulebridge.bridge.server import limits


class Socket(ServerConnection):
    """`strangers` holds, oldest first, the connections that have shown no token, and the bytes that each has sent."""

    def __init__(self, strangers: dict["Socket", int], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._strangers = strangers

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
        # Pings are answered below us, so they too can fill the buffer of a client that does not read.
        if self._strangers.get(self, 0) > limits.STRANGER_BYTES or self._is_behind():
            self.abort()
        else:
            super().data_received(data)

    def admit(self) -> None:
        self._strangers.pop(self, None)

    def post(self, *texts: str) -> None:
        """Never waits: `send` and `close` hang on a stalled client. One that is too far behind is cut off."""
        if self._is_behind():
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
        self.transport.abort()

    def _is_behind(self) -> bool:
        return self.transport.get_write_buffer_size() > limits.UNSENT_BYTES
