"""Shares the bridge fairly: how fast a player may send, and how much slow work runs at once."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from rulebridge.bridge.server import limits
from rulebridge.bridge.table.faults import as_error
from rulebridge.dsl.errors import RuleError

T = TypeVar("T")


class Allowance:
    """`burst` at once, and then `rate` a second."""

    def __init__(self, burst: int, rate: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.burst, self.rate, self.clock = burst, rate, clock
        self.left, self.counted = float(burst), clock()

    def take(self, amount: int = 1) -> bool:
        now = self.clock()
        self.left, self.counted = min(self.burst, self.left + (now - self.counted) * self.rate), now
        if self.left < amount:
            return False
        self.left -= amount
        return True


@dataclass
class Sender:
    """The GM or one player, however many connections they use."""

    allowance: Allowance = field(default_factory=lambda: Allowance(limits.PLAYER_BURST, limits.PLAYER_RATE))
    # One frame is read and run at a time, so that others wait for at most one.
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    slow_turns: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(limits.SLOW_RUNNING_EACH))
    slow_waiting: int = 0


class SlowWork:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(limits.SLOW_RUNNING, "slow")

    async def run(self, sender: Sender, work: Callable[[], T]) -> T:
        if sender.slow_waiting >= limits.SLOW_WAITING_EACH:
            raise RuleError("busy", "Too many of your slow requests are waiting.", hint="Try again in a moment.")
        loop = asyncio.get_running_loop()

        def release(_: object) -> None:
            # When the work ends, not when its client hangs up, which does not stop it. By then the loop may be gone.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(sender.slow_turns.release)

        sender.slow_waiting += 1
        try:
            await sender.slow_turns.acquire()
            running = self._threads.submit(_coded, work)
            running.add_done_callback(release)
            return await asyncio.wrap_future(running)
        finally:
            sender.slow_waiting -= 1

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _coded(work: Callable[[], T]) -> T:
    """A future cannot carry every exception: StopIteration would leave the sender waiting for ever."""
    try:
        return work()
    except Exception as fault:
        raise as_error(fault) from None


def too_fast() -> RuleError:
    return RuleError("rate_limited", "This is too much, too fast.", hint="Wait a moment, and send it again.")
