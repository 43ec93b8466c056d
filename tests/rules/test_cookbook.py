from pathlib import Path

import pytest

from rulebridge.bridge.host import COMMANDS, scratch_table
from rulebridge.bridge.packs import finding
from rulebridge.bridge.table.scripts import run_test
from rulebridge.dsl.loading import load

COOKBOOK = finding.read_folder(finding.SHIPPED / "homebrew" / "cookbook", tests=True)
ALONE = load(*finding.complete(COOKBOOK))
WITH_STAND_INS = load(*finding.complete(COOKBOOK, packs=["Stand-ins"]))
TOUR = load(*finding.complete([finding.read_source(Path(__file__).with_name("tour.rules"))]))


@pytest.mark.parametrize(
    ("rules", "test"),
    [pytest.param(rules, test, id=test.name) for rules in (ALONE, WITH_STAND_INS, TOUR) for test in rules.tests],
)
def test_a_rule_files_own_test(rules, test):
    failure = run_test(rules, test, COMMANDS)
    assert failure is None, f"{failure.render()}\n{failure.trace}"


def test_thirty_rules_each_have_a_test():
    features = [each for each in ALONE.features.all() if each.pack.name == "Cookbook" and not each.is_status]
    assert len(features) == 30
    assert [each.name for each in features if not any(test.name.startswith(each.name) for test in ALONE.tests)] == []


def test_a_rerolled_die_can_explode_but_is_not_rerolled_again():
    table = scratch_table(load(*finding.complete(COOKBOOK), "specialization Wild: explode on melee damage"))
    for text in ("new Ash STR=5", "take Honed Edge", "take Wild"):
        assert table.play(text)["ok"]
    assert table.play("roll melee damage dice=1,6,1,1")["rolls"][0]["total"] == 6 + 1 + 5


def test_the_tours_rules_work_in_play():
    table = scratch_table(TOUR)
    setup = ["new Birch STR=2 END=3 AGI=6 PER=4 WIL=1 DIS=5", "new npc Wolf HP=30 Defense=12 Speed=1 Attack=15"]
    setup += [f"take {name}" for name in ("Deadeye", "Covering Fire", "Second Breath", "Deep Reserves")]
    for text in (*setup, "apply Exposed as Wolf", "set Aura=1"):
        assert table.play(text)["ok"], text
    attack, damage = table.play("attack ranged at Wolf distance=30 dice=2,3,6,6,1")["rolls"]
    assert (attack["total"], damage["total"]) == (12 + 6, 1 + 3)
    assert table.play("roll melee attack as Wolf")["rolls"][0]["total"] == 15 - 2
    assert table.play("breathe dice=2")["changes"] == [
        {"who": "Birch", "what": "Aura", "before": 1, "after": 1 + 2 + 5}
    ]
