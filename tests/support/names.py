"""Every word that the language and the shipped rules have. `names_1_0.json` is this for release 1.0: never edit it."""

from rulebridge.bridge.packs import finding
from rulebridge.dsl.checker import builtins
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.line_parser import keywords
from rulebridge.dsl.syntax.names import RESERVED

SHIPPED = {"amahara": [], "paradigm": ["stand-ins", "cookbook"], "shadows": [], "stathex": []}


def shipped(game):
    return load(*finding.complete([], game, SHIPPED[game]))


def of_language():
    return {
        "keywords": set(keywords()),
        "names": set(builtins.NAMES),
        "functions": set(builtins.FUNCTIONS),
        "events": set(builtins.EVENTS),
        "fixed": {*RESERVED, *builtins.KINDS, *builtins.SORTS},
    }


def of_rules(rules):
    indexes = {sort: getattr(rules, sort).all() for sort in ("features", "values", "routines", "functions", "rolls")}
    found = {
        sort: {each.key for each in things if not getattr(each, "cap_of", None)} for sort, things in indexes.items()
    }
    found |= {sort: set(getattr(rules, sort)) for sort in ("roll_words", "kind_words", "symbols", "options")}
    return found | {"tags": {tag for each in rules.values.all() for tag in each.tags}}
