"""Who someone is, whose turn it is, and what a failed rule leaves behind."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rulebridge.bridge.host import COMMANDS, HostedTable, scratch_table
from rulebridge.bridge.storage import journal
from rulebridge.bridge.table.scripts import SeededDice
from rulebridge.bridge.table.verbs import FIRST_COMMANDS, Verb
from rulebridge.dsl import load
from rulebridge.dsl.runtime.secrecy import Line

MINI = """
game mini
spans turn, round, fight
turns in fight ordered by Init
stat Init = 0
resource HP max 10
resource Luck max 1 starts 0
roll hit check = 1d20
offer options on hit
status Down: out of play
status Mark:
    lasts until the end of my next turn
    -1 to hit
action mark: apply Mark to target
action damage with amount: drain amount HP from target
action duel:
    ask sure of target
    drain 1 HP from target when sure
action vanish: dismiss me
kind feat
feat Hunter:
    memory Quarry
    action hunt: set Quarry to target
    +5 to hit when target is Quarry
"""


def table_with(*rules):
    table = scratch_table(load(MINI, *rules), roller=SeededDice())
    play(table, "new A Init=3", "new B Init=2", "new C Init=1")
    return table


def play(table, *commands):
    for text in commands:
        result = table.play(text)
        assert result["ok"], result["text"]
    return result


def sheet(table, who):
    return play(table, f'show "{who}"')["sheet"]


def turns(table, count):
    return [play(table, "next")["story"][-1]["text"].removesuffix("'s turn.") for _ in range(count)]


def test_a_newcomer_with_an_old_name_is_a_stranger():
    table = table_with()
    play(table, "new npc Rat", "copy Rat", "take Hunter as A", "hunt as A at Rat 2")
    assert play(table, "roll hit as A at Rat 2 dice=10")["rolls"][0]["total"] == 15
    play(table, "dismiss Rat 2", "copy Rat")
    assert play(table, "roll hit as A at Rat 2 dice=10")["rolls"][0]["total"] == 10


def test_an_undone_dismissal_brings_back_the_same_one_unless_the_name_is_taken():
    table = table_with()
    seq = play(table, "take Hunter as A", "hunt as A at B", "dismiss B")["seq"]
    play(table, "new B")
    assert "Someone else is called B now" in table.play(f"undo {seq}")["text"]
    play(table, "dismiss B", f"undo {seq}")
    assert play(table, "roll hit as A at B dice=10")["rolls"][0]["total"] == 15


@pytest.mark.parametrize("going", ["dismiss A", "leave as A", "apply Down as A", "vanish as A"])
def test_what_counts_the_turns_of_one_who_takes_none_ends_at_their_seat(going):
    table = table_with()
    play(table, "start fight", "mark as A at B", "next", going)
    assert "a's turn" not in play(table, "show B")["text"]
    assert (turns(table, 1), sheet(table, "B")["statuses"]) == (["C"], {"mark": 1})
    assert (turns(table, 1), sheet(table, "B")["statuses"]) == (["B"], {})


def test_one_who_goes_in_their_own_turn_has_had_that_turn():
    table = table_with()
    play(table, "start fight", "mark as A at B", "vanish as A")
    assert (turns(table, 2), sheet(table, "B")["statuses"]) == (["B", "C"], {"mark": 1})
    assert (turns(table, 1), sheet(table, "B")["statuses"]) == (["B"], {})


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (["next", "order C, B, A"], "CCBA"),
        (["order C, B, A"], "CBCBA"),
        (["next", "next", "order C"], "CAB"),
        (["next", "order B, A", "new D Init=0", "join as D"], "CDBACD"),
        (["leave as B", "join as B"], "BCA"),
    ],
)
def test_each_has_one_turn_a_round_however_the_order_changes(commands, expected):
    table = table_with()
    play(table, "start fight", *commands)
    assert "".join(turns(table, len(expected))) == expected


@pytest.mark.parametrize("going", ["dismiss A", "dismiss B", "undo 2"])
def test_a_question_closes_when_someone_in_it_goes(going):
    table = table_with()
    asked = play(table, "duel as A at B")["question"]["id"]
    (closing_entry,) = play(table, going)["earlier"]
    assert (closing_entry["closed"], closing_entry["stale"]) == (asked, True)
    assert table.play("answer yes")["error"]["code"] == "no_question"


def test_a_number_sign_in_a_name_is_no_comment():
    table = table_with('feat "Trick #1": +1 to hit')
    play(table, "new npc Wolf", "new npc Wolf #2", "damage 3 as A at Wolf #2", "damage 1 as A at wolf #2 # again")
    play(table, "damage 2 as A at Wolf # 2 points", "take Trick #1 as Wolf #2")
    assert [sheet(table, each)["values"]["hp"] for each in ("Wolf", "Wolf #2")] == [8, 6]
    assert play(table, "roll hit as Wolf #2 dice=10")["rolls"][0]["total"] == 11
    assert table.play("damage 1 as A at Wolf #3")["error"]["code"] == "unknown_name"
    assert play(table, "copy Wolf #2")["text"] == "Wolf #3 is at the table."


@pytest.mark.parametrize(
    ("rule", "change"),
    [
        ("rule Extra: +2 to max HP", "disable Extra"),
        ("setting spare = 2\nrule Extra: +spare to max HP", "set spare=0"),
        ("feat Banner: for allies: +2 to max HP", "dismiss B"),
    ],
)
def test_a_cap_that_falls_takes_the_resource_with_it(rule, change):
    table = table_with(rule)
    table.play("take Banner as B")
    play(table, "set HP=12 as A", change)
    assert [sheet(table, "A")["values"][key] for key in ("hp", "max_hp")] == [10, 10]


def test_so_does_one_that_new_rules_lower(tmp_path):
    (tmp_path / "mini.rules").write_text(f"{MINI}\nrule Extra: +2 to max HP\n")
    with closing(HostedTable(tmp_path)) as table:
        play(table, "new npc A", "set HP=12 as A")
        (tmp_path / "mini.rules").write_text(MINI)
        table.reload()
        assert sheet(table, "A")["values"]["hp"] == 10
    (tmp_path / "mini.rules").write_text(f"{MINI}\nrule Frail: -3 to max HP\n")
    with closing(HostedTable(tmp_path)) as table:
        assert sheet(table, "A")["values"]["hp"] == 7


@pytest.mark.parametrize(
    "step",
    [
        "end turn",
        "+5 to this_roll",
        "treat 10 as 1 on this_roll",
        "halve this_roll",
        "judge this_roll against 3",
        "dismiss target",
    ],
)
def test_nothing_of_a_handler_that_fails_happens(step):
    table = table_with(f"rule Rash:\n    after hit:\n        {step}\n        spend 1 Luck")
    play(table, "start fight")
    before = table.state()
    result = play(table, "roll hit as A at B dice=10")
    assert (result["text"].splitlines()[0], table.state()) == ("A: hit check = 10  (1d20 [10] 10)", before)


def test_a_format_1_journal_opens_with_its_question_still_about_the_same_people(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[2] / "promises" / "1.0" / "table", tmp_path / "table")

    def stored():
        with closing(sqlite3.connect(folder / "journal.db")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0], db.execute("SELECT * FROM entries").fetchall()

    (old_format, entries), read_only = stored(), journal.read_state(folder / "journal.db")
    assert (old_format, stored()[0]) == (1, 1)
    with closing(HostedTable(folder)) as table:
        assert table.state() == read_only
        assert stored() == (2, entries)
        (closed,) = play(table, "dismiss Wolf")["earlier"]
        assert closed["text"].startswith("Wolf is gone. That action is closed")


def later_command(context):
    hidden = context.take("hidden")
    context.words = []
    context.finish_reading()
    context.run.say(Line(f"ours {hidden and hidden.text}"))


def test_a_later_command_or_key_gives_way_to_the_tables_own():
    plain, own = table_with(), table_with('action rename: say "theirs"\ntoggle hidden')
    for table in (plain, own):
        table.commands = {**COMMANDS, "rename": Verb("rename", later_command, "rename", "")}
    assert play(plain, "rename hidden=yes")["text"] == "ours yes"
    assert play(own, "rename as A")["text"] == "theirs"
    assert play(own, '/rename "/hidden"=yes')["text"] == "ours yes"
    assert not own.play("/rename hidden=yes")["ok"]


def test_the_first_releases_commands_keep_their_names():
    table = table_with('action place: say "theirs"')
    assert (play(table, "place as A")["text"], play(table, "do place as A")["text"]) == ("A has moved.", "theirs")
    assert len(FIRST_COMMANDS) == 35 and COMMANDS.keys() >= FIRST_COMMANDS
