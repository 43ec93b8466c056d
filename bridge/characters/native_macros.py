"""A character's macros as plain VTT rolls, which work with no bridge."""

import re
from collections.abc import Sequence
from typing import Any

from rulebridge.bridge.characters.macros import actions_of, rolls_of
from rulebridge.dsl import model as m
from rulebridge.dsl.native.rolls import native_roll
from rulebridge.dsl.runtime.run import Frame


def native_macros(frame: Frame, dialect: str, advantages: Sequence[int]) -> dict[str, Any]:
    """`advantages` are the levels to write beside the plain roll. `not_carried` lists each loss with its rolls."""
    macros, losses, me = [], dict[str, list[str]](), frame.me
    for name, rule in rolls_of(frame).items():
        plain = native_roll(me, rule, dialect)
        for loss in plain.left_out:
            losses.setdefault(loss, []).append(name)
        levels = [(each, native_roll(me, rule, dialect, each)) for each in advantages if each]
        for level, roll in [(0, plain), *(each for each in levels if each[1].formula != plain.formula)]:
            if roll.formula is not None:
                label = name + _level_words(level)
                text = _macro(dialect, roll.formula, f"{me.name}: {label}", _sets_order(frame, rule))
                macros.append({"label": label, "formula": roll.formula, "macro": text})
    if actions := [each.label for each in actions_of(frame, {})]:
        losses["actions: their costs, targets and results need the bridge"] = actions
    return {"macros": macros, "not_carried": [{"what": what, "in": names} for what, names in losses.items()]}


def _level_words(level: int) -> str:
    word = "Advantage" if level > 0 else "Disadvantage"
    return "" if not level else f" with {word}" if abs(level) == 1 else f" with {word} {abs(level)}"


def _sets_order(frame: Frame, rule: m.RollRule) -> bool:
    turns = frame.run.rules.turns
    return turns is not None and turns.keys[0].meaning is rule


def _macro(dialect: str, formula: str, title: str, tracked: bool) -> str:
    # Neither VTT has an escape that lasts, so a title keeps only what is inert in both.
    words = " ".join(re.sub(r"[!-&(-+/<-@\[-`{-~\x00-\x1f\x7f-\x9f]", " ", title).split())
    if dialect == "foundry":
        return f"/r {formula} # {words}"
    return f"&{{template:default}} {{{{name={words}}}}} {{{{Roll=[[ {formula}{' &{tracker}' * tracked} ]]}}}}"
