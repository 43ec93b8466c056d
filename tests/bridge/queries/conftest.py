from pathlib import Path

import pytest

from rulebridge.bridge import queries
from rulebridge.bridge.host import HostedTable, play_demo

DUEL = Path(__file__).parents[2] / "support" / "duel.rules"


@pytest.fixture
def table(tmp_path):
    """Ann's Birch has Might 2 and Wits 3. The Ogre has Health 7331, Guard 8 and Speed 4217."""
    hosted = HostedTable(tmp_path / "table", extra=[DUEL])
    play_demo(hosted)
    yield hosted
    hosted.close()


@pytest.fixture
def ask(table):
    def answer(name, player=None, **args):
        found = queries.answer(table, name, args, player)
        return found() if callable(found) else found

    return answer


@pytest.fixture
def play(table):
    def accepted(*commands, player=None):
        for text in commands:
            result = table.play(text, player)
            assert result["ok"], result["text"]
        return result

    return accepted
