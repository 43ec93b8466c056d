"""Finds the bonuses and values that need not be worked out anew for every roll."""

from functools import cache

from rulebridge.dsl.checker import model as m
from rulebridge.dsl.runtime.roll import Part
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.formulas import Expr

_PLAIN = (f.Number, f.Sum, f.Negative, f.Arithmetic, f.Compare, f.Logic, f.Not, f.Choice, f.Labelled, f.Cap)
_MATHS = {m.Slot("builtin", key) for key in ("floor", "ceil", "round", "abs", "min", "max")}


def mark_shortcuts(rules: m.Rules) -> None:
    for value in rules.values.all():
        value.changeable = value.sort != "resource" and any(
            each.line.lowest or each.line.highest for each in value.variants
        )
    for hook in rules.hooks:
        for aim in hook.aims if isinstance(hook.line, s.Effect) else ():
            if isinstance(aim.target, m.Value):
                aim.target.changeable = True

    def from_sheet(node: Expr | None) -> bool:
        return all(
            on_sheet(each.meaning)
            if isinstance(each, f.Name)
            else each.function.meaning in _MATHS
            if isinstance(each, f.Call)
            else isinstance(each, _PLAIN)
            for each in (node.walk() if node else ())
        )

    def on_sheet(meaning: object) -> bool:
        return isinstance(meaning, m.Value) and is_own(meaning)

    @cache
    def is_own(value: m.Value) -> bool:
        formulas = (formula for each in value.variants for formula in (each.formula, each.line.starts))
        plain = value.sort in ("stat", "value", "resource") and not value.changeable
        return plain and all(map(from_sheet, formulas)) and (value.cap is None or is_own(value.cap))

    for hook in filter(_is_plain_bonus, rules.hooks):
        if hook.fixed is not None and not hook.conditions:
            hook.ready = Part(hook.label, hook.fixed, hook.place)
        else:
            try:
                hook.from_sheet = all(map(from_sheet, (hook.line.amount, *hook.conditions)))
            except RecursionError:
                hook.from_sheet = False


def _is_plain_bonus(hook: m.Hook) -> bool:
    line, feature = hook.line, hook.feature
    if feature is None or not hook.aims or getattr(line, "kind", "") != "add" or hook.in_steps:
        return False
    ifs = hook.reach, hook.limit, line.then_ends, line.best_of, feature.suppressible, feature.one_for_each
    return not any(ifs) and not any(aim.guards or aim.bars for aim in hook.aims)
