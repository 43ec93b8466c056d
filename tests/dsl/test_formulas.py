"""Formulas with no table. Each expected value is worked by hand."""

from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulebridge.dsl import Formula, RuleError, load, roll
from rulebridge.dsl.runtime.rollers import SystemDice
from rulebridge.dsl.syntax.formula_parser import parse_formula
from rulebridge.dsl.syntax.printer import show

HALF_UP = load("game plain\nrounding half up")


def refusal(text, **options):
    with pytest.raises(RuleError) as caught:
        roll(text, rules=HALF_UP, **options)
    return caught.value


@pytest.mark.parametrize(
    ("text", "total"),
    [
        *[("1d1 + 2 * 5", 11), ("5 - 2 + 1", 4), ("3d1 * 2", 6), ("-2d1", -2), ("9 - (1d1 + 2)", 6), ("1d1 − 3", -2)],
        *[("2d1kh5", 2), ("2d1dl5", 0), ("0d6", 0), ("2 × 3 ÷ 2", 3), ("2 ** 3 ** 2", 512), ("-7 % 3", -1)],
        *[("5/2", 3), ("-5/2", -3), ("(-5)/2", -2), ("24/10", 2), ("3/2 + 3/2", 4), ("0.5 + 0.25", Fraction(3, 4))],
        *[("floor(7/2)", 3), ("ceil(7/3)", 3), ("round(-5/2)", -2), ("abs(2 - 5)", 3), ("max(1, 5/2)", 3)],
        *[("ceil(sqrt(25))", 5), ("ceil(sqrt(26))", 6), ("floor(sqrt(35))", 5), ("round(sqrt(6))", 2)],
        *[("round(sqrt(7))", 3), ("if 2 > 1 and not 1 = 2 then 4 else 5", 4), ("sum([1, 2, 3] where it > 1)", 5)],
    ],
)
def test_arithmetic(text, total):
    assert roll(text, rules=HALF_UP).total == total


@pytest.mark.parametrize(("rounding", "total"), [("half up", 2), ("down", 1), ("up", 2), ("exact", Fraction(7, 4))])
def test_a_game_declares_its_rounding(rounding, total):
    assert roll("7/4", rules=load(f"game plain\nrounding {rounding}")).total == total


@pytest.mark.parametrize(
    ("text", "dialect", "dice", "total"),
    [
        ("3d6dl1kl1", None, [1, 4, 6], 4),
        ("4d6kh3", None, [1, 5, 2, 6], 13),
        ("4d6dh1", None, [1, 5, 2, 6], 8),
        ("(1d4)d6", None, [2, 6, 5], 11),
        ("4dF", None, [-1, 0, 1, 1], 1),
        ("d%", None, [100], 100),
        ("2d6!", None, [6, 2, 6, 1], 15),
        ("2d6!!kh1", None, [6, 5, 3], 9),
        ("1d6!p", None, [6, 6, 2], 12),
        ("1d6xo", None, [6, 6], 12),
        ("2d6ro1", None, [1, 4, 1], 5),
        ("1d6rr<3", None, [1, 2, 3], 3),
        ("3d10min3max8", None, [1, 5, 10], 16),
        ("4d10cs>=7", None, [7, 6, 10, 1], 2),
        ("4d10cs>7", None, [7, 6, 10, 1], 1),
        ("1d20cs<=(3 + 2)", None, [5], 1),
        ("{2d6, 1d8 + 2}kh1", None, [3, 3, 5], 7),
        ("best(2, 2d6)", None, [1, 2, 4, 4], 8),
        ("2d10r<2", "roll20", [2, 5, 1, 3], 8),
        ("2d10r<2", "foundry", [1, 2, 1], 3),
        ("3d6>3", "roll20", [3, 2, 6], 2),
        ("3d6<4f>5", "roll20", [4, 5, 6], -1),
        ("2d20cs>10", "roll20", [11, 3], 14),
        ("2d20cs>10", "foundry", [11, 10], 1),
        ("{3d20+5}>21", "roll20", [16, 15, 20], 2),
        ("{2d6+1d8}k2", "roll20", [1, 4, 8], 12),
        ("[[1d4]]d6", "roll20", [1, 5], 5),
        ("3d10cs>=6df=1", "foundry", [6, 1, 9], 1),
        ("3d6even", "foundry", [2, 3, 6], 2),
        ("3d6ms10", "foundry", [1, 2, 3], -4),
        ("1d6/2", "foundry", [3], Fraction(3, 2)),
    ],
)
def test_dice(text, dialect, dice, total):
    assert roll(text, dice=dice, rules=HALF_UP, dialect=dialect).total == total


