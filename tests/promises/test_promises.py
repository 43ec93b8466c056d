"""What each release left behind must work unchanged in every later one. Add folders here; never edit one."""

import json
import runpy
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from websockets.sync.client import connect

from rulebridge.bridge.host import HostedTable
from tests.support.cli import run

FIRST = Path(__file__).parent / "1.0"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIRST / "table", tmp_path / "table")


def holds(found, wanted):
    """Later releases may add fields."""
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(key in found and holds(found[key], each) for key, each in wanted.items())
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(holds, found, wanted))
    return found == wanted


def test_its_table_opens_whole(folder):
    with closing(HostedTable(folder)) as table:
        ash = table.play("show Ash")["sheet"]
        assert holds(ash, {"values": {"aura": 5, "hp": 7, "embers": 1}, "statuses": {"burning": 2}})
        assert table.play("roll carry as Ash dice=1,2,5,6")["rolls"][0]["total"] == 11 + 5 + 6
        assert table.play("roll resolve as Ash dice=1,2")["rolls"][0]["total"] == 3 + 6 + 2 + 1
        assert table.play("answer Boost dice=1,4")["ok"]
        assert holds(table.play("show Wolf")["sheet"], {"values": {"hp": 16}, "statuses": {"chilled": 1}})
        assert table.play("undo 13")["ok"]
        assert table.play("show Ash")["sheet"]["values"]["aura"] == 8
        assert "new Birch" in table.play("log 100")["text"]


def test_its_pack_passes():
    assert holds(run("test", FIRST / "pack.rules", "--json").json, {"ok": True, "passed": 2})


def test_its_character_file_imports(folder):
    assert run("play", "--table", folder, typed="answer pass\ndismiss Ash\n").code == 0
    assert run("import", FIRST / "character.txt", "--table", folder).code == 0
    sheet = run("play", "--table", folder, "--json", typed="show Ash\n").json["sheet"]
    assert holds(sheet, {"values": {"str": 5, "aura": 5, "embers": 1}, "statuses": {"burning": 2}})


def test_its_protocol_transcript_replays(folder, serve):
    with connect(serve(folder=folder).url, proxy=None) as socket:
        for step in map(json.loads, (FIRST / "transcript.jsonl").read_text(encoding="utf-8").splitlines()):
            if "send" in step:
                socket.send(json.dumps(step["send"]))
                continue
            # Clients ignore the frames that they are not waiting for.
            frames = (json.loads(socket.recv(30)) for _ in range(5))
            frame = next(each for each in frames if each["type"] == step["expect"]["type"])
            assert holds(frame, step["expect"]), frame


def test_its_program_runs():
    assert runpy.run_path(str(FIRST / "program.py"))["result"].total == 20
