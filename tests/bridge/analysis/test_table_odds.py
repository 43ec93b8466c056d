"""Odds of rolls and actions at a table, against playing them with every list of faces."""

from collections import Counter
from fractions import Fraction as F
from pathlib import Path

import pytest

from rulebridge.bridge import queries
from rulebridge.bridge.analysis import answers
from rulebridge.bridge.analysis.exploring import Effort
from rulebridge.bridge.analysis.replays import Replays
from rulebridge.bridge.analysis.wording import odds_text
from rulebridge.bridge.host import scratch_table
from rulebridge.dsl import RuleError, Source, load
from rulebridge.dsl.runtime.world import World
from tests.dsl.odds.plain import every_result

DUEL = Path(__file__).with_name("duel.rules")
RULES = load(Source("duel.rules", DUEL.read_text()))


@pytest.fixture
def table():
    table = scratch_table(RULES)
    play(table, "new Ann", "new Bob", "new npc Rat HP=20 Guard=5")
    yield table
    table.journal.close()


def play(table, *commands):
    for each in commands:
        result = table.play(each)
        assert result["ok"], result["text"]
    return result


def weigh(table, text, player=None, **effort):
    return answers.weigh(Replays(table, player), f"odds {text}", Effort(**effort))


def ask(table, name, player=None, **args):
    return queries.answer(table, name, args, player)()


def played_in_every_way(table, text, read, most=20_000):
    state = table.state()

    def once(roller):
        table.world, table.roller = World(RULES, state), roller
        return read(play(table, f"{text} ask=no"))

    return every_result(once, most)


def share(results, part):
    found = Counter()
    for result, chance in results.items():
        found[result[part]] += chance
    return found


def fractions(texts):
    return {key: F(chance) for key, chance in texts.items()}


def first_roll(result):
    roll = result["rolls"][0]
    return str(roll["total"]), roll.get("succeeded"), roll.get("outcome")


@pytest.mark.parametrize(
    ("knacks", "text"),
    [
        ("", "sneak"), ("Quiet", "sneak adv=1"), ("", "sneak adv=-2 bonus=1"),
        ("Keen", "sneak adv=1"),
        ("Once", "sneak"), ("Once Primed", "sneak"), ("Steady Keen", "sneak"), ("Big", "sneak"),
        ("Capped", "sneak adv=1"),
        ("Push", "sneak Push=yes"), ("Charm", "sneak adv=1 Charm=yes"), ("Stubborn", "sneak"), ("Primed", "sneak"),
        ("Owl", "climb dark=on"), ("Once", "climb adv=1"), ("Capped Push", "sneak Push=yes"), ("", "mixed"),
        ("Keen", "tool tool=2d3"), ("", "2d3kh1 + Might adv=1"),
    ],
)  # fmt: skip
def test_a_roll_with_its_effects(table, knacks, text):
    play(table, "show", *(f"take {each} as Ann" for each in knacks.split()))
    found = weigh(table, f"{text} as Ann dc=5")
    plain = played_in_every_way(table, f"roll {text} as Ann dc=5", first_roll)
    assert sum(plain.values()) == 1
    assert found["method"] == "exact"
    assert fractions(found["distribution"]) == share(plain, 0)
    assert F(found["chance"]) == share(plain, 1)[True]
    assert fractions(found["outcomes"]) == {name: chance for name, chance in share(plain, 2).items() if name}


def test_an_exploding_roll_keeps_its_exact_mean_beside_its_outcomes(table):
    found = weigh(play(table, "take Wild as Ann") and table, "sneak as Ann dc=4")
    # An exploding d3 averages 2 / (2/3). Two threes always add more dice, and only two ones miss a 4.
    assert (found["mean"], found["min"], found["max"], found["outcomes"]) == ("7", 3, None, {"fumble": "1/9"})
    assert 0 <= F(8, 9) - F(found["chance"]) < 1e-9


