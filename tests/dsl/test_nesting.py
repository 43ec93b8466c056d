"""Brackets of every sort meet the limit that docs/limits.md states."""

import pytest

from rulebridge.bridge.host import scratch_table
from rulebridge.dsl.api import roll
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load


def nested(depth, opener="(", closer=")"):
    return opener * depth + "1" + closer * depth


def in_a_command(text):
    table = scratch_table(load("game tiny"))
    if error := table.play(f"roll {text}").get("error"):
        raise RuleError(error["code"], error["message"])


WAYS = [roll, in_a_command, lambda text: load(f"value V = {text}"), lambda text: load(f'action go: say "{{{text}}}"')]


@pytest.mark.parametrize("way", WAYS)
def test_forty_deep_is_the_most(way):
    way(nested(40))
    way("+".join([nested(2)] * 50))
    for text in (nested(41), nested(900), nested(900, "[", "]"), nested(300, "1d(", ")"), nested(300, "abs(", ")")):
        with pytest.raises(RuleError, match="more than 40 deep") as caught:
            way(text)
        assert caught.value.code == "limit"


def test_roll20s_brackets_count_too():
    with pytest.raises(RuleError, match="more than 40 deep"):
        roll(nested(41, "[[", "]]"), dialect="roll20")
