"""What the readback says of a one-line effect translates back to the same rule."""

import re

import pytest

from rulebridge.dsl.explain.readback import read_line
from rulebridge.dsl.loading import load
from rulebridge.dsl.sentences import advise
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.source import Source
from tests.dsl.sentences.probing import RULES, game

FILES = [
    Source(each.name, each.read_text(encoding="utf-8"), "Cookbook")
    for each in sorted(RULES.glob("homebrew/cookbook/*.rules"))
]
COOKBOOK = load(*game()[0], *FILES, like=game()[1])
EFFECTS = [
    line
    for pack in COOKBOOK.packs
    for feature in pack.lines
    if pack.name == "Cookbook" and isinstance(feature, s.FeatureLine)
    for line in feature.body
    if isinstance(line, s.Effect | s.Forbid | s.CostChange)
]


def plain(text):
    return re.sub(r"[\s_]+", " ", text).casefold()


def test_there_are_enough_to_tell():
    assert len(EFFECTS) > 15


@pytest.mark.parametrize("line", EFFECTS, ids=lambda line: line.span.text)
def test_a_readback_translates_to_its_rule(line):
    said, (own, start, end) = read_line(COOKBOOK, line).text, line.span
    edited = Source(own.name, own.text[:start] + said + own.text[end:], own.pack)
    (found,) = advise(edited, [each for each in COOKBOOK.sources if each is not own], COOKBOOK)
    assert found.certain, f"{said} {found.error.message}"
    assert plain(found.fixes[0].title) == plain(f"Write {line.span.text}")