def test_a_large_pool_is_exact_because_rules_only_count_its_ones(table):
    play(table, "set Might=20 as Ann")
    found = weigh(table, "crowd as Ann")
    # Each die moves ones less successes by +1, 0, -1 or -1.
    lead = {0: F(1)}
    for _ in range(20):
        lead = {at: sum(lead.get(at - by, 0) for by in (1, 0, -1, -1)) / F(4) for at in range(-20, 21)}
    assert (found["method"], found["mean"], found["chance"]) == ("exact", "10", None)
    assert F(found["outcomes"]["botch"]) == sum(chance for at, chance in lead.items() if at > 0)


def hit_and_harm(result):
    harm = sum(each["before"] - each["after"] for each in result["changes"] if each["what"] == "HP")
    return str(harm), result["rolls"][0]["succeeded"]


@pytest.mark.parametrize(
    ("knacks", "rest"),
    [
        ("", "at Rat"), ("Edge", "at Rat adv=1"), ("Lefty", "at Rat"), ("Twice", "at Rat adv=1"),
        ("Keen Edge", "at Rat"),
        ("Charm Edge", "at Rat Charm=yes"), ("Push", "at Bob Push=yes"), ("Heavy", "at Bob adv=-1"),
    ],
)  # fmt: skip
def test_a_whole_action(table, knacks, rest):
    play(table, "show", *(f"take {each} as Ann" for each in knacks.split()))
    found = weigh(table, f"strike as Ann {rest}")
    plain = played_in_every_way(table, f"strike as Ann {rest}", hit_and_harm)
    assert sum(plain.values()) == 1
    assert (found["method"], found["damage_to"]) == ("exact", ["HP"])
    assert fractions(found["distribution"]) == share(plain, 0)
    assert F(found["chance"]) == share(plain, 1)[True]


def test_an_action_that_deals_no_damage_lists_its_changes(table):
    found = weigh(play(table, "set Luck=0 as Ann") and table, "rest as Ann")
    change = {"who": "Ann", "what": "Luck", "chance": "1", "mean": "3/2", "distribution": {"1": "1/2", "2": "1/2"}}
    assert (found["chance"], found["changes"]) == (None, [change])


def test_what_does_not_fit_the_budget_is_simulated_and_says_so(table):
    heard = []
    found = weigh(table, "strike as Ann at Rat", runs=3, samples=1500, progress=lambda *said: heard.append(said))
    # 2d3 + 1 meets 5 six times in nine, and then 1d3 + 1 averages 3.
    (low, high), (least, most) = found["intervals"]["chance"], found["intervals"]["mean"]
    assert (found["method"], found["samples"]) == ("simulated", 1500)
    assert low < 2 / 3 < high < low + 0.05
    assert least < 2 < most < least + 0.2
    assert "Simulated: 1,500 samples" in odds_text(found)
    assert heard[-1] == ("Simulating", 1499 / 1500)


def test_the_command_changes_nothing_and_is_private(table):
    before = table.journal.seq, table.state()
    result = play(table, "odds strike as Ann at Rat")
    assert (result["odds"]["chance"], result["odds"]["mean"], result["public"]) == ("2/3", "2", None)
    assert "Chance to hit: 66.67% (2/3)" in result["text"]
    assert (table.journal.seq, table.state()) == before


@pytest.mark.parametrize(
    "text", ["1d6 + 4/0", "(1-3)d6", "5000000d6", "snek as Ann", "sneak as Anne", "sneak as Ann x=1"]
)
def test_errors_are_those_of_a_roll(table, text):
    rolled, weighed = (table.play(f"{verb} {text}")["error"] for verb in ("roll", "odds"))
    assert [weighed[key] for key in ("code", "message", "column")] == [
        rolled[key] for key in ("code", "message", "column")
    ]


