"""The query that fits selected and targeted tokens into a command."""

from pathlib import Path

KIT, WOLF = ["Kit"], ["Big Wolf"]
CASES = [
    ("hit", KIT, WOLF, 'hit as Kit at "Big Wolf"'),
    ("hit adv=1 # at dawn", KIT, WOLF, 'hit as Kit at "Big Wolf" adv=1 # at dawn'),
    ("hit as Lux", KIT, WOLF, 'hit at "Big Wolf" as Lux'),
    ("hit at Lux", KIT, WOLF, "hit as Kit at Lux"),
    ("hit", ['at "x"'], ["a", "b", "a"], 'hit as "at ""x""" at a, b'),
    ("roll strike", KIT, WOLF, 'roll strike as Kit at "Big Wolf"'),
    ("roll 1d6 + Might", KIT, WOLF, "roll 1d6 + Might as Kit"),
    ("roll 2d6", ["Barrel"], WOLF, "roll 2d6"),
    ("roll 2d6", ["Kit", "Lux"], [], "roll 2d6"),
    ("roll strike", ["Barrel"], [], "roll strike as Barrel"),
    ("odds hit", KIT, WOLF, 'odds hit as Kit at "Big Wolf"'),
    ("odds 1d6 + Might", KIT, WOLF, "odds 1d6 + Might as Kit"),
    ("roll", KIT, WOLF, "roll as Kit"),
    ("set Life=3", KIT, WOLF, "set as Kit Life=3"),
    ("apply Burning at Lux", KIT, WOLF, "apply Burning at Lux"),
    ("retarget 4", KIT, WOLF, 'retarget 4 at "Big Wolf"'),
    *((text, KIT, WOLF, text) for text in ("undo", "next", "answer pass", "show", "start battle", "hti", 'hit "')),
]


def test_tokens_go_only_where_a_command_has_a_use_for_them(serve):
    bridge = serve("--rules", Path(__file__).with_name("skirmish.rules"))
    bridge.play("new Kit", "new Lux")
    with bridge.connect() as gm:
        for text, selected, targeted, expected in CASES:
            assert gm.query("aim", text=text, selected=selected, targeted=targeted)["data"]["text"] == expected
        aimed = gm.query("aim", text="hit at Lux", selected=KIT, targeted=WOLF)["data"]
        assert (aimed["actor"], aimed["targets"]) == ("Kit", ["Lux"])
        assert gm.query("aim", text="hit", selected=["Kit", "Lux"])["error"]["message"] == "2 tokens are selected."
        assert gm.query("aim", text="hit", selected="Kit")["error"]["code"] == "bad_value"
        assert gm.query("aim")["error"]["code"] == "bad_value"
