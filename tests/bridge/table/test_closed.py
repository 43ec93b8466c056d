"""What players are told, and not told, at the demo table. test_secrets.py holds the whole to one property."""

import pytest

from rulebridge.bridge import queries
from rulebridge.bridge.host import play_demo, scratch_table
from rulebridge.bridge.packs import finding
from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.scripts import SeededDice
from rulebridge.bridge.table.views import player_view, view
from rulebridge.dsl import RuleError, Source, load

HOUSE = """
kind trait
trait Venom:
    gm only
    on damaged: lose 4171 / (HP - HP) HP
trait Shell:
    for enemies: before attack action when target is me: require HP > 4171
character:
    resource Charge max 3
    action siphon: spend target's Defense Charge
    action overspend: spend 9 Charge
    action slip:
        let guard = target's Defense
        say "{guard / 0}"
"""
RULES = load(*finding.complete([Source("house.rules", HOUSE)], None, finding.suggested(None)))


@pytest.fixture
def table():
    made = scratch_table(RULES, roller=SeededDice())
    play_demo(made)
    for text in ("new npc Wolf HP=30 Defense=15 Special_Defense=9 Speed=1 Attack=1", "assign Birch player=Kim"):
        assert made.play(text)["ok"]
    return made


def send(table, text, player=None, visibility="public"):
    return table.submit(Request(text, player, visibility=visibility)).record


@pytest.mark.parametrize("formula", ["if last(enemies) is Venom then 1 else 0", "count(enemies where it has Venom)"])
def test_a_players_formula_cannot_ask_what_an_npc_has(table, formula):
    table.play("take Venom as Wolf")
    assert table.play(f"roll {formula} as Birch")["rolls"][0]["total"] == 1
    assert table.play(f"roll {formula}", "Kim")["error"]["code"] == "not_allowed"


def test_a_players_formula_reads_what_is_open(table):
    assert table.play("roll AGI + first(allies)'s STR + count(enemies where it has Burning)", "Kim")["ok"]


def test_a_price_from_an_npcs_number_is_not_named(table):
    assert table.play("siphon as Birch at Wolf")["error"]["message"] == "Birch needs 15 Charge and has 3."
    assert table.play("siphon at Wolf", "Kim")["error"]["message"] == "Birch has too little Charge."
    assert table.play("overspend", "Kim")["error"]["message"] == "Birch needs 9 Charge and has 3."


def test_a_characters_own_broken_rule_is_still_shown(table):
    assert "{guard / 0}" in table.play("slip at Wolf", "Kim")["text"]


@pytest.mark.parametrize("trait", ["Venom", "Shell"])
def test_an_npcs_rule_is_never_quoted(table, trait):
    table.play(f"take {trait} as Wolf")
    text = "attack melee as Birch at Wolf ask=no dice=9,8,3"
    assert "4171" in table.play(text)["text"]
    refused = table.play(text, "Kim")
    assert not refused["ok"] and "4171" not in str(refused) and trait not in str(refused)


def test_a_blind_roll_shows_in_no_prompt(table):
    table.play("set Destiny=1 as Birch")
    total = send(table, "roll stealth dice=9,8", "Kim", "blind")["rolls"][0]["total"]
    assert str(total) in table.play("show")["text"]
    assert f"is {total}" not in table.play("show", "Kim")["text"]
    after = table.play("answer Destiny", "Kim")
    assert (after["rolls"], (after["question"] or {}).get("options", [])) == ([], [])


@pytest.mark.parametrize(("sender", "visibility", "readers"), [(None, "gm", []), ("Kim", "self", ["Kim"])])
def test_an_undo_is_as_private_as_its_entry(table, sender, visibility, readers):
    assert send(table, "apply Poisoned as Birch", sender, visibility)["ok"]
    undo = send(table, "undo")
    assert [each for each in ("Kim", "Lee") if player_view(undo, each)] == readers
    assert view(undo, None)["public"] is None


def test_a_new_query_is_the_gms_and_one_that_reads_a_secret_is_refused(table, monkeypatch):
    def careless(table, args, player):
        from rulebridge.dsl.runtime import values

        (defense,) = table.rules.values["defense"]
        return values.read(table.frame(table.someone("Wolf")), defense, defense.span)

    monkeypatch.setitem(queries.QUERIES, "careless", careless)
    assert queries.answer(table, "careless", {}, None) == 15
    with pytest.raises(RuleError, match="Only the GM can"):
        queries.answer(table, "careless", {}, "Kim")
    monkeypatch.setattr(queries, "OPEN_TO_PLAYERS", {"careless"})
    with pytest.raises(RuleError, match="would give away"):
        queries.answer(table, "careless", {}, "Kim")


@pytest.mark.parametrize(
    ("draft", "code"),
    [("trait Mine: grants Venom", "not_allowed"), ("# long\n" * 4000, "limit")],
    ids=["grant", "long"],
)
def test_a_players_draft_has_its_limits_in_odds_too(table, draft, code):
    with pytest.raises(RuleError) as caught:
        queries.answer(table, "odds", {"text": "stealth as Birch", "draft": draft}, "Kim")()
    assert caught.value.code == code
