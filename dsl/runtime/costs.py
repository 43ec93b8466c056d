"""Pays for actions and options, with the extras and waivers that rules add."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rulebridge.dsl import model as m
from rulebridge.dsl.errors import Refused, Undecided
from rulebridge.dsl.runtime import hooks, resources, routines, values
from rulebridge.dsl.runtime.run import Cancelled, Frame, Probed, Savepoint
from rulebridge.dsl.runtime.things import Number, Words, declared, wrong_kind
from rulebridge.dsl.runtime.world import Entity
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.formulas import Name


class Waiver(NamedTuple):
    hook: m.Hook
    frame: Frame
    currency: Any
    # None waives all of it.
    amount: Number | None


def currency_of(frame: Frame, name: Name) -> Any:
    meaning = name.meaning
    if isinstance(meaning, m.Slot):
        meaning = declared(frame.run.rules.values, name.evaluate(frame))
        if not isinstance(meaning, m.Value | m.Routine):
            raise wrong_kind(name.span, "a resource")
    return meaning


def charge(frame: Frame, line: s.Statement, priced_as: Any, words: Words) -> None:
    """Pay a line's `costs`. Its waivers stay open for any `spend` among its steps."""
    bill = [(cost.currency, frame, cost.amount) for cost in line.costs]
    frame.act.waivers = []
    for held_rule in hooks.in_force(frame.me, "cost", priced_as) if priced_as else ():
        if inner := hooks.admit(held_rule, frame, words):
            change = held_rule.hook.line
            assert isinstance(change, s.CostChange)
            if change.waives:
                amount = values.number(inner, change.amount) if change.amount else None
                frame.act.waivers.append(Waiver(held_rule.hook, inner, currency_of(inner, change.currency), amount))
            else:
                bill.append((change.currency, inner, held_rule.hook.amount))
                hooks.use(held_rule.hook, inner)
    for name, payer, amount_node in bill:
        pay(frame, currency_of(payer, name), values.number(payer, amount_node), name)


def pay(frame: Frame, currency: Any, amount: Number, name: Name) -> None:
    act = frame.act
    for waiver in [each for each in act.waivers if each.currency is currency and each.frame.them is frame.me]:
        if amount > 0:
            amount = 0 if waiver.amount is None else amount - waiver.amount
            act.waivers = [each for each in act.waivers if each is not waiver]
            hooks.use(waiver.hook, waiver.frame)
            frame.run.say(f"{waiver.hook.label} waives {currency.name}.", None if frame.me.hidden else "")
    if amount <= 0 or frame.run.waives("cost"):
        return
    hooks.refuse_if_banned(frame, "forbid spending", currency, f"spend {currency.name}")
    if isinstance(currency, m.Routine):
        routines.invoke(frame.copy(), currency, {"amount": amount}, span=name.span)
    else:
        resources.spend(frame, currency, amount, name.span)


def plainly_short(who: Entity, option: m.Hook) -> bool:
    """Most options are out of reach for want of a resource that starts at 0, which is quicker to see than to try."""
    for cost in option.line.costs:
        resource = cost.currency.meaning
        if (
            isinstance(resource, m.Value)
            and isinstance(cost.amount, f.Number)
            and not hooks.in_force(who, "cost", option.key)
        ):
            variant = values.variant_of(who, resource)
            if variant is None:
                return True
            have = who.fields.get(
                resource.field, None if variant.line.max_entered else getattr(variant.line.starts, "value", None)
            )
            if (
                type(have) is int
                and have < cost.amount.value
                and resource.sort == "resource"
                and not variant.line.lowest
            ):
                return True
    return False


def can_begin(frame: Frame, attempt: Callable[[], Any]) -> bool:
    """Try something up to its first die or question, and take it all back. False if the rules refuse it."""
    run = frame.run
    start, was_probing, secrets = Savepoint(frame), run.probing, run.secrets
    run.probing = True
    try:
        attempt()
    except (Refused, Undecided):
        return False
    except (Probed, Cancelled):
        pass
    finally:
        run.probing, run.secrets = was_probing, secrets
        start.restore()
    return True
