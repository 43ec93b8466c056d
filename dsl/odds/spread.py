"""An exact distribution: whole-number weights over one denominator."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import accumulate
from math import gcd, inf, lcm
from typing import Any

from rulebridge.dsl.odds.decay import Decay, endless_sum
from rulebridge.dsl.odds.work import FRACTION_BITS, TooMuch, Work
from rulebridge.dsl.runtime.things import Number

# The lowest and the highest that something can be. Either may be infinite.
Bounds = tuple[Any, Any]
ANYWHERE: Bounds = (-inf, inf)
Weights = dict[Number, int]


class Spread:
    """Where dice can go on for ever, the weights fall short of `total`, and what is left out lies within `rest`."""

    __slots__ = ("_decay", "_mean", "rest", "total", "weights")

    def __init__(self, weights: Weights, total: int, rest: Bounds | None = None) -> None:
        self.weights = weights
        self.total = total
        self.rest = rest
        self._mean: Fraction | None = None
        self._decay: Decay | None = None

    @property
    def bounds(self) -> Bounds:
        ends = [*self.weights, *(self.rest or ())]
        return min(ends), max(ends)

    @property
    def missing(self) -> int:
        return self.total - sum(self.weights.values()) if self.rest else 0

    @property
    def constant(self) -> Number | None:
        return next(iter(self.weights)) if len(self.weights) == 1 and not self.rest else None

    @property
    def sharp(self) -> bool:
        """Whether all that is left out lies above all that is listed, so that each listed chance is exact."""
        return not self.rest or self.rest[0] > max(self.weights, default=-inf)

    @property
    def is_whole(self) -> bool:
        return set(map(type, self.weights)) <= {int}

    @property
    def mean(self) -> Fraction | None:
        """None if it is not known exactly."""
        if self._mean is None and not self.rest:
            self._mean = self.mean_listed()
        return self._mean

    def mean_listed(self) -> Fraction:
        scale = 1
        for denominator in {value.denominator for value in self.weights}:
            scale = lcm(scale, denominator)
            if scale > 1 and scale.bit_length() + self.total.bit_length() > FRACTION_BITS:
                raise TooMuch
        parts = [value.numerator * (scale // value.denominator) * weight for value, weight in self.weights.items()]
        return Fraction(sum(parts), scale * sum(self.weights.values()))

    @property
    def decay(self) -> Decay | None:
        return self._decay if self.rest else Decay(int(max(self.weights)) + 1) if self.is_whole else None

    def above(self, first: int, end: int) -> list[int]:
        """The weight above each whole number from `first` up to `end`, for a sharp spread with none below `first`."""
        return [self.total - each for each in accumulate(self.weights.get(at, 0) for at in range(first, end))]


def point(value: Number) -> Spread:
    return Spread({value: 1}, 1)


def of_weights(weights: Weights) -> Spread:
    shared = gcd(*weights.values())
    weights = {value: weight // shared for value, weight in weights.items()} if shared > 1 else weights
    return Spread(weights, sum(weights.values()))


def of_chances(chances: Mapping[Number, Fraction]) -> Spread:
    """If they fall short of one, nothing is known of the rest."""
    total = lcm(*(each.denominator for each in chances.values()))
    weights = {value: each.numerator * (total // each.denominator) for value, each in chances.items()}
    return Spread(weights, total, ANYWHERE if sum(weights.values()) < total else None)


def hull(bounds: Iterable[Bounds | None]) -> Bounds | None:
    ends = [end for each in bounds if each for end in each]
    return (min(ends), max(ends)) if ends else None


def endless(
    work: Work, weights: Weights, total: int, rest: Bounds | None, mean: Fraction | None, decay: Decay | None = None
) -> Spread:
    """A spread with something left out, made as exact as it can be."""
    work.spend(20 + len(weights) * (0.5 + total.bit_length() / 300))
    missing = total - sum(weights.values())
    if rest is None or not missing:
        return Spread(weights, total)
    if rest[0] == rest[1]:
        return of_weights(weights | {rest[0]: weights.get(rest[0], 0) + missing})
    # Listed totals that the rest can also reach have too little weight. If they hardly matter, they join the rest.
    doubtful = [value for value in weights if value >= rest[0]]
    if doubtful and sum(map(weights.__getitem__, doubtful)) * 10**11 < total:
        rest = rest[0], max(rest[1], *doubtful)
        weights = {value: weight for value, weight in weights.items() if value < rest[0]}
    shared = gcd(total, *weights.values())
    spread = Spread({value: weight // shared for value, weight in weights.items()}, total // shared, rest)
    spread._mean, spread._decay = mean, decay
    if mean is None and decay:
        spread._mean = mean_by_decay(work, [spread], decay, lambda chances: chances[0], 1)
    return spread


def mean_by_decay(
    work: Work, spreads: list[Spread], decay: Decay, share: Callable[[list[Fraction]], Fraction], count: int
) -> Fraction | None:
    """The mean sum of `count` whole numbers, of which `share` are above a number, given each spread's chance to be."""
    first = int(min(each.bounds[0] for each in spreads))
    end = decay.end + max(0, first - decay.start)
    if any(each.rest and each.rest[0] < end for each in spreads):
        work.shallow = True
        return None
    work.spend((end - first) * len(spreads) * 10 + sum(decay.orders.values()) ** 2 * 10)
    tables = [(each.above(first, end), each.total) for each in spreads]
    return count * first + endless_sum(
        lambda at: share([Fraction(above[at - first], total) for above, total in tables]), first, decay
    )
