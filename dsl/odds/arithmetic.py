"""Products, quotients, comparisons and rounding of spreads."""

from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import Any

from rulebridge.dsl.odds import sums
from rulebridge.dsl.odds.decay import Decay
from rulebridge.dsl.odds.spread import ANYWHERE, Bounds, Spread, Weights, endless
from rulebridge.dsl.odds.work import Work
from rulebridge.dsl.runtime.dice import COMPARISONS
from rulebridge.dsl.runtime.numbers import ROUNDERS
from rulebridge.dsl.runtime.things import Number


def combined(
    work: Work, left: Spread, sign: str, right: Spread, rounding: str, calculate: Callable[[Number, Number], Number]
) -> Spread:
    """`*`, `/`, `%` or `**`, as `calculate` works it for two numbers."""
    quick = sign in ("*", "%") and left.is_whole and right.is_whole
    work.spend(len(left.weights) * len(right.weights) * (1 if quick else 4))
    weights: Weights = {}
    for one, weight in left.weights.items():
        for other, other_weight in right.weights.items():
            value = calculate(one, other)
            weights[value] = weights.get(value, 0) + weight * other_weight
    total = left.total * right.total
    work.hold(len(weights), total.bit_length())
    if not left.rest and not right.rest:
        found = Spread(weights, total)
        if not found.is_whole:
            # Refuses quotients whose mean would be too long to print.
            found.mean_listed()
        return found
    whole = left.is_whole and right.is_whole
    rest = sums.rest_of(left, right, lambda one, other: _bounds(one, sign, other, rounding, whole))
    return endless(work, weights, total, rest, _mean(left, sign, right, rounding), _decay(left, sign, right, rounding))


def _bounds(left: Bounds, sign: str, right: Bounds, rounding: str, whole: bool) -> Bounds:
    if sign == "%":
        reach = max(map(abs, right)) - whole
        return -reach if left[0] < 0 else 0, reach if left[1] > 0 else 0
    if sign == "**":
        return (left[0] if right[0] >= 1 else 1, inf) if left[0] >= 1 and right[0] >= 0 else ANYWHERE
    if sign == "/":
        if right[0] <= 0 <= right[1]:
            return ANYWHERE
        low, high = (0 if abs(each) == inf else 1 / Fraction(each) for each in right)
        right = low, high
    corners = [one * other if one and other else 0 for one in left for other in right]
    return rising(ROUNDERS[rounding])((min(corners), max(corners)))


def _mean(left: Spread, sign: str, right: Spread, rounding: str) -> Fraction | None:
    if left.mean is None or right.mean is None:
        return None
    if sign == "*" and (rounding == "exact" or (left.is_whole and right.is_whole)):
        return left.mean * right.mean
    return left.mean / right.mean if sign == "/" and rounding == "exact" and right.constant else None


def _decay(left: Spread, sign: str, right: Spread, rounding: str) -> Decay | None:
    if sign == "*" and left.constant is not None:
        left, right = right, left
    by, dying = right.constant, left.decay
    if dying is None or by is None or by <= 0 or sign not in ("*", "/"):
        return None
    factor = Fraction(by) if sign == "*" else 1 / Fraction(by)
    dying = dying.times(factor.numerator)
    if dying is None or factor.denominator == 1:
        return dying
    return None if rounding == "exact" else dying.divided(factor.denominator)


def rising(change: Callable[[Any], Number]) -> Callable[[Bounds], Bounds]:
    """Where a function that never falls, and has no bound, takes a range."""

    def bounds(ends: Bounds) -> Bounds:
        low, high = (each if abs(each) == inf else change(each) for each in ends)
        return low, high

    return bounds


def absolute(work: Work, spread: Spread) -> Spread:
    low, high = spread.bounds
    if low >= 0 or high <= 0:
        return spread if low >= 0 else sums.negative(work, spread)
    return sums.mapped(work, spread, abs, lambda ends: (max(0, ends[0], -ends[1]), max(map(abs, ends))))


def compared(work: Work, left: Spread, sign: str, right: Spread) -> Spread:
    """1 where it holds, and 0 where it does not."""

    def holds(difference: Any) -> int:
        return int(COMPARISONS[sign](difference, 0))

    def bounds(ends: Bounds) -> Bounds:
        found = [holds(each) for each in (*ends, 0) if ends[0] <= each <= ends[1]]
        return min(found), max(found)

    return sums.mapped(work, sums.add(work, left, sums.negative(work, right)), holds, bounds)
