"""Exact odds of formulas, against known values and against throwing the real dice in every way."""

import subprocess
import sys
from collections import Counter
from fractions import Fraction as F

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulebridge.bridge.table.scripts import SeededDice
from rulebridge.dsl import Formula, RuleError, load, odds, roll
from tests.dsl.odds.plain import assert_agrees, every_way

# fmt: off
KNOWN = [
    ("1d20+5", None, 6, 25, "31/2"), ("100d20", None, 100, 2000, "1050"), ("0d6", None, 0, 0, "0"),
    ("1d6-1d6", None, -5, 5, "0"), ("-3d6", None, -18, -3, "-21/2"), ("4d10*2d4", None, 8, 320, "110"),
    ("(4*6)d6", None, 24, 144, "84"), ("4dF", None, -4, 4, "0"), ("abs(1d6-1d6)", None, 0, 5, "35/18"),
    ("4d6k3", None, 3, 18, "15869/1296"), ("4d6kl3", None, 3, 18, "11347/1296"), ("2d20kl1+5", None, 6, 25, "487/40"),
    ("4d10dl1", None, 3, 30, "194667/10000"), ("4d10d2", "foundry", 2, 20, "74833/5000"), ("2d6kh5", None, 2, 12, "7"),
    ("4d8dl2*(5+2d10kh1)", None, 12, 240, "302535/2048"), ("{4d6,3d8}kh1", None, 4, 24, "584645/36864"),
    ("3d6>3", "roll20", 0, 3, "2"), ("10d6<4f>5", "roll20", -10, 10, "10/3"), ("3d6!", "roll20", 3, None, "63/5"),
    ("5d6!!", "roll20", 5, None, "21"), ("5d6!!5", "roll20", 5, None, "21"),
    ("{1d8!,1d6!}kh1", "roll20", 1, None, "21494566/3317755"), ("2d10ro<2", "roll20", 2, 20, "63/5"),
    ("{3d20+5}>21", "roll20", 0, 3, "3/4"), ("[[1d4]]d6", "roll20", 1, 24, "35/4"), ("2d10r<2", "roll20", 6, 20, "13"),
    ("2d10r<2", "foundry", 2, 20, "119/10"), ("10d20cs>10", "roll20", 10, 200, "105"),
    ("10d20cs>10", "foundry", 0, 10, "5"), ("1d20cf<3", "foundry", 0, 1, "1/10"),
    ("{4d6+3d8}k4", "roll20", 4, 30, "6930401/331776"), ("5d10x10", "foundry", 5, None, "275/9"),
    ("6d10xo10", "foundry", 6, 120, "363/10"), ("4d10min2", "foundry", 8, 40, "112/5"),
    ("5d10cs>=6df=1", "foundry", -5, 5, "2"), ("3d6even", "foundry", 0, 3, "3/2"), ("3d6ms10", "foundry", -7, 8, "1/2"),
    ("max(1d6,1d8)", "foundry", 1, 8, "251/48"), ("best(4, 2d10+7)", None, 9, 27, "1110561219/50000000"),
    # One exploding d6 averages 3.5 / (5/6) = 21/5.
    ("1d6! - 1d6!", None, None, None, "0"), ("10 - 1d6!", None, None, 9, "29/5"), ("100d6!", None, 100, None, "420"),
    ("(1d6!)d6", None, 1, None, "147/10"), ("1d6! * 1d6!", None, 1, None, "441/25"), ("1d6!p", None, 1, None, "4"),
    ("1d6!>=5", None, 1, None, "21/4"), ("10d10!cs>=7", None, 0, None, "40/9"), ("1d6! >= 8", None, 0, 1, "5/36"),
    # It is odd three times in five, so the halves that are lost average 3/10.
    ("floor(1d6! / 2)", None, 0, None, "9/5"), ("min(1d6!, 7)", None, 1, 7, "11/3"),
    ("1000d6", None, 1000, 6000, "3500"), ("1d20cs<=(3 + 2)", None, 0, 1, "1/4"), ("2d1dl5", None, 0, 0, "0"),
]
# fmt: on


@pytest.mark.parametrize(("text", "dialect", "lowest", "highest", "mean"), KNOWN)
def test_known_bounds_and_means(text, dialect, lowest, highest, mean):
    found = odds(text, dialect=dialect)
    assert (found.min, found.max, found.mean, found.mean_is_exact) == (lowest, highest, F(mean), True)
    assert sum(found.distribution.values()) + found.tail == 1
    assert found.tail == 0 if None not in (lowest, highest) else 0 < found.tail < 1e-9


