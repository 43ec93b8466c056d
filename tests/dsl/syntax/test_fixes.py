import pytest

from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.source import Source
from tests.support.skirmish import mistakes, rules


def errors(text):
    return parse_file(Source("own.rules", text)).errors


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("+2 to stealth if AGI > 2", "+2 to stealth when AGI > 2"),
        ("choose Ward from every harmful status", "choose Ward from every harmful_status"),
        ("if Luck > 2 then\n    stop", "if Luck > 2:"),
        ("+2 to stealth, when dark", "+2 to stealth when dark"),
        ("+2 to stealth (when dark)", "+2 to stealth when dark"),
        ("• +2 to stealth.", "+2 to stealth"),
        ("// a thought", "# a thought"),
        ("requires AGI => 4", "requires AGI >= 4"),
        ("requires AGI at least 4", "requires AGI >= 4"),
        ("requires: AGI >= 4", "requires AGI >= 4"),
        ("note Quiet, if careful.", 'note "Quiet, if careful."'),
        ('note: "Quiet, if careful"', 'note "Quiet, if careful"'),
        ("action shout 3 times a day:", "action shout 3 times per day:"),
        ("on damaged, gain 1 Luck", "on damaged: gain 1 Luck"),
        ("gain Luck", "gain 1 Luck"),
        ("Luck += 2", "gain 2 Luck"),
        ("Luck -= 2", "lose 2 Luck"),
        ("Luck = 3", "set Luck to 3"),
        ("set Luck = 3", "set Luck to 3"),
        ("apply Dazed on target", "apply Dazed to target"),
        ("if Luck > 2 then", "if Luck > 2:"),
        ("elif Luck > 2:", "else if Luck > 2:"),
        ("stop when targets HP > 2", "stop when target's HP > 2"),
        ("stop when dark is on", "stop when dark"),
        ("apply Dazed to the target", "apply Dazed to target"),
        ("stat A = 1, B = 2", "stat A = 1\nstat B = 2"),
        ("lasts 2", "lasts 2 turns"),
        ("lasts for 2 rounds", "lasts 2 rounds"),
        ("pack Tricks version 1.0.2", 'pack Tricks version "1.0.2"'),
        ("feat Fencer's Wrist:", 'feat "Fencer\'s Wrist":'),
        ("feat Eye of the Storm:", 'feat "Eye of the Storm":'),
    ],
)
def test_a_slip_gets_the_whole_right_line(slip, mended):
    assert [each.hint for each in errors(slip)] == [f"Write {mended}"]
    assert errors(mended) == []


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("feat A\n    +2 to stealth", "missing_colon", 1),
        ("feat A:\n    +2 to stealth\n      +1 to parry", "indent", 3),
        ("feat A:\n    +2 stealth", "missing_to", 2),
        ("feat A:\n    +2 to stealth if dark", "use_when", 2),
    ],
)
def test_the_commonest_slips_have_codes_of_their_own(text, code, line):
    assert [(each.code, each.span.line) for each in errors(text)] == [(code, line)]


def test_no_fix_is_offered_that_would_not_be_read():
    (error,) = errors("+2 to stealth when )")
    assert not error.hint.startswith("Write")


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("on enemy damaged:", "for enemies: on damaged:"),
        ("on ally turn start:", "for allies: on turn start:"),
        ("on attack failed:", "on attack when failed:"),
        ("on stealth success:", "on stealth when succeeded:"),
    ],
)
def test_a_newcomers_moment_gets_one_that_loads(slip, mended):
    assert [each.hint for each in mistakes(f"feat A: {slip} stop")] == [f"Write {mended}"]
    assert rules(f"feat A: {mended} stop").features["a"][0].hooks


def test_immunity_to_an_action_points_to_cancel():
    (error,) = mistakes("feat A: immune to damage")
    assert "write cancel" in error.hint
