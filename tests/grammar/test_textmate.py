"""The grammar keeps to what Python's regular expressions and Oniguruma share, so it can be tried here."""

import json
import re

import pytest

from rulebridge.dsl.syntax.line_parser import keywords
from rulebridge.grammar import FOLDER

GRAMMAR = json.loads((FOLDER / "rules.tmLanguage.json").read_text(encoding="utf-8"))


def flattened(rule):
    if "include" in rule:
        return flattened(GRAMMAR["repository"][rule["include"].removeprefix("#")])
    return [rule] if "match" in rule else [each for inner in rule["patterns"] for each in flattened(inner)]


def scopes(line):
    """As TextMate does it: the earliest match wins, and of those the first listed."""
    at, found = 0, {}
    while matches := [
        (hit, rule) for rule in flattened(GRAMMAR) if (hit := re.compile(rule["match"]).search(line, at))
    ]:
        hit, rule = min(matches, key=lambda pair: pair[0].start())
        for group, capture in rule.get("captures", {"0": rule}).items():
            found[hit[int(group)].strip()] = capture["name"].removesuffix(".rulebridge")
        at = hit.end()
    return found


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('melee form "Soft #1":', {"melee form": "storage.type", '"Soft #1"': "entity.name.type"}),
        (
            "    +2D10kh1 to d6_bonus",
            {"+": "keyword.operator", "2D10kh1": "constant.numeric.dice", "to": "keyword.other"},
        ),
        (
            "    GAIN 1 note # why",
            {"GAIN": "keyword.control", "1": "constant.numeric", "# why": "comment.line.number-sign"},
        ),
        ("    note “a when b”", {"note": "keyword.control", "“a when b”": "string.quoted.double"}),
        ("    > roll as Ann", {">": "keyword.control", "roll as Ann": "string.unquoted.command"}),
    ],
)
def test_scopes(line, expected):
    assert scopes(line) == expected


def test_every_keyword_of_the_language_is_coloured():
    for word in keywords():
        found = scopes(f"    x {word} x") | scopes(f"    {word} x")
        assert found.get(word, "").startswith("keyword"), word
