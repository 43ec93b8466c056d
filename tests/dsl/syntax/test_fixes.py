import pytest

from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.source import Source
from tests.support.skirmish import mistakes, rules


def errors(text):
    return parse_file(Source("own.rules", text)).errors


@pytest.mark.parametrize(
    ("slip", "mended"),
    [
        ("+2 stealth", "+2 to stealth"),
        ("+1d4 on melee attack  # why", "+1d4 to melee attack"),
        ("+2 to stealth if AGI > 2", "+2 to stealth when AGI > 2"),
        ("+2 stealth if dark", "+2 to stealth when dark"),
        ("stealth +2", "+2 to stealth"),
        ("add 2 to stealth", "+2 to stealth"),
        ("subtract 2 from stealth", "-2 to stealth"),
        ("You get +2 to stealth.", "+2 to stealth"),
        ("+2 to attack against Undead", "+2 to attack when target is Undead"),
        ("+2 to attack against an Ogre when dark", "+2 to attack when target is Ogre and dark"),
        ("double damage against Undead", "multiply damage by 2 when target is Undead"),
        ("when I hit an enemy:", "on hit:"),
        ("when you are damaged badly:", "on damaged:"),
        ("target takes 2 damage", "deal 2 damage to target"),
        ("target gains 1d6 HP", "give 1d6 HP to target"),
        ("target loses 1 Luck", "drain 1 Luck from target"),
        ("lose 1 target's Luck", "drain 1 Luck from target"),
        ("-2 to target's Guard", "for enemies: -2 to Guard value when target is me"),
        ("choose Ward from every harmful status", "choose Ward from every harmful_status"),
        ("heal 2 HP", "gain 2 HP"),
        ("give target Burning", "apply Burning to target"),
        ("+1 to attack when my HP is below half", "+1 to attack when HP < max HP / 2"),
        ("+1 to attack when HP < 50%", "+1 to attack when 100 * HP < 50 * max HP"),
        ("+1 to attack when my HP < 3", "+1 to attack when HP < 3"),
        ("if Luck > 2 then\n    stop", "if Luck > 2:"),
        ("2 to stealth", "+2 to stealth"),
        ("+50% to Speed", "multiply Speed by 150/100"),
        ("gain advantage on stealth", "advantage on stealth"),
        ("advantage to stealth", "advantage on stealth"),
        ("+2 to stealth and parry when a and b", "+2 to stealth, parry when a and b"),
        ("+2 to stealth, when dark", "+2 to stealth when dark"),
        ("+2 to stealth (when dark)", "+2 to stealth when dark"),
        ("• +2 to stealth.", "+2 to stealth"),
        ("// a thought", "# a thought"),
        ("requires AGI => 4", "requires AGI >= 4"),
        ("requires AGI 4+", "requires AGI >= 4"),
        ("requires AGI at least 4", "requires AGI >= 4"),
        ("requires: AGI >= 4", "requires AGI >= 4"),
        ("note Quiet, if careful.", 'note "Quiet, if careful."'),
        ('note: "Quiet, if careful"', 'note "Quiet, if careful"'),
        ("reroll 1s on melee damage", "reroll 1 on melee damage"),
        ("action shout 3 times a day:", "action shout 3 times per day:"),
        ("on damaged, gain 1 Luck", "on damaged: gain 1 Luck"),
        ("gain Luck", "gain 1 Luck"),
        ("Luck += 2", "gain 2 Luck"),
        ("Luck -= 2", "lose 2 Luck"),
        ("Luck = 3", "set Luck to 3"),
        ("set Luck = 3", "set Luck to 3"),
        ("apply Dazed on target", "apply Dazed to target"),
        ("deal 3 damage", "deal 3 damage to target"),
        ("if Luck > 2 then", "if Luck > 2:"),
        ("elif Luck > 2:", "else if Luck > 2:"),
        ("stop when targets HP > 2", "stop when target's HP > 2"),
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


def test_a_bonus_with_a_duration_is_sent_to_a_status():
    (error,) = errors("advantage on stealth for 2 rounds")
    assert "a status that has the line lasts 2 rounds" in error.hint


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
