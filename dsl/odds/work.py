"""The bounds on working out odds. They count work, not time, so a question is refused on every machine or on none."""

from typing import Any

from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.source import Span

# One unit is about a microsecond on a laptop.
WORK = 600_000
TOTALS = 100_000
# Python refuses to print a number of more than 4,300 digits.
FRACTION_BITS = 14_000
ALL_BITS = 30_000_000
WORKING_BYTES = 30_000_000
# The most probability that an answer may leave out.
TAIL = 1e-9


class TooMuch(RuleError):
    def __init__(self, span: Span | None = None) -> None:
        super().__init__(
            "limit",
            "There are too many ways for these dice to fall to count them all.",
            span,
            "Use fewer or smaller dice.",
        )


class Tangled(Exception):
    """No short cut fits these dice. They must be thrown in every way."""


class Work:
    def __init__(self, units: float = WORK) -> None:
        self.left = units
        # Dice that can go on for ever are followed until less than 10 ** -depth is left.
        self.depth = 13
        # Set where following them further would make the answer exact.
        self.shallow = False
        # What one die is worth, for where the number of dice is itself rolled.
        self.single_dice: dict[Any, Any] = {}

    def spend(self, units: float) -> None:
        """Called before the work, so that too much is refused at once."""
        self.left -= units
        if self.left < 0:
            raise TooMuch

    def hold(self, totals: int, bits: int) -> None:
        """Refuse a distribution that is too large to keep or to print."""
        if totals > TOTALS or bits > FRACTION_BITS or totals * bits > ALL_BITS:
            raise TooMuch
        self.spend(totals * (0.3 + bits / 1000))

    def multiply(self, bits: int, other_bits: int, times: int = 1) -> None:
        """Pay for products of large numbers, at the rate of Karatsuba's method."""
        small, large = sorted((bits / 30 + 1, other_bits / 30 + 1))
        self.spend(times * (0.15 + 0.006 * large * small**0.585))
