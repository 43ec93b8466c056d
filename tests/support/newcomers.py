"""The lines of tests/dsl/checker/lines.txt, each as a house file of its game."""

from functools import cache
from pathlib import Path

from rulebridge.bridge.packs import finding
from rulebridge.dsl.checker.warnings import warnings
from rulebridge.dsl.errors import BadRules
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.source import Source


def _lines():
    for line in (Path(__file__).parents[1] / "dsl/checker/lines.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            game, heading = line[1:].split("] ")
        elif line and not line.startswith("#"):
            rule, _, said = line.partition(" => ")
            body = "".join(f"    {each.replace('> ', '    ', each.startswith('> '))}\n" for each in rule.split("; "))
            yield f"{game}: {rule}", game, f"{heading}:\n{body}", said


LINES = list(_lines())


@cache
def game_rules(game):
    return load(*finding.complete([], game, tests=True))


def with_house(game, text):
    return load(*game_rules(game).sources, Source("house.rules", text), like=game_rules(game))


def diagnosed(game, text):
    try:
        return warnings(with_house(game, text), lambda source: source.name == "house.rules")
    except BadRules as bad:
        return list(bad.diagnostics)