def test_every_listed_chance_of_exploding_dice_is_exact():
    # A total of 6k + j takes k sixes and then a j.
    for total, chance in odds("1d6!").distribution.items():
        assert (total % 6, chance) == (total % 6 or None, F(1, 6 ** (total // 6 + 1)))
    deep = 3 @ icepool.d6.explode(depth=25)
    assert all(chance == deep.probability(total) for total, chance in odds("3d6!").distribution.items())


@pytest.mark.parametrize(
    ("text", "die"),
    [
        ("best(3, 2d6!+1)", lambda d: (2 @ d + 1).highest(3, 1)),
        ("worst(2, 2d6!)", lambda d: (2 @ d).lowest(2, 1)),
        ("5d6!!kh2", lambda d: d.highest(5, 2)),
        ("4d6!!dh1", lambda d: d.lowest(4, 3)),
        ("max(1d6! * 2, 1d20) + 1d4", lambda d: icepool.highest(d * 2, icepool.d20) + icepool.d4),
        ("ceil(max(1d6!, 1d6! - 3) / 4)", lambda d: (icepool.highest(d, d - 3) + 3) // 4),
    ],
)
def test_endless_means_agree_with_icepool_followed_very_deep(text, die):
    found = odds(text)
    assert found.mean_is_exact
    assert abs(found.mean - die(icepool.d6.explode(depth=32)).mean()) < F(1, 10**20)


def test_a_mean_that_is_not_exact_says_so():
    found = odds("abs(1d6! - 1d6!)")
    deep = icepool.d6.explode(depth=30)
    assert found.to_json()["mean_is_exact"] is False
    assert abs(found.mean - abs(deep - deep).mean()) < 1e-9


def test_large_pools_agree_with_icepool():
    for text, die in [("20d10kh5", icepool.d10.highest(20, 5)), ("30d6dl3", icepool.d6.highest(30, 27))]:
        assert odds(text).distribution == {total: die.probability(total) for total in die}


SHAPES = """
    3d4dl1kl1; 4d3dh1dl1; 3d4kh2min3; 3d4max2kh2; 4d4kh3cs>=3; 3d4cs>=3f1; 3d4sf1; 3d4odd; 3dFkh2; 2d4ms<5; 3d4ro1kh2
    3d4kh2ro1; 3d3kl2rr1; 2d4ro1ro2; 2d4min2ro2; 2d4cs>=3ro1; 2d3xo; 2d3xokh2; 2d3xo1ro1; 2d3kh1!; 2d3!kh2
    2d3!dl1
    2d3!kl1; 2d3!!kl1; 2d3!!cs>=5; 2d3!!kh1cs>=5; 2d3!!max7; 1d3!!even; 1d3!!ro4; 2d3!p; 2d3!pkh1; 2d3ro1!; 1d3!ro1
    2d3!1; 2d3!1cs>=2; 1d3!1cs>=2df=1; 1d4!>=3kh2; 1d3xo!1; 2dF!; 2d3ro1!kh1; 1d3!!sf3; 2d3!min2
    2d4min(5/2)
    (1d3)d(1d4); 3d4kh(1d3); 2d4cs>=(1d4); {1d4, 1d6, 2}kh2; {1d4, 1d6, 1d3}dl1dh1; {1d4/2, 1d3, 1d2}kl2
    {2d3, 1d6}cs>=4
    {1d3!, 1d4, 3}kl2; {1d3!, 1d4}cs>=3; {1d3, 1d4}kh(1d2); {-1d3!, 1d2-3}kh1; 1d6/1d3; 1d6 % 1d3; 1d3 ** 1d3
    1d3! % 2
    round(1d6/4) + 1d2/3; floor(sqrt(2d6)); if 1d4 > 2 then 1d6 else -1d3; 1d4 = 1d4
    1d4 > 1 and not 1d3 = 2 or 1d2 = 1
    if 1d3! > 4 then 1d2 else 0; min(1d3!, 1d4!); best(1d3, 1d4); sum([1d3, 1d4]); max([1d3, 1d4]); 1d3[fire] * -2
    count([1d3, 1d3] where it > 1); 12 / 1d3!; 2 ** 1d3; item(sorted([1d3, 1d4, 1d2]), 2); 1d12 * 1d3 + 1d20
"""


@pytest.mark.parametrize("text", [each.strip() for line in SHAPES.strip().split("\n") for each in line.split(";")])
def test_each_short_cut_agrees_with_throwing_in_every_way(text):
    assert_agrees(odds(text), every_way(text))


MODIFIERS = "kh1 kh2 kl1 dl1 dh1 ro1 ro<3 rr1 xo xo1 ! !! !p !1 min2 max2 cs>=2 df=1 sf1 even ms3"
DICE = st.builds(
    lambda count, sides, modifiers: f"{count}d{sides}{''.join(modifiers)}",
    st.integers(0, 3),
    st.sampled_from(["3", "4", "F"]),
    st.lists(st.sampled_from(MODIFIERS.split()), max_size=3),
)
FORMULAS = st.recursive(
    DICE | st.integers(-3, 5).map(str),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["({}) + ({})", "({}) - ({})", "({}) * ({})", "max({}, {})", "{{{}, {}}}kl1", "({}) >= ({})"]),
        inner,
        inner,
    ),
    max_leaves=2,
)


def weighed(text):
    """None if the text is no formula, or is too much to work out."""
    try:
        return odds(text)
    except RuleError as error:
        if error.code != "limit":
            with pytest.raises(RuleError) as rolled:
                roll(text)
            assert rolled.value.code == error.code
        return None


@settings(max_examples=120, deadline=None, derandomize=True)
@given(FORMULAS)
def test_any_modifiers_agree_with_throwing_in_every_way(text):
    if found := weighed(text):
        assert_agrees(found, every_way(text, most=1500), enough=0)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(FORMULAS | st.sampled_from([each[0] for each in KNOWN if each[1] is None and "100" not in each[0]]))
def test_sampled_rolls_agree_with_exact_odds(text):
    if (found := weighed(text)) is None:
        return
    formula, samples = Formula(text), 1500
    formula.roller = SeededDice(7)
    seen = Counter(formula.roll().total for _ in range(samples))
    assert seen.keys() <= found.distribution.keys()
    rolled = expected = 0
    for total, chance in found.distribution.items():
        rolled, expected = rolled + seen[total] / samples, expected + chance
        # A true distribution strays this far about once in a million (Dvoretzky, Kiefer and Wolfowitz).
        assert abs(rolled - expected) < 0.07


@pytest.mark.parametrize(
    "text",
    ["(1-3)d6", "3d0", "1d6 + 4/0", "1d1!", "1d3rr1rr2rr3", "1 2", "1d20 plus luck", "5000000d6", "1d6 + BONUS",
     "3d10cs&gt;=6", "2d6kh(1/2)", "if 1d6 then 1 else 2", "2 ** (100 + 1d1)", "best(99, 1d6)"],
)  # fmt: skip
def test_errors_are_those_of_a_roll(text):
    with pytest.raises(RuleError) as rolled:
        roll(text)
    with pytest.raises(RuleError) as weighing:
        odds(text)
    assert weighing.value.to_json() == rolled.value.to_json()


def test_a_fault_that_only_some_dice_meet_is_an_error():
    with pytest.raises(RuleError, match="divides by zero"):
        odds("6 / (1d6 - 1)")
    assert odds("if 1d6 > 6 then 1/0 else 1").mean == 1


def test_values_rounding_and_functions_of_a_game():
    rules = load("game tiny\nrounding half up\nfunction twice(x) = x + x\nfunction pick(c) = if c then 1 else 5\n")
    assert odds("1d2 / 2 + STR", {"str": -1}, rules=rules).distribution == {0: 1}
    assert odds("twice(1d2)", rules=rules).distribution == {2: F(1, 2), 4: F(1, 2)}
    assert odds("pick(1d4 > 1)", rules=rules).distribution == {1: F(3, 4), 5: F(1, 4)}
    assert odds("1d2 / 2").to_json() == {
        "min": "1/2",
        "max": 1,
        "mean": "3/4",
        "distribution": {"1/2": "1/2", "1": "1/2"},
    }


HUGE = [
    "1000d1000000", "1000d1000", "1d1000000 * 1d1000000", "1000d100kh500", "1000d6!", "1d1000!>=2", "(1d1000)d1000",
    "1d1000 * 1d1000 * 1d1000", "sum([20d6, 20d6])", "50d20kh25ro1", "100d10!kh50", "1d9999/1d9999 + 1d9999/1d9999",
    "best(20, best(20, best(20, best(20, 1d100))))", "{1d2, 1d3, 1d4 * 10 ** 15}kh2", "+".join(["999d99"] * 100),
    "1d1000000ro1", "1000d5000!pdh1", "1d5000kl1ro<3", "1d5000kh1!p", "1000d6max5dl1",
    "7 / 20d5000", "(1d100)d(1d100)kh(1d100)",
]  # fmt: skip


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")
def test_too_much_is_refused_under_a_memory_cap():
    program = f"""
import resource
resource.setrlimit(resource.RLIMIT_AS, (200 * 2**20,) * 2)
from rulebridge.dsl import odds, RuleError
for text in {HUGE!r}:
    try:
        odds(text)
    except RuleError as error:
        print(error.code, bool(error.span))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=300, check=True)
    assert done.stdout.split("\n")[:-1] == ["limit True"] * len(HUGE)


@pytest.mark.parametrize("first", ["", "import rulebridge.dsl.odds.spread", "from rulebridge.dsl.odds import Odds"])
def test_the_function_is_found_whatever_was_imported_first(first):
    program = f"{first}\nfrom rulebridge.dsl import load, roll, odds\nprint(odds('2d6').mean)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "7\n"
