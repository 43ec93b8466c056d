"""bundle, handout and export character."""

import shutil

import pytest

from rulebridge.bridge.characters import exporting
from rulebridge.bridge.characters.importers import read_character
from rulebridge.bridge.host import play_demo, scratch_table
from rulebridge.bridge.packs import finding
from rulebridge.bridge.packs.headings import file_stem
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.names import quoted
from rulebridge.dsl.syntax.source import Source
from tests.support.cli import run
from tests.support.packs import TRICKS, make_table, play, write
from tests.support.skirmish import FILE


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "mine" / "pack.rules", 'pack Mine version "2.0"  # keep me\nabout "Odds and ends"\n')
    write(tmp_path / "mine" / "a.rules", "\tfeat Quick:\n\t\t+1 to Speed # fast")
    write(tmp_path / "mine" / "tests" / "t.rules", "test quick:\n > new A AGI=1\n > take Quick\n expect A's Speed = 12")
    return tmp_path / "mine"


def test_a_folder_becomes_one_file_that_says_what_it_needs(folder, tmp_path):
    made = run("bundle", folder, "--rules", FILE, "--author", 'Sam "S"', "--licence", "MIT")
    assert "Mine 2.0, with 1 passing test" in made.out
    text = (tmp_path / "mine.rules").read_text(encoding="utf-8")
    assert text.split("\n\n")[0].split("\n")[1:] == [
        'pack "Mine" version "2.0"',
        'about "Odds and ends"',
        'author "Sam ""S"""',
        'licence "MIT"',
        'needs skirmish edition "2"',
    ]
    assert "# keep me" in text
    assert "    +1 to Speed  # fast" in text
    report = run("add", "mine.rules", "--table", make_table(tmp_path / "table"), "--yes", "--json").json
    assert (report["adds"], report["tests"]["passed"], report["pack"]["author"]) == (["feat Quick"], 1, 'Sam "S"')
    assert report["pack"]["sha256"] in made.out
    assert run("bundle", folder, "--rules", FILE).code == 0


def test_no_bundle_is_made_of_failing_tests_or_over_another_file(folder, tmp_path):
    other = write(tmp_path / "mine.rules", "# a year's work")
    assert "[exists]" in run("bundle", folder, "--rules", FILE).err
    assert other.read_text() == "# a year's work"
    assert "loaded twice" in run("bundle", folder, "--rules", FILE, "-o", folder / "all.rules").err
    write(folder / "a.rules", "feat Quick: +2 to Speed")
    assert "These tests fail" in run("bundle", folder, "--rules", FILE, "-o", "new.rules").err
    assert not (tmp_path / "new.rules").exists()


def test_a_tables_house_rules_need_just_the_packs_that_they_use(tmp_path):
    table = make_table(tmp_path / "table")
    write(table / "rules" / "tricks.rules", TRICKS)
    write(table / "rules" / "unused.rules", "pack Unused\nfeat Idle")
    write(table / "rules" / "house.rules", "feat Oak: requires has Sturdy")
    text = run("bundle", table, "--name", "Our Rules", "-o", "-").out
    assert [row for row in text.split("\n") if row.startswith(("pack", "needs", "feat"))] == [
        'pack "Our Rules" version "1.0.0"',
        'needs skirmish edition "2"',
        'needs "Ember Tricks" version "1.0.0"',
        "feat Oak: requires has Sturdy",
    ]


def test_a_whole_game_with_its_tests(tmp_path):
    shutil.copytree(finding.game_folder("shadows"), tmp_path / "game")
    apart = run("test", "game", "--json").json
    assert apart["passed"] > 0
    assert f"with {apart['passed']} passing tests" in run("bundle", "game").out


@pytest.mark.parametrize(
    ("name", "stem"), [("Ember Tricks", "ember-tricks"), ("../..", "1"), ("CON", "con-1"), ("火の技", "火の技")]
)
def test_file_names(name, stem):
    assert file_stem(name) == stem


def test_a_handout_in_text(tmp_path):
    shown = run("handout", write(tmp_path / "t.rules", TRICKS), "--rules", FILE).out
    assert shown.startswith("Ember Tricks\n============\nVersion 1.0.0 · By A. Tester · Licence: CC0-1.0")
    assert "Sturdy\n    Hard to fell – café-proof.\n    Add 2 to maximum HP.\n" in shown
    assert "Cy" not in shown


