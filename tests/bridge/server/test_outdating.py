"""An event names every answer that it has changed, few that it has not, and nothing that is hidden."""

import random
from contextlib import closing
from pathlib import Path

import pytest

from rulebridge.bridge import queries
from rulebridge.bridge.characters.macros import macros_of
from rulebridge.bridge.host import HostedTable, play_demo
from rulebridge.bridge.server.outdating import Outdating
from rulebridge.bridge.table.scripts import SeededDice
from rulebridge.dsl.errors import RuleError

DUEL = Path(__file__).parents[2] / "support" / "duel.rules"
QUICK = "knack Quick:\n    requires Speed >= 14\n"
# Each makes Birch's sheet and offers hang on Ash's Health, or on Ash being Dazed, in another way.
TIES = [
    "rule Banner:\n    for allies when Health > 3: +1 to Speed",
    "rule Banner:\n    for allies when has no Dazed: +1 to Speed",
    "rule Banner: +1 to Speed when exists(allies where it's Health > 3)",
    "rule Banner: +1 to Speed when exists(allies where it has Dazed)",
    "character:\n    value Hale = Health > 3\nrule Banner: +1 to Speed when exists(allies where it's Hale)",
    "knack Guardian:\n    requires sum(allies, it's Health) > 3",
    "knack Guardian:\n    choose ward from allies where it's Health > 3",
    "knack Guardian:\n    requires exists(allies where it's Wits > 0)\nrule Weak: -2 to Wits when Health < 3",
]


class Watched:
    """Checks each command against the answers before and after it."""

    def __init__(self, table, asking=("sheet", "build", "offers")):
        self.table, self.asking, self.told = table, asking, []
        outdating = Outdating(table)
        table.roller = SeededDice(1)
        table.on_commit = lambda entries: self.told.extend(map(outdating.of, entries))
        self.known = self._answers()

    def _answers(self):
        asked = [(name, None) for name in ("snapshot", "settings", "proposals", "rules_in_force")]
        asked += [(name, each.name) for each in self.table.world.everyone for name in self.asking]
        return {(player, *each): self._answer(player, *each) for player in (None, "Ann") for each in asked}

    def _answer(self, player, name, who):
        try:
            found = queries.answer(self.table, name, {"who": who} if who else {}, player)
            found = found() if callable(found) else found
        except RuleError as error:
            return error.code
        return found | {"seq": 0} if name == "snapshot" else found

    def play(self, text):
        """Gives the questions whose answers changed."""
        self.told.clear()
        self.result = self.table.play(text)
        if not self.told:
            return set()
        before, self.known = self.known, self._answers()
        changed = {key for key in self.known if before.get(key) != self.known[key]}
        for player, name, who in changed:
            topic = {"sheet": "sheets", "build": "sheets", "rules_in_force": "settings"}.get(name, name)
            said = [(each.for_players if player else each.for_gm).get(topic, []) for each in self.told]
            assert any(each is True or who in each for each in said), (text, player, name, who)
        return changed


@pytest.fixture
def duel(tmp_path):
    tables = []

    def make(homebrew="", health=7331):
        (tmp_path / "more.rules").write_text(f"{QUICK}{homebrew}\n")
        tables.append(HostedTable(tmp_path / str(len(tables)), extra=[DUEL, tmp_path / "more.rules"]))
        cast = ["new Birch Might=2 Wits=3", "new Ash Might=2 Wits=1", f"new npc Ogre Health={health} Guard=8 Speed=4"]
        assert all(tables[-1].play(each)["ok"] for each in [*cast, "assign Birch player=Ann"])
        return Watched(tables[-1])

    yield make
    for each in tables:
        each.close()


