"""Sums, mixtures and other functions of independent spreads."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import inf, lcm, log2
from typing import Any

from rulebridge.dsl.odds import decay
from rulebridge.dsl.odds.spread import ANYWHERE, Bounds, Spread, Weights, endless, hull, point
from rulebridge.dsl.odds.work import Work
from rulebridge.dsl.runtime.things import Number, tidy


def add(work: Work, one: Spread, other: Spread) -> Spread:
    weights, total = _convolve(work, one, other), one.total * other.total
    if not one.rest and not other.rest:
        return Spread(weights, total)
    rest = rest_of(one, other, lambda a, b: (a[0] + b[0], a[1] + b[1]))
    mean = None if one.mean is None or other.mean is None else one.mean + other.mean
    return endless(work, weights, total, rest, mean, decay.of_sum(one.decay, other.decay))


def rest_of(one: Spread, other: Spread, bounds: Callable[[Bounds, Bounds], Bounds]) -> Bounds | None:
    """Where a function of the two lies when either is in its rest."""
    return hull([one.rest and bounds(one.rest, other.bounds), other.rest and bounds(one.bounds, other.rest)])


def _convolve(work: Work, one: Spread, other: Spread) -> Weights:
    short, long = sorted((one.weights, other.weights), key=len)
    bits, pairs, whole = (one.total * other.total).bit_length(), len(short) * len(long), one.is_whole and other.is_whole
    if whole and len(short) > 8 and (slots := int(max(short) - min(short) + max(long) - min(long)) + 1) * 4 < pairs:
        work.hold(slots, bits)
        width = bits // 8 + 1
        work.multiply(*(int(max(each) - min(each)) * width * 8 for each in (short, long)))
        return unpack(_pack(short, width) * _pack(long, width), width, int(min(short) + min(long)))
    work.multiply(one.total.bit_length(), other.total.bit_length(), pairs if whole else 30 * pairs)
    found: Weights = {}
    for left, weight in short.items():
        for right, other_weight in long.items():
            found[left + right] = found.get(left + right, 0) + weight * other_weight
    work.hold(len(found), bits)
    return found if whole else {tidy(value): weight for value, weight in found.items()}


def _pack(weights: Weights, width: int) -> int:
    """One large number with `width` bytes for each total, so that one product does a whole convolution."""
    totals = range(int(min(weights)), int(max(weights)) + 1)
    return int.from_bytes(b"".join([weights.get(at, 0).to_bytes(width, "little") for at in totals]), "little")


def unpack(packed: int, width: int, lowest: int) -> Weights:
    data = packed.to_bytes(packed.bit_length() // 8 + 1, "little")
    slots = (int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width))
    return {value: weight for value, weight in enumerate(slots, lowest) if weight}


def repeat(work: Work, spread: Spread, count: int) -> Spread:
    """The sum of `count` like it."""
    if count < 2:
        return spread if count else point(0)
    sides = len(spread.weights)
    if spread.total == sides and not spread.rest and spread.is_whole:
        low, high = spread.bounds
        if high - low == sides - 1:
            return fair_dice(work, count, sides, low)
    if sides == 2 and not spread.rest and spread.is_whole:
        return _binomial(work, spread, count)
    half = repeat(work, spread, count // 2)
    twice = add(work, half, half)
    return add(work, twice, spread) if count % 2 else twice


def _binomial(work: Work, spread: Spread, count: int) -> Spread:
    work.hold(count + 1, int(count * log2(spread.total)))
    (miss, misses), (hit, hits) = spread.weights.items()
    weights, ways = {}, misses**count
    for many in range(count + 1):
        weights[many * hit + (count - many) * miss] = ways
        ways = ways * hits * (count - many) // (misses * (many + 1))
    return Spread(weights, spread.total**count)


def fair_dice(work: Work, count: int, sides: int, lowest: int) -> Spread:
    last = count * (sides - 1)
    work.hold(last + 1, int(count * log2(sides)))
    if count == 1:
        return Spread(dict.fromkeys(range(lowest, lowest + sides), 1), sides)
    # With f = ((1 - x^s) / (1 - x))^n, the derivative of f gives each coefficient from three earlier ones.
    ways = [0] * sides + [1]
    for k in range(last // 2):
        steps = (k + count) * ways[-1] + (k + 1 - sides - count * sides) * ways[-sides]
        ways.append((steps + (last - k + sides) * ways[-sides - 1]) // (k + 1))
    ways = ways[sides:]
    ways += ways[: last + 1 - len(ways)][::-1]
    return Spread(dict(enumerate(ways, count * lowest)), sides**count)


def negative(work: Work, spread: Spread) -> Spread:
    weights = {-value: weight for value, weight in spread.weights.items()}
    if not spread.rest:
        return Spread(weights, spread.total)
    mean = None if spread.mean is None else -spread.mean
    return endless(work, weights, spread.total, (-spread.rest[1], -spread.rest[0]), mean)


def moved(work: Work, spread: Spread, change: Callable[[Any], Number]) -> Weights:
    work.spend(len(spread.weights) * 2)
    found: Weights = {}
    for value, weight in spread.weights.items():
        new = change(value)
        found[new] = found.get(new, 0) + weight
    return found


def mapped(work: Work, spread: Spread, change: Callable[[Any], Number], bounds: Callable[[Bounds], Bounds]) -> Spread:
    """`bounds` says where `change` takes a range."""
    weights = moved(work, spread, change)
    if not spread.rest:
        return Spread(weights, spread.total)
    rest = bounds(spread.rest)
    work.shallow |= spread.sharp and -inf < rest[0] < rest[1] < inf
    return endless(work, weights, spread.total, rest, None)


def mixture(
    work: Work,
    parts: Sequence[tuple[int, Spread]],
    total: int,
    rest: Bounds | None = None,
    mean: Fraction | None = None,
) -> Spread:
    """One of `parts`, by weight. If their weights fall short of `total`, then `rest` and `mean` tell of the whole."""
    if len(parts) == 1 and parts[0][0] == total:
        return parts[0][1]
    common = lcm(*(each.total for _, each in parts))
    work.multiply(common.bit_length(), total.bit_length(), sum(len(each.weights) + 5 for _, each in parts))
    found: Weights = {}
    for share, each in parts:
        scale = share * (common // each.total)
        for value, weight in each.weights.items():
            found[value] = found.get(value, 0) + weight * scale
    work.hold(len(found), (common * total).bit_length())
    complete = sum(share for share, _ in parts) == total
    rest = hull([None if complete else rest or ANYWHERE, *(each.rest for _, each in parts)])
    if rest is None:
        return Spread(found, common * total)
    means = [share * each.mean for share, each in parts if each.mean is not None] if complete else []
    mean = Fraction(sum(means), total) if len(means) == len(parts) else mean
    dying = decay.of_any(each.decay for _, each in parts) if complete else None
    return endless(work, found, common * total, rest, mean, dying)
