"""The sum of some of the ranks in a pool: the highest three, all but the lowest, the best of four tries."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import repeat
from math import ceil, comb, inf, lcm, prod
from typing import Any

from rulebridge.dsl.odds import decay, sums
from rulebridge.dsl.odds.spread import Bounds, Spread, Weights, endless, mean_by_decay, point
from rulebridge.dsl.odds.work import WORKING_BYTES, TooMuch, Work
from rulebridge.dsl.runtime.dice import Step, face_score
from rulebridge.dsl.runtime.things import Number, tidy
from rulebridge.dsl.syntax.dialects import KEEPING
from rulebridge.dsl.syntax.source import NOWHERE

# So many that are alike.
Lot = tuple[Spread, int]
Score = Callable[[Any], Number]


def scored(work: Work, lots: Sequence[Lot], steps: Sequence[Step]) -> Spread:
    """What a pool comes to once it is kept, bounded and counted. No step draws a die."""
    lots = _merged(lots)
    size = sum(count for _, count in lots)
    ranks = range(size)
    for step in steps:
        if step.kind in KEEPING:
            kept = min(step.amount, len(ranks)) if step.kind[0] == "k" else max(0, len(ranks) - step.amount)
            ranks = ranks[len(ranks) - kept :] if step.kind in ("kh", "dl") else ranks[:kept]
    # A bound never changes which of two dice is higher, so it can wait until the keeping is done.
    scoring = _Scoring([step for step in steps if step.kind not in (*KEEPING, "ms")])
    if not ranks:
        return point(0)
    if len(ranks) == size:
        found = point(0)
        for at, (spread, count) in enumerate(lots):
            each = sums.repeat(work, scoring.of(work, spread), count)
            found = sums.add(work, found, each) if at else each
        return found
    if not scoring.steps:
        return kept_ranks(work, lots, ranks)
    rests = [scoring.bounds(spread.rest) for spread, _ in lots if spread.rest]
    if all(spread.sharp for spread, _ in lots) and all(low == high for low, high in rests):
        return Spread(*_ranked(work, [(_closed(spread), count) for spread, count in lots], ranks, scoring))
    ends = [end * len(ranks) for spread, _ in lots for end in scoring.of(work, spread).bounds]
    return endless(work, *_ranked(work, lots, ranks, scoring), (min(ends), max(ends)), None)


class _Scoring:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps

    def __call__(self, value: Any) -> Number:
        for step in self.steps:
            if step.kind in ("min", "max"):
                value = (max if step.kind == "min" else min)(value, step.amount)
        return tidy(face_score(value, self.steps))

    def bounds(self, ends: Bounds) -> Bounds:
        """Past every number that the steps name, a score stays, alternates, or moves with the die."""
        named = [target for step in self.steps for _, target in step.tests]
        named += [step.amount for step in self.steps if step.amount is not None]
        named += [each for each in ends if abs(each) != inf] or [0]
        near = [each + shift for each in named for shift in (-2, -1, 0, 1, 2) if ends[0] <= each + shift <= ends[1]]
        found: list[Any] = list(map(self, near))
        for end, edge, away in ((ends[0], min(near), -2), (ends[1], max(near), 2)):
            if abs(end) == inf and (slope := self(edge + away) - self(edge)):
                found.append(slope * inf)
        return min(found), max(found)

    def of(self, work: Work, spread: Spread) -> Spread:
        if not self.steps:
            return spread
        work.spend(len(spread.weights) * len(self.steps) * 2)
        return sums.mapped(work, spread, self, self.bounds)


def _merged(lots: Sequence[Lot]) -> list[Lot]:
    found: dict[Any, Lot] = {}
    for spread, count in lots:
        key = (frozenset(spread.weights.items()), spread.total, spread.rest, spread.mean) if lots[1:] else None
        found[key] = spread, count + (found[key][1] if key in found else 0)
    return [each for each in found.values() if each[1]]


def _closed(spread: Spread) -> Spread:
    """With all that is left out standing at the lowest that it can be."""
    return Spread(spread.weights | {spread.rest[0]: spread.missing}, spread.total) if spread.rest else spread


def extreme(work: Work, lots: Sequence[Lot], highest: bool) -> Spread:
    return scored(work, lots, [Step("kh" if highest else "kl", 1, (), NOWHERE)])


def kept_ranks(work: Work, lots: Sequence[Lot], ranks: range) -> Spread:
    """`ranks` count from the lowest."""
    if not any(spread.rest for spread, _ in lots):
        return Spread(*_ranked(work, lots, ranks))
    lows, highs = (sorted(spread.bounds[end] for spread, count in lots for _ in range(count)) for end in (0, 1))
    low, high = sum(lows[at] for at in ranks), sum(highs[at] for at in ranks)
    if not all(spread.sharp for spread, _ in lots):
        return endless(work, *_ranked(work, lots, ranks), (low, high), None)
    closed = [(_closed(spread), count) for spread, count in lots]
    horizon = min(spread.rest[0] for spread, _ in lots if spread.rest)
    if highs[ranks[-1]] <= horizon:
        return Spread(*_ranked(work, closed, ranks))
    # A sum that is any lower holds nothing from beyond the horizon.
    sure = horizon + sum(lows[at] for at in ranks[:-1])
    weights, total = _ranked(work, closed, ranks, below=sure)
    dying = decay.of_any((each for spread, count in lots for each in repeat(spread.decay, count)), together=True)
    mean = dying and mean_by_decay(
        work, [spread for spread, _ in lots], dying, lambda chances: _above(work, lots, chances, ranks), len(ranks)
    )
    work.shallow |= high < inf
    weights = {value: weight for value, weight in weights.items() if value < sure}
    return endless(work, weights, total, (sure, high), mean, None if ranks[1:] else dying)


def _above(work: Work, lots: Sequence[Lot], chances: list[Fraction], ranks: range) -> Fraction:
    """How many of the kept are above a number on average, given the chance that one of each lot is."""
    ways, total = [1], 1
    for (_, count), chance in zip(lots, chances, strict=True):
        yes, no = chance.numerator, chance.denominator - chance.numerator
        total *= chance.denominator**count
        work.multiply(total.bit_length(), yes.bit_length(), count * (len(ways) + count) * 2)
        for _ in range(count):
            ways = [a * no + b * yes for a, b in zip([*ways, 0], [0, *ways], strict=True)]
    passed = len(ways) - 1 - ranks.stop
    return Fraction(sum(each * min(len(ranks), max(0, many - passed)) for many, each in enumerate(ways)), total)


def _ranked(
    work: Work, lots: Sequence[Lot], ranks: range, score: Score = tidy, below: Any = inf
) -> tuple[Weights, int]:
    """Sums that are not `below` may be left out."""
    size = sum(count for _, count in lots)
    work.hold(1, sum(count * (spread.total.bit_length() - 1) for spread, count in lots))
    total = prod(spread.total**count for spread, count in lots)
    # Work from the nearer end: once past the kept ranks, the other dice need only be counted.
    downwards = size - ranks.start < ranks.stop
    ranks = range(size - ranks.stop, size - ranks.start) if downwards else ranks
    values = sorted({value for spread, _ in lots for value in spread.weights}, reverse=downwards)
    work.hold(len(values), total.bit_length())
    if ranks.stop == 1:
        return _first(work, lots, values, score, total), total
    return _window(work, lots, values, ranks, score, total, below), total


def _first(work: Work, lots: Sequence[Lot], values: list[Number], score: Score, total: int) -> Weights:
    work.multiply(total.bit_length(), total.bit_length(), len(values) * len(lots) * 3)
    found: Weights = {}
    reached, before = [0] * len(lots), 0
    for value in reversed(values):
        ways = 1
        for at, (spread, count) in enumerate(lots):
            reached[at] += spread.weights.get(value, 0)
            ways *= reached[at] ** count
        if ways != before:
            points = score(value)
            found[points], before = found.get(points, 0) + ways - before, ways
    return found


def _window(
    work: Work, lots: Sequence[Lot], values: list[Number], ranks: range, score: Score, total: int, below: Any
) -> Weights:
    """Deal out the dice one value at a time. For each count of dice left, the weights of all sums share one number."""
    points = list(map(score, values))
    scale, lowest, width = lcm(*(each.denominator for each in points)), min(points), total.bit_length() // 8 + 1
    slots = int((max(points) - lowest) * scale) * len(ranks) + 1
    base = lowest * len(ranks)
    slots = slots if below == inf else min(slots, ceil((below - base) * scale))
    work.hold(slots, width * 8)
    wanted = (1 << slots * width * 8) - 1
    size, done = sum(count for _, count in lots), 0
    later = [sum(spread.weights.values()) for spread, _ in lots]
    states = {tuple(count for _, count in lots): 1}
    for value, each in zip(values, points, strict=True):
        shift = int((each - lowest) * scale) * width * 8
        for at, (spread, _) in enumerate(lots):
            if not (weight := spread.weights.get(value, 0)):
                continue
            later[at] -= weight
            following: dict[tuple[int, ...], int] = {}
            for left, sums_so_far in states.items():
                dealt, mine = size - sum(left), left[at]
                room, placed = ranks.stop - dealt, max(dealt, ranks.start)
                choices = range(min(mine + 1, room)) if later[at] else [mine] * (mine < room)
                work.multiply(sums_so_far.bit_length(), weight.bit_length() * mine // 3, len(choices) + 2)
                work.spend((len(choices) + 1) * (2 + mine / 30 + slots * width / 3000))
                if (len(following) + len(choices)) * slots * width > WORKING_BYTES:
                    raise TooMuch
                unfinished = 0
                for many in choices:
                    ways = comb(mine, many) * weight**many
                    unfinished += ways * later[at] ** (mine - many)
                    key = (*left[:at], mine - many, *left[at + 1 :])
                    moved = sums_so_far * ways << shift * max(0, dealt + many - placed)
                    following[key] = following.get(key, 0) + (moved & wanted)
                if mine >= room:
                    others = prod(later[other] ** count for other, count in enumerate(left) if other != at)
                    ways = ((weight + later[at]) ** mine - unfinished) * others
                    done += sums_so_far * ways << shift * (ranks.stop - placed)
            states = {left: each for left, each in following.items() if each}
    found = sums.unpack(done & wanted, width, 0)
    return {tidy(base + (at if scale == 1 else Fraction(at, scale))): weight for at, weight in found.items()}
