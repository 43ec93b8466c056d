"""Adds up what came of many plays of one command."""

from collections import defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from math import sqrt
from typing import Any

from rulebridge.bridge.analysis.damage import harm_signs
from rulebridge.dsl.model import Rules
from rulebridge.dsl.odds.result import Odds
from rulebridge.dsl.odds.spread import of_chances
from rulebridge.dsl.runtime.roll import Roll, Scale
from rulebridge.dsl.runtime.run import Run, Skip
from rulebridge.dsl.runtime.things import Number, label, tidy

# Standard deviations on each side of a 95% interval.
_Z = 1.96
# The weight of each thing that can happen.
Weighed = defaultdict[Any, Fraction]


def _weighed() -> Weighed:
    return defaultdict(Fraction)


@dataclass
class RollTally:
    """`verdicts` weighs whether it succeeded: True, False, or None where it was not judged."""

    totals: Weighed = field(default_factory=_weighed)
    verdicts: Weighed = field(default_factory=_weighed)
    outcomes: Weighed = field(default_factory=_weighed)
    # Whether any rule changed it once it was thrown, and each set of multipliers and bounds that it ended with.
    touched: bool = False
    scales: set[tuple[Scale, ...]] = field(default_factory=set)


class Tally:
    """Weights are chances, or counts if there are `samples`."""

    def __init__(self, rules: Rules) -> None:
        self.signs = harm_signs(rules)
        self.samples = 0
        self.first: Run | None = None
        self.damage = _weighed()
        # The first roll of each name by each roller, and the changes by whom they befell and what changed.
        self.rolls: defaultdict[tuple[str, str], RollTally] = defaultdict(RollTally)
        self.changes: defaultdict[tuple[str, str], Weighed] = defaultdict(_weighed)
        self.skipped: dict[Skip, None] = {}

    def add(self, run: Run, weight: Fraction) -> None:
        self.first = self.first or run
        rolls = [each for each in run.log if isinstance(each, Roll)]
        self.skipped |= dict.fromkeys([*run.skipped, *(skip for each in rolls for skip in each.skipped)])
        seen = set()
        for roll in rolls:
            if (key := (roll.frame.me.name, roll.name)) not in seen:
                seen.add(key)
                self._add_roll(self.rolls[key], roll, weight)
        befores: dict[Any, Any] = {}
        afters = {}
        for who, what, before, after, _ in run.changes:
            befores.setdefault((who, what), before)
            afters[who, what] = after
        harm = _weighed()
        for (who, what), after in afters.items():
            if (before := befores[who, what]) == after:
                continue
            numbers = all(type(each) in (int, Fraction) for each in (before or 0, after or 0))
            change = tidy((after or 0) - (before or 0)) if numbers else label(after)
            self.changes[who.name, what][change] += weight
            if not isinstance(change, str) and who in run.orders.targets:
                harm[who.id] += self.signs.get(what, 0) * change
        self.damage[tidy(sum(each for each in harm.values() if each > 0))] += weight

    @staticmethod
    def _add_roll(tally: RollTally, roll: Roll, weight: Fraction) -> None:
        tally.totals[roll.total] += weight
        tally.verdicts[roll.succeeded] += weight
        if roll.outcome:
            tally.outcomes[roll.outcome.name] += weight
        tally.touched |= roll.dice_changed or roll.kept != 0 or bool(roll.late)
        tally.scales.add(tuple(roll.scales))

    def chance(self, weight: Fraction) -> Fraction:
        return weight / (self.samples or 1)

    def odds(self, weights: Weighed) -> Odds:
        return Odds(of_chances({value: self.chance(weight) for value, weight in weights.items()}))

    def chance_interval(self, chance: Fraction) -> list[float]:
        """Wilson's, which holds up near 0 and 1."""
        pull = _Z**2 / self.samples
        reach = sqrt(pull * chance * (1 - chance) + pull**2 / 4)
        return [round(max(0, min(1, (chance + pull / 2 + side) / (1 + pull))), 6) for side in (-reach, reach)]

    def mean_interval(self, odds: Odds) -> list[float]:
        spread = sum((total - odds.mean) ** 2 * chance for total, chance in odds.distribution.items())
        reach = _Z * sqrt(spread / max(1, self.samples - 1))
        return [round(odds.mean + side, 6) for side in (-reach, reach)]

    def success(self, who: str, name: str | None = None) -> tuple[str, Fraction] | None:
        """The first roll by `who` that is always judged, and the chance that it is made and succeeds."""
        for (roller, rolled), each in self.rolls.items():
            if roller == who and name in (None, rolled) and None not in each.verdicts:
                return rolled, self.chance(each.verdicts.get(True, Fraction(0)))
        return None


def mean_change(changes: Weighed) -> Number | None:
    """None where it is no number that changes."""
    return (
        None if any(isinstance(each, str) for each in changes) else sum(by * weight for by, weight in changes.items())
    )
