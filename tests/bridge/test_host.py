"""A table's folder, and following its rule files."""

import json
from contextlib import closing

import pytest

from rulebridge.bridge.authoring import rule_files
from rulebridge.bridge.host import HostedTable
from rulebridge.dsl.errors import RuleError
from tests.support import skirmish


@pytest.fixture
def table(tmp_path):
    with closing(HostedTable(tmp_path / "new" / "table", extra=[skirmish.FILE])) as table:
        table.play("new Ann STR=2 AGI=4")
        yield table


def save(table, text):
    (table.folder.rules_folder / "house.rules").write_text(text)


def stealth(table):
    return table.play("roll stealth as Ann dice=1,2")["rolls"][0]["total"] - 7


def test_a_new_folder_gets_settings_house_rules_and_a_journal(table):
    assert json.loads((table.folder.path / "table.json").read_text()) == {
        "format": 1,
        "system": "skirmish",
        "packs": [],
    }
    assert (table.folder.path / "rules" / "house.rules").is_file() and (table.folder.path / "journal.db").is_file()


def test_broken_rules_leave_the_last_good_ones_in_force(table):
    save(table, "rule Quiet: +2 to stealth")
    assert table.reload() and not table.reload()
    save(table, "rule Quiet: +3 to stelth")
    assert table.reload() and "stelth" in table.rules_error.message and stealth(table) == 2
    save(table, "rule Quiet: +40 to stealth")
    assert table.reload() and table.rules_error is None and stealth(table) == 40


def test_a_fault_while_loading_does_the_same(table, monkeypatch):
    monkeypatch.setattr(rule_files, "load_explained", lambda *_: 1 / 0)
    save(table, "rule Quiet: +2 to stealth")
    assert table.reload() and table.rules_error.code == "internal" and stealth(table) == 0


def test_a_file_is_not_read_halfway_through_its_saving(table):
    save(table, "rule Quiet: +2 to stealth")
    table.reload()
    found = []
    for text in ("", "rule Quiet: +30 to stealth", None):
        if text is not None:
            save(table, text)
        if table.is_due():
            table.reload()
        found.append(stealth(table))
    assert found == [2, 2, 30]


def test_editing_a_rule_does_not_rewrite_history(table):
    save(table, "rule Quiet: +2 to stealth")
    table.reload()
    stealth(table)
    save(table, "")
    table.reload()
    assert "Quiet +2" in table.play("log 2")["text"] and stealth(table) == 0


def test_a_demo_is_played_once_and_whole_or_not_at_all(tmp_path):
    demo = tmp_path / "demo.rules"
    demo.write_text("scene demo:\n    > new Ann STR=1 AGI=1\n    > dismiss Nobody\n")
    with pytest.raises(RuleError):
        HostedTable(tmp_path / "table", extra=[skirmish.FILE, demo], demo=True)
    demo.write_text("scene demo:\n    > new Bo STR=1 AGI=1\n    > new Cy STR=1 AGI=1\n")
    for _ in range(2):
        with closing(HostedTable(tmp_path / "table", extra=[skirmish.FILE, demo], demo=True)) as table:
            assert [each.name for each in table.world.everyone] == ["Bo", "Cy"]


@pytest.mark.parametrize(
    ("text", "system", "code"),
    [
        ("{", None, "damaged"),
        ("[]", None, "damaged"),
        ('{"format": 1, "system": "skirmish", "packs": 7}', None, "damaged"),
        ('{"format": 2, "system": "skirmish"}', None, "newer"),
        ('{"format": 1, "system": "skirmish"}', "paradigm", "wrong_game"),
    ],
)
def test_settings_that_do_not_fit_are_refused_and_kept(tmp_path, text, system, code):
    (tmp_path / "table.json").write_text(text)
    with pytest.raises(RuleError) as caught:
        HostedTable(tmp_path, system, [skirmish.FILE])
    assert caught.value.code == code
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"table.json": text}


def test_a_restart_in_the_middle_of_an_edit_keeps_the_last_good_rules(tmp_path, serve):
    house = tmp_path / "ours" / "house.rules"
    house.parent.mkdir()
    house.write_text("specialization Quiet: +2 to stealth")
    bridge = serve(folder=house.parent)
    bridge.play("new Birch AGI=6 DIS=5", "take Quiet")
    bridge.kill()
    house.write_text("specialization Quiet: +3 to stelth")
    bridge.start()
    with bridge.connect() as gm:
        assert "did you mean stealth" in gm.wait_for("rules")["text"]
        assert gm.command("roll stealth dice=7,4")["rolls"][0]["total"] == 24


def test_players_hear_when_new_rules_change_their_character(table):
    save(table, "feat Hardy: +1 to max HP")
    table.reload()
    seq = table.play("take Hardy")["seq"]
    save(table, "feat Hardy: +1 to max HP\nfeat Other: +1 to lore")
    table.reload()
    assert table.journal.seq == seq
    save(table, "feat Hardy: +4 to max HP")
    table.reload()
    assert "changed for Ann: HP 13 -> 16; max HP 13 -> 16" in table.play("log 1", "Pat")["text"]
    assert table.play("undo")["undone"]["seq"] == seq
