"""Paradigm and its stand-ins: their own tests, the demo, and everything that their two pages show."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from rulebridge.bridge.cli import main
from rulebridge.bridge.host import COMMANDS, play_demo, scratch_table
from rulebridge.bridge.packs.finding import SHIPPED, complete, game_folder, read_folder
from rulebridge.bridge.table.scripts import run_test
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.source import Source

DOCS = Path(__file__).parents[2] / "docs"
STAND_INS = SHIPPED / "homebrew" / "stand-ins"
GAME = load(*read_folder(game_folder("paradigm"), tests=True))
FILLED = load(*complete(read_folder(STAND_INS, tests=True)))
PAGE = (DOCS / "paradigm.md").read_text(encoding="utf-8")


def blocks(text, kind=r"\w+"):
    return re.findall(rf"^```({kind})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def table_with(*house):
    return scratch_table(load(*complete([Source(f"house{at}.rules", text) for at, text in enumerate(house)])))


def play(table, *commands):
    for command in commands:
        result = table.play(command)
        assert result["ok"], f"{command}\n{result['text']}"
    return result


@pytest.mark.parametrize(
    ("rules", "script"),
    [pytest.param(rules, each, id=each.name) for rules in (GAME, FILLED) for each in rules.tests],
)
def test_rule_file_test(rules, script):
    failure = run_test(rules, script, COMMANDS)
    assert failure is None, f"{failure.render()}\n{failure.trace}"


@pytest.mark.parametrize("rules", [GAME, FILLED], ids=["alone", "with stand-ins"])
def test_the_demo_waives_nothing_but_one_open_pick(rules):
    table = scratch_table(rules)
    play_demo(table)
    party = ["Ash", "Birch", "Coral", "Dune"]
    assert [each.name for each in table.world.everyone] == [*party, "Beowolf 1", "Beowolf 2", "Ursa"]
    for each in table.world.everyone:
        sheet = play(table, f'show "{each.name}"')["sheet"]
        assert sheet["warnings"] == []
        if each.name in party:
            assert each.fields["waived"] == [f"{each.name} has specializations still to pick."]
            assert sheet["values"]["picks_left"] == 1


def test_the_game_invents_nothing_for_its_gaps():
    gaps = [each for each in GAME.features.all() if "placeholder" in each.flags]
    # The book does say what Disarmed forbids.
    assert [each.name for each in gaps if each.hooks] == ["Disarmed"]


def test_stand_ins_fill_every_gap_that_can_be_held_and_say_that_they_are_unofficial():
    gaps = {each.id for each in GAME.features.all() if "placeholder" in each.flags and each.kind.key != "rule"}
    filled = [each for each in FILLED.features.all() if each.id in gaps]
    assert len(filled) == len(gaps) > 40
    assert [each.name for each in filled if "unofficial" not in each.flags or not each.notes] == []


def test_stand_ins_can_be_copied_into_a_house_folder():
    files = [path.read_text(encoding="utf-8") for path in STAND_INS.glob("*.rules") if path.name != "pack.rules"]
    commands = "new Ivy DIS=5", "take Sniper", "roll ranged damage dice=1"
    assert play(table_with(*files), *commands)["rolls"][0]["total"] == 1 + 3


def test_the_page_lists_every_setting_and_one_house_line_changes_each():
    rows = re.findall(r"^\| `(\w+)` \| `(\w+)`[^|]*\| (?:`(\w+)`|Any number)", PAGE, re.MULTILINE)
    assert {name.lower() for name, _, _ in rows} == {each.key for each in GAME.values.all() if each.sort == "setting"}
    usual, changed = (
        load(*complete([Source("house.rules", house + "test t:\n    > new Ivy\n" + checks)]))
        for house, checks in (
            ("", "".join(f"    expect {name} = {default}\n" for name, default, _ in rows)),
            (
                "".join(f"setting {name} = {other or 2}\n" for name, _, other in rows),
                "".join(f"    expect {name} = {other or 2}\n" for name, _, other in rows),
            ),
        )
    )
    assert [run_test(rules, rules.tests[0], COMMANDS) for rules in (usual, changed)] == [None, None]


def test_the_page_names_only_what_exists():
    known = {*GAME.values, *GAME.routines, "cause"}
    hooks = PAGE.split("| Numbers that effects can change")[1].split("During an attack")[0]
    names = {name for row in hooks.splitlines() for name in re.findall(r"`([\w ]+)`", row.partition(" | ")[0])}
    assert len(names) > 30
    assert [name for name in names if name.lower().replace(" ", "_") not in known] == []


def test_the_pages_commands_and_rules_work():
    house = [text for _, text in blocks(PAGE, "rules") if not text.startswith("needs")]
    table = table_with(*house)
    play(table, *(line for _, text in blocks(PAGE, "play") for line in text.splitlines()))
    play(table, "set RoC=2 Aura=1 as Ivy", "signature as Ivy at Boarbatusk dice=5,6,1,2,1,2,1,1 ask=no")
    # The attack is 11 + 4 + 5. Its damage is 1 + 1, and 2 from the typed-in Heavy Caliber.
    boar = play(table, "show Boarbatusk")["sheet"]
    assert (boar["values"]["hp"], boar["statuses"]) == (10 - 4, {"burning": 2, "shaken": 1})
    play(table, "drop Petal Burst as Ivy", "take Spark as Ivy", "semblance as Ivy at Boarbatusk dice=5,5 ask=no")
    assert play(table, "show Boarbatusk")["sheet"]["values"]["hp"] == 10 - 4 - 1


def test_one_house_line_loads_the_stand_ins():
    (line,) = [text for _, text in blocks(PAGE, "rules") if text.startswith("needs")]
    assert play(table_with(line), "new Ivy DIS=5", "take Sniper", "roll ranged damage dice=1")["rolls"][0]["total"] == 4


def unnumbered(line):
    return re.sub(r"(?<=q=)\d+|(?<=^Undid )\d+", "N", line)


def test_the_tutorial_prints_what_it_shows(tmp_path, monkeypatch):
    """Each block is a fresh run on the same table, so every open roll and status also survives a restart."""
    monkeypatch.chdir(tmp_path)
    found = blocks((DOCS / "tutorial.md").read_text(encoding="utf-8"))
    assert len(found) > 15
    for kind, text in found:
        if kind == "rules":
            Path("evening/rules/house.rules").write_text(text, encoding="utf-8")
            continue
        shown = [unnumbered(line) for line in text.splitlines()]
        command = shown.pop(0) if shown[0].startswith("$") else "$ rulebridge play --table evening"
        typed = "\n".join(line for line in shown if line.startswith("> "))
        result = CliRunner().invoke(main, shlex.split(command)[2:], input=typed, catch_exceptions=False)
        printed = [unnumbered(line) for line in result.output.splitlines()]
        rest = iter(printed)
        for line in shown:
            assert line in rest, f"{line!r} is not in its place in:\n{result.output}"
        for alarm in ("Error: ", "Warning: ", "? "):
            assert [each for each in printed if each.startswith(alarm)] == [
                each for each in shown if each.startswith(alarm)
            ]