@pytest.mark.parametrize(
    ("text", "outdated"),
    [
        ("roll 1d6", {}),
        ("roll sneak as Birch", {}),
        ("request undo", {}),
        ("wound 2 at Ash", {"snapshot": True, "sheets": ["Ash"], "offers": ["Ash"]}),
        ("apply Dazed as Ash", {"snapshot": True, "sheets": ["Ash"], "offers": ["Ash"]}),
        ("attack as Birch at Ogre dice=9", {"snapshot": True}),
        ("set Sudden_Death=yes", {"snapshot": True, "sheets": True, "offers": True, "settings": True}),
        ('propose "knack Odd: +1 to strike"', {"proposals": True}),
    ],
)
def test_no_more_is_outdated_than_need_be(duel, text, outdated):
    watched = duel()
    watched.play(text)
    assert [(each.for_gm, each.for_players) for each in watched.told] == [(outdated, outdated)]


@pytest.mark.parametrize("homebrew", TIES)
def test_what_hangs_on_an_ally_is_outdated_with_them(duel, homebrew):
    watched = duel(homebrew)
    changed = [watched.play(each) for each in ("wound 4 at Ash", "apply Dazed as Ash", "undo", "undo", "dismiss Ash")]
    assert ("Ann", "offers", "Birch") in changed[0] | changed[1]


def test_turns_switches_and_secrets_leave_nothing_out_of_date(duel):
    watched = duel("rule Late: +1 to Speed when round > 1\nrule Dread:\n    for enemies when Health > 9: -1 to strike")
    for text in [
        *("study as Birch at Ogre", "set Guard=9 as Ogre", "study as Birch at Ogre", "wound 7330 at Ogre", "undo"),
        *("start fight", "next", "next", "next", "disable Late", "enable Late", "set open_npcs=yes", "undo"),
        *("copy Ogre", "apply Dazed as Ogre", "assign Ash player=Bo", "end fight", "dismiss Ogre", "undo"),
    ]:
        watched.play(text)
        assert watched.result["ok"], watched.result["text"]


@pytest.mark.parametrize("game", ["paradigm", "amahara", "shadows", "stathex"])
def test_a_fight_in_a_shipped_game_leaves_nothing_out_of_date(tmp_path, game):
    with closing(HostedTable(tmp_path / "table", game)) as table:
        play_demo(table)
        watched, chance, changes = Watched(table, ["sheet"]), random.Random(1), 0
        watched.play(f"start {watched.known[None, 'snapshot', None]['fight']} ask=no")
        for _ in range(200):
            me, other = chance.sample(table.world.everyone, 2)
            command = chance.choice([each.command for each in macros_of(table.frame(me), table.commands)])
            aimed = f'{command} at "{other.name}" distance=1 ask=no'
            changes += bool(watched.play(chance.choice([aimed, aimed, f"{command} ask=no", "next ask=no"])))
            if changes == 6:
                break
        assert changes == 6


@pytest.mark.parametrize("homebrew", ["", TIES[0]])
def test_players_are_told_the_same_whatever_the_hidden_numbers(duel, homebrew):
    """At Health 2, the second wound changes nothing. With Guard 8 again, nor does the second study."""

    def told(health, guard):
        watched, found = duel(homebrew, health), []
        for text in ("wound 2 at Ogre", "study as Birch at Ogre", f"set Guard={guard} as Ogre") * 2:
            watched.play(text)
            found += [(each.for_players, each.for_gm) for each in watched.told]
        return zip(*found, strict=True)

    (players, gm), (other_players, other_gm) = told(2, 8), told(50, 9)
    assert players == other_players
    assert gm != other_gm


def test_a_player_hears_what_a_private_command_has_outdated(bridge):
    with bridge.connect() as gm, bridge.connect(bridge.issue("Kim")) as kim:
        gm.command("roll 1d6", visibility="blind")
        seq = gm.command("set Luck=1 as Ann", visibility="gm")["seq"]
        unseen = kim.wait_for("unseen")
        assert (unseen["seq"], unseen["outdated"]["snapshot"], kim.events()) == (seq, True, [])
