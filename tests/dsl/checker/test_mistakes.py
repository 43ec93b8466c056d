import codecs

import pytest

from rulebridge.bridge.packs.decoding import decode
from tests.support.skirmish import Game, mistakes, rules


@pytest.mark.parametrize(
    ("text", "code", "marked", "said"),
    [
        ("feat A: +2 to stelth", "unknown_name", "stelth", "stelth: did you mean stealth?"),
        ("feat A: +AGL to stealth", "unknown_name", "AGL", "did you mean AGI?"),
        ("faet A: +2 to stealth", "unknown_name", "faet", "did you mean feat?"),
        ("feat A: +2 to melee", "ambiguous", "melee", "melee attack or melee damage"),
        ("feat A: +2 to melee skill", "no_match", "melee skill", "stealth skill"),
        ("feat A: +2 to attack except parry", "no_match", "parry", "before except"),
        ("stat Defense\nfeat A: +2 to defense", "ambiguous", "defense", "defense rolls or Defense value"),
        ("feat A: +2 to HP", "wrong_kind", "HP", "max HP"),
        ("feat A: advantage on Speed", "wrong_kind", "Speed", "not a roll"),
        ("feat A: +1d4 to Speed", "misplaced", "1d4", "Dice cannot"),
        ("function luck() = 1d4\nvalue V = luck()", "misplaced", "luck()", "Dice cannot"),
        ("feat A: +1 to stealth when AGI", "wrong_kind", "AGI", "AGI > 0"),
        ("feat A: +1 to stealth when Dazed", "wrong_kind", "Dazed", "has Dazed"),
        ("feat A: +1 to stealth when dark", "unknown_name", "dark", "toggle dark"),
        ("feat A: +Dazed to stealth", "wrong_kind", "Dazed", "not a number"),
        ("feat A: +1 to STR when STR > 2", "cycle", "+1 to STR when STR > 2", "base(STR)"),
        ("value A = B\nvalue B = A + 1", "cycle", "A", "depends on itself"),
        ("function f(n) = f(n)", "cycle", "f", "depends on itself"),
        ("feat A:\n  +1 to stealth\n+1 to lore", "misplaced", "+1 to lore", "belongs to nothing"),
        ("feat A:\n  gain 1 Luck", "misplaced", "gain 1 Luck", "when it happens"),
        ("action psych: +2 to attack", "too_late", "+2 to attack", "status"),
        ("feat A: on turn start: +2 to Speed", "too_late", "+2 to Speed", "status"),
        ("feat A: +2 to damage when margin > 2", "too_late", "margin", "after"),
        ("feat A: +2 to attack when distance is Near", "wrong_kind", "distance is Near", "distance <= Near"),
        ("feat A: +2 to attack when target has Dazed or Down", "wrong_kind", "Down", "target has Down"),
        ("feat A:", "empty_block", "feat A", "Nothing stands"),
        ("feat A\nfeat a", "duplicate", "a", "own.rules:1"),
        ("feat A: on hitt: gain 1 Luck", "unknown_name", "hitt", "did you mean hit?"),
        ("feat A: on end: gain 1 Luck", "no_match", "end", "turn end"),
        ("feat A: on hit: cancel", "misplaced", "cancel", "before"),
        ("feat A: on hit: gain amount Luck", "unknown_name", "amount", "amount"),
        ("feat A: on hit once per week: gain 1 Luck", "unknown_name", "week", "fight"),
        ("feat A: on hit: do damage with hurt = 1", "unknown_name", "hurt", "harm"),
        ("feat A: on hit: set Near to 1", "wrong_kind", "Near", "cannot be set"),
        ("feat A: +1 to Speed once per round", "misplaced", "+1 to Speed once per round", "never used up"),
        ("value V = 1 when Tough", "misplaced", "value V = 1 when Tough", "cannot have when"),
        ("feat when: +1 to lore", "syntax", ":", ""),
        ("stat max", "reserved_word", "max", '"max"'),
        ("test A:\n  > show", "empty_block", "test A", "expects nothing"),
        ("setting Mood = calm one of wild, mild", "unknown_name", "calm", "wild or mild"),
        ('pack P\nneeds skirmish edition "1"', "wrong_edition", 'needs skirmish edition "1"', "this is 2"),
        ("pack P\nneeds Missing", "missing_pack", "Missing", "not loaded"),
    ],
)
def test_a_mistake_has_a_place_and_a_way_out(text, code, marked, said):
    (error,) = mistakes(text)
    assert (error.code, error.span.text) == (code, marked)
    assert said in error.message + " " + error.hint