def test_values_are_bound_and_never_spliced_as_text():
    assert roll("1[blunt] + STR", {"STR": -1}).total == 0
    assert roll("1D8 + DIS + DEX + d6_bonus", {"dis": 1, "Dex": 10, "d6 bonus": 100}, dice=[8]).total == 119
    assert roll("शक्ति + แรง", {"शक्ति": 1, "แรง": 2}).total == 3


@pytest.mark.parametrize(
    ("text", "code", "marked"),
    [
        ("(1-3)d6", "bad_value", "(1-3)"),
        ("3d0", "bad_value", "0"),
        ("1d6 + 4/0", "division_by_zero", "0"),
        ("1d6 − 4 ÷ (1−1)", "division_by_zero", "(1−1)"),
        ("1d1!", "endless", "1d1!"),
        ("1d3rr1rr2rr3", "endless", "1d3rr1rr2rr3"),
        ("1 2", "syntax", "2"),
        ("1d20 plus luck", "syntax", "plus"),
        ("5000000d6", "limit", "5000000"),
        ("1d6 + BONUS", "unknown_name", "BONUS"),
        ("3d10cs&gt;=6", "escaped", "&gt;"),
        ("2d10r<2", "ambiguous_dice", "r<2"),
        ("3d6>3", "ambiguous_dice", ">3"),
        ("9 ** 9 ** 9", "limit", "9 ** 9 ** 9"),
        ("sqrt(2)", "bad_call", "sqrt(2)"),
    ],
)
def test_an_error_points_at_its_cause(text, code, marked):
    error = refusal(text)
    assert (error.code, error.span.text) == (code, marked)


@pytest.mark.parametrize("dice", [[3], [3, 4, 5], [3, 7], [0, 1]])
def test_faces_must_fit_the_dice(dice):
    assert refusal("2d6", dice=dice).code == "bad_dice"


@pytest.mark.parametrize(
    "text", ["(" * 500 + "1" + ")" * 499, "-" * 500 + "1", " + ".join(["1000d6"] * 11), "1+" * 5000 + "1"]
)
def test_limits_end_every_formula(text):
    assert refusal(text).code in ("limit", "syntax")


class EveryByte(SystemDice):
    def random_bytes(self, count):
        return bytes(range(256))


@pytest.mark.parametrize("sides", [1, 2, 3, 6, 10, 20, 100, 255])
def test_even_bytes_give_even_faces(sides):
    each = 256 // sides
    dice = EveryByte()
    faces = [face for _ in range(each * sides) for face in dice.roll(sides, 1)]
    assert Counter(faces) == dict.fromkeys(range(1, sides + 1), each)


def test_a_large_die_throws_away_the_bytes_that_would_bias_it():
    class Rigged(SystemDice):
        draws = iter([2**32 - 1, 1234])

        def random_bytes(self, count):
            return next(self.draws).to_bytes(4)

    assert Rigged().roll(1000, 1) == [235]


atoms = st.sampled_from(
    ["1", "7", "0.5", "X", "2d6", "d4!", "4d6kh3", "3d10cs>=7", "2dF", "(1d2)d4", "1d8ro1", "{1d4, 2}kh1"]
)
formulas = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from([" + ", " - ", " * ", " / "]), inner).map("".join),
        st.tuples(st.sampled_from(["({})", "-({})", "floor({})", "max({}, 2)", "({})[fire]"]), inner).map(
            lambda p: p[0].format(p[1])
        ),
    ),
    max_leaves=8,
)


@given(formulas)
@settings(derandomize=True, deadline=None)
def test_a_printed_formula_parses_back_to_the_same_tree(text):
    tree = parse_formula(text)
    assert parse_formula(show(tree)) == tree


@given(
    st.text(alphabet="0123456789dDkhlF%!<>=+-*/(){}[], .rocsminaxX'\"−", max_size=16) | formulas | st.text(max_size=12)
)
@settings(derandomize=True, deadline=None, max_examples=1500)
def test_any_text_gives_a_roll_whose_parts_add_up_or_a_readable_error(text):
    try:
        result = Formula(text, {"X": 3}, rules=HALF_UP).roll()
    except RuleError as error:
        assert error.message
        assert "$END" not in error.render()
    else:
        assert sum(part.value for part in result.parts) == result.total
