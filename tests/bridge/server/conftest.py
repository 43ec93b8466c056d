import asyncio
import threading
from contextlib import closing

import pytest

from rulebridge.bridge import queries
from rulebridge.bridge.host import COMMANDS, HostedTable
from rulebridge.bridge.server.addresses import Address
from rulebridge.bridge.server.bridge import serving
from rulebridge.bridge.table.scripts import play_scene
from rulebridge.bridge.table.verbs import Verb
from tests.support import skirmish
from tests.support.running import RunningBridge


class LocalBridge(RunningBridge):
    """The real bridge on a thread of this process, so that a test can lower a limit or plant a fault."""

    def start(self):
        self._said, ready = [], threading.Event()
        self.table = HostedTable(self.folder, extra=[skirmish.FILE])
        if not self.table.journal.seq:
            play_scene(self.table, self.table.rules.scenes["party"][0])

        async def run():
            self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
            with closing(self.table):
                async with serving(self.table, Address(), self._said.append) as bridge:
                    self.roster, self.token = bridge.roster, bridge.roster.tokens.gm
                    self.port = bridge.roster.address.port
                    self.url = f"ws://127.0.0.1:{self.port}/ws"
                    ready.set()
                    await self._stop.wait()

        self._thread = threading.Thread(target=asyncio.run, args=[run()], daemon=True)
        self._thread.start()
        assert ready.wait(30)

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join(30)
        assert not self._thread.is_alive()


@pytest.fixture
def local(tmp_path):
    """Starts a bridge with Ann, Bo and a Wolf as entries 1 to 3."""
    started = []

    def start():
        started.append(LocalBridge(tmp_path / "table"))
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def bridge(local):
    return local()


@pytest.fixture
def plant_query(monkeypatch):
    def plant(name, query):
        monkeypatch.setitem(queries.QUERIES, name, query)
        monkeypatch.setattr(queries, "OPEN_TO_PLAYERS", {*queries.OPEN_TO_PLAYERS, name})

    return plant


@pytest.fixture
def plant_command(monkeypatch):
    return lambda name, run, **how: monkeypatch.setitem(COMMANDS, name, Verb(name, run, name, name, **how))