def test_all_of_a_files_mistakes_come_at_once():
    found = mistakes("feat A:\n    +2 stealth\n    +2 to stelth\n    +2 to lore when AGL > (1\n    +NOPE to lore\n")
    assert [error.span.line for error in found] == [2, 3, 4, 5]


def test_an_error_shows_its_line_and_a_caret():
    (error,) = mistakes("feat A:\n    +2 to stelth")
    heading, line, caret, _ = error.render().split("\n")
    assert heading.startswith("own.rules:2:11: ")
    assert caret.index("^") == line.index("stelth")


def test_a_pack_sees_only_what_it_needs():
    (error,) = mistakes("pack P\nstatus Wet", "pack Q\nfeat A: +1 to lore when has Wet")
    assert 'needs "P"' in error.hint


def test_packs_that_need_each_other_are_named():
    (error,) = mistakes("pack P\nneeds Q", "pack Q\nneeds P")
    assert "P needs Q needs P" in error.message


def test_a_clash_names_both_files_and_a_qualified_name_settles_it():
    game = Game('pack "P One"\nfeat Riposte: +1 to lore', "pack Q\nfeat Riposte: +20 to lore")
    error = game.refused("take Riposte as Ann")
    assert "own.rules:2" in error["message"]
    assert "own1.rules:2" in error["message"]
    game.do('take "P One".Riposte as Ann', "take Q.Riposte as Ann", "take Q.Riposte as Bo")
    assert [game.total(f"roll lore as {who} dice=2,3 ask=no") for who in ("Ann", "Bo")] == [26, 25]


CLEAN = 'feat "Café Step":\n    note "It\'s quiet."\n    +2 to stealth\n    -1 to lore\n'


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("    ", "\t").encode(),
        CLEAN.replace(" ", "\xa0").encode(),
        CLEAN.replace('"Café Step"', "“Café Step”").replace("-1", "–1").encode("cp1252"),
        CLEAN.replace("é", "e\u0301").encode(),
        f"```rules\n{CLEAN}```".encode(),
        CLEAN.rstrip().encode(),
        CLEAN.upper().encode(),
    ],
)
def test_files_as_people_save_them(data):
    game = Game(decode(data))
    game.do('take "Café Step" as Ann')
    assert game.total("roll stealth as Ann dice=2,3") == 11
    assert game.total("roll lore as Ann dice=2,3") == 4


def test_a_newcomers_sentence_gets_both_of_its_mends():
    spelling, toggle = mistakes("feat Shade: +2 to stelth when in darkness")
    assert (spelling.message, "toggle darkness" in toggle.hint) == ("stelth: did you mean stealth?", True)
    game = Game(
        "feat Shade:\n  toggle darkness\n  +2 to stealth when in darkness\n  +4 to stealth when not in darkness"
    )
    game.do("take Shade as Ann")
    assert [game.total(f"roll stealth as Ann dice=2,3 darkness={state}") for state in ("on", "off")] == [11, 13]


@pytest.mark.parametrize(("taken", "left"), [("P", 1), ("house", 0)])
def test_a_namesake_never_takes_the_place_of_a_rule_that_is_gone(taken, left):
    texts = ["pack P\nfeat Riposte: +1 to stealth", "feat Riposte: +2 to stealth"]
    game = Game(*texts)
    game.do(f"take {taken}.Riposte as Ann")
    game.world.use(rules(texts[left]))
    assert game.total("roll stealth as Ann dice=2,3") == 9


def test_a_house_rule_that_moves_to_a_pack_is_still_held():
    game = Game("feat Riposte: +2 to stealth")
    game.do("take Riposte as Ann")
    game.world.use(rules("pack P\nfeat Riposte: +2 to stealth"))
    assert game.total("roll stealth as Ann dice=2,3") == 11


def test_a_question_tells_namesakes_apart():
    game = Game("pack P\nfeat Riposte", "feat Riposte\naction learn: ask gift from every feat")
    assert game.do("learn as Ann")["question"]["options"] == ["Riposte (feat of P)", "Riposte (feat of house)"]
