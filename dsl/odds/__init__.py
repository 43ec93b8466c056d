"""Exact distributions, from the same checked tree that rolls are made from."""

import sys
from types import ModuleType

from rulebridge.dsl.api import Formula, Values
from rulebridge.dsl.model import Rules
from rulebridge.dsl.odds.result import Odds
from rulebridge.dsl.odds.rolls import weigh_roll
from rulebridge.dsl.runtime import rolling

__all__ = ["Odds", "odds", "odds_of"]


def odds(formula: str, values: Values | None = None, *, rules: Rules | None = None, dialect: str | None = None) -> Odds:
    return odds_of(Formula(formula, values, rules=rules, dialect=dialect))


def odds_of(formula: Formula) -> Odds:
    return Odds(weigh_roll(rolling.of_formula(formula.frame(), formula.tree, formula.text)))


class _CallablePackage(ModuleType):
    """Python binds `rulebridge.dsl.odds` to this package once it is imported, so the package must be the function."""

    __call__ = staticmethod(odds)


sys.modules[__name__].__class__ = _CallablePackage
