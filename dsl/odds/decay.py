"""How the chance of a large total dies away, which is enough to sum it to infinity exactly."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import lcm
from typing import NamedTuple

# The most totals that a sum to infinity may need to look at.
_LONGEST = 3_000


class Decay(NamedTuple):
    """For whole totals from `start` up, the chance at `start + j + period * t` is a sum of `poly(t) * ratio ** t`.

    `orders` gives each ratio the number of coefficients of its polynomial. A bounded total has no ratio.
    """

    start: int
    period: int = 1
    orders: Mapping[Fraction, int] = {}

    @property
    def end(self) -> int:
        """The chances below this total settle all the others."""
        return self.start + self.period * sum(self.orders.values())

    def over(self, period: int) -> dict[Fraction, int]:
        return {ratio ** (period // self.period): order for ratio, order in self.orders.items()}

    def times(self, factor: int) -> "Decay | None":
        return _kept(Decay((self.start + 1) * factor, self.period * factor, self.orders))

    def divided(self, divisor: int) -> "Decay | None":
        """With any rounding."""
        period = lcm(self.period, divisor)
        return Decay(self.start // divisor + 3, period // divisor, self.over(period)) if period < _LONGEST else None


def of_sum(one: Decay | None, other: Decay | None) -> Decay | None:
    if one is None or other is None or (period := lcm(one.period, other.period)) > _LONGEST:
        return None
    orders = one.over(period)
    for ratio, order in other.over(period).items():
        orders[ratio] = orders.get(ratio, 0) + order
    return _kept(Decay(one.start + other.start, period, orders))


def of_any(decays: Iterable[Decay | None], together: bool = False) -> Decay | None:
    """For one of these picked at random; or, `together`, for any one rank among all of them."""
    found: Decay | None = None
    for each in decays:
        if each is None or (period := lcm(each.period, found.period if found else 1)) > _LONGEST:
            return None
        old, new = found.over(period) if found else {}, each.over(period)
        products = [(a * b, m + n - 1) for a, m in old.items() for b, n in new.items()] if together else []
        for ratio, order in (*new.items(), *products):
            old[ratio] = max(order, old.get(ratio, 0))
        if (found := _kept(Decay(max(each.start, found.start) if found else each.start, period, old))) is None:
            return None
    return found._replace(start=found.start + 1) if found and together else found


def _kept(decay: Decay) -> Decay | None:
    return decay if decay.end - decay.start <= _LONGEST else None


def endless_sum(term: Callable[[int], Fraction], first: int, decay: Decay) -> Fraction:
    """term(first) + term(first + 1) + ..., for terms that die away so. Reads only those below `decay.end`."""
    start, period = max(first, decay.start), decay.period
    # The sums of whole periods have the generating function top(y) / bottom(y), and all of them add up at y = 1.
    bottom = [Fraction(1)]
    for ratio, order in decay.orders.items():
        for _ in range(order):
            bottom = [a - ratio * b for a, b in zip([*bottom, Fraction()], [Fraction(), *bottom], strict=True)]
    count = len(bottom) - 1
    blocks = [sum(term(start + period * at + each) for each in range(period)) for at in range(count)]
    top = sum(block * sum(bottom[: count - at]) for at, block in enumerate(blocks))
    return sum(map(term, range(first, start))) + Fraction(top) / sum(bottom)
