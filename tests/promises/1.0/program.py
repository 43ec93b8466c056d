"""A program on the Python API of release 1.0."""

from fractions import Fraction

from rulebridge.dsl import BadRules, Formula, RuleError, Source, load, odds, roll

rules = load(Source("tiny.rules", "game tiny\nrounding half up\nfunction half(n) = n / 2"))
result = roll("2D10 + AGI + half(DIS)", {"AGI": 6, "DIS": 5}, dice=[7, 4], rules=rules)
assert result.total == 20
assert [(part.label, part.value) for part in result.parts] == [("2D10", 11), ("AGI", 6), ("half(DIS)", 3)]
assert roll("2d10r<2", dice=[1, 5, 1], dialect="foundry").total == 6
assert Formula("3d1 + X", {"X": 1}).total() == 4

spread = odds("2d6 + X", {"X": 1})
assert (spread.min, spread.max, spread.mean, spread.distribution[8]) == (3, 13, 8, Fraction(1, 6))

refusals = []
for attempt in (lambda: roll("1d6 + 4/0"), lambda: load("game tiny\nvalue A = B")):
    try:
        attempt()
    except RuleError as error:
        refusals.append((error.code, error.span.line, error.span.column, isinstance(error, BadRules)))
assert refusals == [("division_by_zero", 1, 9, False), ("unknown_name", 2, 11, True)]