@pytest.mark.parametrize("text", ["odds", "odds sneak as Ann dice=1,1", "odds strike as Ann at Rat dice=1,1"])
def test_bad_usage(table, text):
    assert table.play(text)["error"]["code"] == "usage"


PRYING = [
    "strike as Ann at Rat", "melee attack as Ann at Rat", "melee attack as Rat", "Guard as Rat",
    "1d6 + target's Guard at Rat",
    "damage 3 at Rat", "do strike as Rat at Ann", "sneak as Ann dc=4", "strike as Ann at Bob",
]  # fmt: skip


def test_nothing_that_a_player_is_told_depends_on_an_npc_number(table):
    play(table, "take Finisher as Ann")
    told = []
    for numbers in ("HP=20 Guard=5", "HP=2 Guard=9 Might=4"):
        play(table, f"set {numbers} as Rat")
        told.append([table.play(f"odds {each}", "Pat") for each in PRYING])
    assert told[0] == told[1]
    assert [each["ok"] for each in told[0]] == [False] * 7 + [True] * 2
    play(table, "set open_npcs=on")
    # 2d3 + 1 + 2 meets 9 only on two threes.
    assert table.play("odds strike as Ann at Rat", "Pat")["odds"]["chance"] == "1/9"


def test_the_chance_of_each_answer(table):
    question = play(table, "take Push as Ann", "take Charm as Ann", "roll sneak as Ann dc=6 dice=1,2")["question"]
    found = ask(table, "chances", "Pat", q=question["id"])["chances"]
    # The total is 4. Push needs a 2, and Charm, which takes the lowest die, a 3.
    assert {option: each["chance"] for option, each in found.items()} == {"Push": "1/2", "Charm": "1/3", "pass": "0"}
    with pytest.raises(RuleError, match="not open"):
        ask(table, "chances", q=question["id"] + 1)


def test_chances_against_an_npc_are_for_the_gm(table):
    question = play(table, "take Push as Ann", "strike as Ann at Rat dice=1,2")["question"]["id"]
    assert ask(table, "chances", q=question)["chances"]["Push"]["chance"] == "1"
    assert ask(table, "chances", "Pat", q=question)["chances"] == {}


def test_before_and_after_a_draft(table):
    draft = {"draft": "knack Soft: +2 to sneak", "setup": ["take Soft as Ann"]}
    assert [ask(table, "odds", "Pat", text="sneak as Ann", **each)["mean"] for each in ({}, draft)] == ["5", "7"]
    with pytest.raises(RuleError, match="did you mean sneak"):
        ask(table, "odds", text="sneak as Ann", draft="knack Soft: +2 to snek")
    with pytest.raises(RuleError, match="takes text"):
        ask(table, "odds", text=3)


@pytest.mark.parametrize("reading", ["it's Guard", "it's Might", "it's max HP", "it's stacks(Trained)"])
def test_a_players_draft_cannot_read_an_npc(table, reading):
    play(table, "take Trained ranks=3 as Rat")
    spying = {"draft": f"knack Spy: +1 to sneak when sum(enemies, {reading}) > 2", "setup": ["take Spy as Ann"]}
    assert ask(table, "odds", text="sneak as Ann", **spying)["mean"] == ("5" if "Might" in reading else "6")
    with pytest.raises(RuleError, match="give away"):
        ask(table, "odds", "Pat", text="sneak as Ann", **spying)


def test_setting_up_has_the_senders_rights(table):
    with pytest.raises(RuleError, match="Only the GM"):
        ask(table, "odds", "Pat", text="strike as Ann at Rat", setup=["set open_npcs=on as Ann"])


def test_over_the_socket(serve):
    with serve("--rules", str(DUEL), "--demo").connect() as gm:
        assert gm.command("odds sneak as Ann")["odds"]["mean"] == "5"
        assert gm.query("odds", text="2d6")["data"]["mean"] == "7"
        assert gm.query("odds", "Pat", text='strike at "Big Rat"')["error"]["code"] == "not_allowed"