def test_a_handout_page_keeps_an_authors_text_as_text(tmp_path, browser):
    mark = "<img src=x><script>1</script>"
    text = f'pack "{mark}"\nauthor "{mark}"\nabout "{mark}"\nfeat "{mark}":  # {mark}\n note "{mark}"\n warn "{mark}"'
    assert run("handout", write(tmp_path / "t.rules", text), "--rules", FILE, "-o", "page.html").code == 0
    with browser.new_page() as page:
        page.goto((tmp_path / "page.html").as_uri())
        assert page.locator("img, script").count() == 0
        assert [page.title(), page.inner_text("h3"), page.inner_text("li")] == [mark, mark, f"Warn “{mark}”."]


OWN = """\
    feat Gifted:
        choose Knack from every skill
        one for each Knack
        advantage on Knack
    feat Deep:
        ranks up to 3
        requires STR >= 4
        +rank to max Luck
    feat Battery:
        resource Charge max 5 starts 0
        toggle dark
        memory Marked
        on Battery gained: gain 3 Charge
"""


def test_a_character_is_the_same_at_another_table(tmp_path):
    one, other = make_table(tmp_path / "one"), make_table(tmp_path / "other")
    for table in (one, other):
        write(table / "rules" / "house.rules", OWN)
        write(table / "rules" / "tricks.rules", TRICKS)
        write(table / "rules" / "duels.rules", "pack Duels\nfeat Riposte")
    who = '"Dr ""Zoë"" at Large"'
    steps = [
        *("take Gifted stealth", "take Gifted lore", "take Deep ranks=2 waive=all", "take Battery", "take Open"),
        *("take Closed", "take Open", 'take "Duels".Riposte', "apply Burning stacks=2", "always Push=no"),
        "set Charge=1 HP=7/2 dark=on Speed=4",
    ]
    original = play(one, f"new {who} STR=-1 AGI=4", *(f"{each} as {who}" for each in steps), f"show {who}")["sheet"]
    assert run("export", "character", 'Dr "Zoë" at Large', "--table", one, "-o", "zoe.txt").code == 0
    assert "Left out" not in (tmp_path / "zoe.txt").read_text(encoding="utf-8")
    assert run("import", "zoe.txt", "--table", other).code == 0
    copy = play(other, f"show {who}")["sheet"]
    for sheet in (original, copy):
        sheet["features"].sort(key=str)
    assert copy == original
    assert play(other, f"roll lore as {who}")["question"] is None


def test_an_npc_and_what_cannot_travel(tmp_path):
    table = make_table(tmp_path / "table")
    house = write(table / "rules" / "house.rules", OWN)
    steps = ["take Battery", "take Gifted lore", "apply Dazed", "set HP=5 Marked=Ann side=players"]
    assert play(table, "new npc Wolf HP=20 Guard=14", *(f"{each} as Wolf" for each in steps))["ok"]
    write(house, OWN.replace("Gifted", "Other"))
    text = run("export", "character", "wolf", "--table", table).out
    assert [row.removeprefix("# Left out: ") for row in text.split("\n") if "Left out" in row] == [
        "Gifted, of house, which is not in the rules now",
        "Marked",
        "how long Dazed still lasts",
    ]
    assert run("import", write(tmp_path / "wolf.txt", text), "--table", table, "--name", "Pup").code == 0
    pup = play(table, "show Pup")["sheet"]
    assert (pup["sort"], pup["side"], pup["values"]["hp"], pup["values"]["max_hp"]) == ("npc", "players", 5, 20)


@pytest.mark.parametrize("game", finding.games())
def test_every_demo_character_travels_whole(game):
    rules = load(*finding.complete([], game, finding.suggested(game)))
    home, away = scratch_table(rules), scratch_table(rules)
    play_demo(home)
    assert home.world.everyone
    for entity in home.world.everyone:
        file = exporting.export(home, entity)
        for command in read_character(Source("file", file.text), scratch_table(rules)).commands:
            assert away.play(command)["ok"]
        sheets = [each.play(f"show {quoted(entity.name)}")["sheet"] for each in (home, away)]
        for sheet in sheets:
            sheet["features"].sort(key=lambda each: each["label"])
        assert (sheets[1], file.left_out) == (sheets[0], [])
