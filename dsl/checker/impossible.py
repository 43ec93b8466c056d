"""Finds conditions that cannot hold together, whatever the values. When in doubt, they can."""

import operator
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import pairwise

from rulebridge.dsl import model as m
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax.formulas import Expr
from rulebridge.dsl.syntax.printer import show

Number = int | Fraction
# A condition, and whether it is said to hold.
Claim = tuple[Expr, bool]

_TESTS: dict[str, Callable[[Number, Number], bool]] = {
    **{"=": operator.eq, "!=": operator.ne, "<": operator.lt},
    **{"<=": operator.le, ">": operator.gt, ">=": operator.ge},
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
# Beyond this, a condition is taken to be possible.
_MOST_CASES = 32
_MOST_CLAIMS = 32


def impossible(conditions: Iterable[Expr]) -> bool:
    cases: list[list[Claim]] = [[]]
    for condition in conditions:
        cases = _both(cases, _cases(condition, True))
    return all(map(_contradicts, cases))


def fixed_number(node: Expr) -> Number | None:
    """The value of a plain number, or of a constant that is one for everybody."""
    match node:
        case f.Number(value):
            return value
        case f.Negative(operand):
            inner = fixed_number(operand)
            return None if inner is None else -inner
        case f.Name() if isinstance(node.meaning, m.Value) and [each.sort for each in node.meaning.variants] == [
            "constant"
        ]:
            formula = node.meaning.variants[0].formula
            return formula.value if isinstance(formula, f.Number) else None
    return None


def _cases(node: Expr, holds: bool) -> list[list[Claim]]:
    """The ways in which it can come out so, each a list of claims that must all be true."""
    match node:
        case f.Not(operand):
            return _cases(operand, not holds)
        case f.Logic(left, word, right):
            sides = _cases(left, holds), _cases(right, holds)
            return _both(*sides) if (word == "and") == holds else sides[0] + sides[1]
    return [[] if node.has_dice else [(node, holds)]]


def _both(first: list[list[Claim]], second: list[list[Claim]]) -> list[list[Claim]]:
    if len(first) * len(second) > _MOST_CASES:
        return [[]]
    return [(one + other)[:_MOST_CLAIMS] for one in first for other in second]


def _contradicts(claims: list[Claim]) -> bool:
    said: dict[str, bool] = {}
    bounds: dict[str, list[tuple[str, Number, bool]]] = {}
    for node, holds in claims:
        if isinstance(node, f.Compare) and (found := _as_bound(node)):
            bounds.setdefault(found[0], []).append((found[1], found[2], holds))
            continue
        if isinstance(node, f.Name) and node.meaning == m.Slot("builtin", node.key):
            if _TRUTHS.get(node.key, holds) != holds:
                return True
            if holds and said.get({"succeeded": "failed", "failed": "succeeded"}.get(node.key, "")):
                return True
        if isinstance(node, f.Has):
            node, holds = f.Has(node.owner, node.thing, False), holds != node.negated
        elif isinstance(node, f.Same):
            node, holds = f.Same(node.left, node.right, False), holds != node.negated
        if said.setdefault(_key(node), holds) != holds:
            return True
    return any(
        not any(all(_TESTS[sign](each, edge) == holds for sign, edge, holds in tests) for each in _trials(key, tests))
        for key, tests in bounds.items()
    )


def _as_bound(node: f.Compare) -> tuple[str, str, Number] | None:
    """The comparison as something, a sign and a number. An empty something stands for 0."""
    left, right = fixed_number(node.left), fixed_number(node.right)
    if left is not None and right is not None:
        return "", node.operator, right - left
    if right is not None:
        return _key(node.left), node.operator, right
    mirrored = _MIRRORED.get(node.operator, node.operator)
    if left is not None:
        return _key(node.right), mirrored, left
    first, second = _key(node.left), _key(node.right)
    if first == second:
        return "", node.operator, 0
    return (f"{first}\n{second}", node.operator, 0) if first < second else (f"{second}\n{first}", mirrored, 0)


def _trials(key: str, tests: list[tuple[str, Number, bool]]) -> Iterator[Number]:
    """One number from each stretch that the edges cut the number line into."""
    if not key:
        yield 0
        return
    edges = sorted({edge for _, edge, _ in tests})
    yield from (*edges, edges[0] - 1, edges[-1] + 1)
    yield from (Fraction(low + high, 2) for low, high in pairwise(edges))


def _key(node: Expr) -> str:
    return show(node).casefold()
