import pytest

from rulebridge.bridge.packs import finding
from rulebridge.dsl.checker.warnings import diagnose, warnings
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.source import Source
from tests.support.skirmish import FILE, rules


def warned(*texts):
    return warnings(rules(*texts))


def codes(*texts):
    return [each.code for each in warned(*texts)]


@pytest.mark.parametrize(
    ("condition", "possible"),
    [
        ("AGI > 5 and AGI < 3", False),
        ("AGI >= 5 and 5 > AGI", False),
        ("AGI = 1 and AGI = 2", False),
        ("AGI > STR and STR > AGI", False),
        ("AGI > AGI", False),
        ("1 > 2", False),
        ("no", False),
        ("distance > Near and distance <= 10", False),
        ("Tough and not Tough", False),
        ("has Dazed and has no Dazed", False),
        ("target is npc and target is not npc", False),
        ("succeeded and failed", False),
        ("(AGI = 1 or AGI = 2) and AGI > 2", False),
        ("not (AGI > 1 or AGI <= 1)", False),
        ("AGI >= 5 and AGI <= 5", True),
        ("AGI > 1 and AGI < 2", True),
        ("AGI = 1 or AGI = 2", True),
        ("AGI > 5 and target's AGI < 3", True),
        ("AGI > 5 and STR < 3", True),
        ("has Dazed and target has no Dazed", True),
        ("not succeeded and not failed", True),
        ("(AGI = 1 or AGI = 3) and AGI > 2", True),
        ("2 > 1", True),
    ],
)
def test_conditions(condition, possible):
    assert codes(f"feat A: on lore when {condition}: gain 1 Luck") == ([] if possible else ["never_applies"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "feat A:\n when AGI > 3:\n  +1 to lore when AGI < 2",
            "This line's condition and those above it can never be true together.",
        ),
        ("feat A: +1 to lore 0 times per day", "This limit allows no use at all."),
        ("feat A: use STR instead of AGI on lore", "There is no AGI in lore skill to swap out."),
        ("feat A: use 1d8 instead of 1d4 on melee damage", "There is no 1d4 in melee damage to swap out."),
        ("feat A: +1 to lore using STR", "STR is not used by lore skill."),
        ("event howl\nfeat A: on howl: gain 1 Luck", "No rule sets off howl."),
        ("action nap:\n stop\n gain 1 Luck", "This line is never reached."),
        ("feat A:\n requires AGI > 3\n requires AGI < 2", "Nobody can meet all that A requires."),
        ("feat A\nfeat B:\n requires has A\n excludes A", "B both requires and excludes A."),
        ("setting Tuogh = yes", "Tuogh: did you mean Tough?"),
        ("character: value Sped = 3", "Sped: did you mean Speed?"),
        ("setting Gritty = yes", "No rule uses the setting Gritty."),
        ("feat A: toggle dark", "No rule uses the toggle dark."),
        ("function twice(n) = 2 * n", "No rule uses the function twice."),
        ("procedure tidy: gain 1 Luck", "No rule uses the procedure tidy."),
        ("action nap: for friend in allies: gain 1 Luck", "Nothing here uses friend."),
        ("action nap:\n let n = 1d6\n gain 1 Luck", "Nothing here uses n."),
        ("action shout once a round: stop", "once a round is read as part of the name."),
        ("feat A:\n - +2 to lore", "This starts with a minus and then another sign."),
    ],
)
def test_one_warning(text, message):
    assert [(each.message, each.warning) for each in warned(text)] == [(message, True)]


@pytest.mark.parametrize(
    "text",
    [
        "setting Tough = yes",
        "character: stat Height",
        "feat A: resource Charge max 3",
        "feat A: use STR instead of AGI on lore, stealth",
        "feat A: use STR instead of AGI on lore\nfeat B: replace lore with 2d10 + AGI",
        "function knack() = AGI\nroll climb skill = 2d10 + knack()\nfeat A: use STR instead of AGI on climb",
        "event howl\nfeat A: on howl: gain 1 Luck\naction yell: emit howl",
        "action nap:\n stop when Luck > 1\n if 1d6 > 3 and 1d6 < 3: gain 1 Luck",
        "action nap:\n let r = roll lore left open\n +1 to r",
        'action nap:\n ask n from 1 to 2\n say "{n}"',
        'feat "Once a Thief"',
        "feat A: - 2 to lore",
    ],
)
def test_no_warning(text):
    assert warned(text) == []


def test_a_name_in_two_packs_names_both_files_and_the_way_out():
    (warning,) = warned("pack One\nfeat Riposte", 'pack "Two More"\n\nfeat Riposte')
    assert warning.code == "clash"
    assert warning.message == "Riposte is in both Two More (own1.rules:3) and One (own.rules:2)."
    assert '"Two More".Riposte or "One".Riposte' in warning.hint


def test_a_clash_is_told_in_the_file_that_is_asked_about():
    loaded = rules("pack One\nfeat Riposte", "pack Two\nfeat Riposte")
    for name in ("own.rules", "own1.rules"):
        found = warnings(loaded, lambda source, name=name: source.name == name)
        assert [each.span.source.name for each in found] == [name]


@pytest.mark.parametrize(
    ("first", "second", "clashes"),
    [
        ("feat A: replace lore with 1", "feat B: replace lore with 2", True),
        ("feat A: use STR instead of AGI on dodge", "feat B: use 3 instead of AGI on dodge", True),
        ("action shout: stop", "action shout: stop", True),
        ("feat A: replace lore with 1", "needs One\nfeat B: replace lore with 2", False),
        ("feat A: replace lore with 1 when AGI > 3", "feat B: replace lore with 2 when AGI <= 3", False),
        ("stance A: replace lore with 1", "stance B: replace lore with 2", False),
        ("feat Pinned", "status Pinned", False),
    ],
)
def test_two_packs(first, second, clashes):
    assert codes(f"pack One\n{first}", f"pack Two\n{second}") == ["clash"] * clashes


def test_a_mistake_holds_back_warnings_that_it_could_cause():
    files = [finding.read_source(FILE), Source("own.rules", "feat A:\n toggle dark\n +1 lore when dark")]
    assert [each.code for each in diagnose(list(map(parse_file, files)))[1]] == ["missing_to"]


def test_the_shipped_packs_have_none():
    own = [
        each for pack in ("cookbook", "stand-ins") for each in finding.read_folder(finding.SHIPPED / "homebrew" / pack)
    ]
    assert [each.render() for each in warnings(load(*finding.complete(own)))] == []


@pytest.mark.parametrize("game", finding.games())
def test_the_shipped_games_have_none(game):
    assert [each.render() for each in warnings(load(*finding.complete([], game, tests=True)))] == []
