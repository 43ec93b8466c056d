"""Options that are offered by turns until everyone has passed."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.runtime import costs, events, hooks
from rulebridge.dsl.runtime.questions import PASS, Question, ask, would_pass
from rulebridge.dsl.runtime.run import Frame, Probed, Run
from rulebridge.dsl.runtime.secrecy import Line
from rulebridge.dsl.runtime.things import Words, label
from rulebridge.dsl.runtime.world import Entity, HeldRule


@dataclass
class Occasion:
    frame: Frame
    phase: str
    target: Any
    words: Words
    # Each entity may take each option once.
    taken: set[tuple[Entity, str]] = field(default_factory=set)

    def told(self, who: Entity) -> str:
        """What is going on, with no NPC's number. Only the GM is shown the prompt of a blind roll."""
        frame, roll = self.frame, self.frame.roll
        if roll and roll.rule is self.target:
            whose = f"{frame.me.name}'s {roll.name}"
            return (
                f"Before {whose}" if roll.total is None else whose if roll.secret else f"{whose} is {label(roll.total)}"
            )
        moment = "Before" if self.phase.endswith("before") else "On"
        return f"{moment} {self.target.name}" + ("" if who is frame.me else f" ({frame.me.name})")


class Offer(NamedTuple):
    held_rule: HeldRule
    frame: Frame
    occasion: Occasion


def exchange(occasions: list[Occasion]) -> None:
    run = occasions[0].frame.run
    if run.probing:
        raise Probed
    # What the GM waives for an action is not waived for the options on it.
    waived, run.orders.waived = run.orders.waived, frozenset()
    try:
        _go_round(run, occasions)
    finally:
        run.orders.waived = waived


def _go_round(run: Run, occasions: list[Occasion]) -> None:
    seats = list(dict.fromkeys(each.frame.me for each in occasions))
    passed: set[Entity] = set()
    while True:
        open_to = _available(occasions, passed)
        seats += [who for who in open_to if who not in seats]
        who = next((each for each in seats if each in open_to), None)
        if who is None:
            return
        at = seats.index(who) + 1
        seats = seats[at:] + seats[:at]
        offer = _put_to(who, open_to[who])
        if offer is None:
            passed.add(who)
            continue
        hook = offer.held_rule.hook
        repeatable = hook.limit and hook.limit.per == "action"
        offer.occasion.taken |= {(who, key) for key in (*hook.rivals, *([] if repeatable else [hook.key]))}
        passed.clear()
        run.tell_all(f"{who.name} uses {hook.label}.")
        events.perform(offer.held_rule, offer.frame, hook.key)


def _available(occasions: list[Occasion], passed: set[Entity]) -> dict[Entity, list[Offer]]:
    found: dict[Entity, list[Offer]] = {}
    for occasion in occasions:
        frame, named = occasion.frame, set(occasion.taken)
        # Of two options with one name, the later pack's is offered.
        for held_rule in sorted(
            hooks.in_force(frame.me, occasion.phase, occasion.target), key=lambda each: -each.hook.pack.rank
        ):
            hook, who = held_rule.hook, held_rule.holding.entity
            if who in passed or would_pass(frame.run, who, hook.key) or costs.plainly_short(who, hook):
                continue
            frame.run.step(None)
            spent = (who, hook.key) in named or any((who, key) in occasion.taken for key in hook.rivals)
            if spent or (hook, who) in frame.run.running:
                continue
            inner = hooks.admit(held_rule, frame, occasion.words)
            if inner and not hooks.banned(inner, "forbid", hook.key) and _affordable(held_rule, inner):
                named.add((who, hook.key))
                found.setdefault(who, []).append(Offer(held_rule, inner, occasion))
    return {who: sorted(each, key=lambda offer: offer.held_rule.hook.order) for who, each in found.items()}


def _affordable(held_rule: HeldRule, frame: Frame) -> bool:
    trial = frame.copy()
    trial.names = {}
    try:
        return costs.can_begin(trial, lambda: events.perform(held_rule, trial, held_rule.hook.key))
    except RuleError as error:
        if error.code == "limit":
            raise
        # A broken option must not stop the roll that it is offered on.
        warning = Line(f"{held_rule.hook.label} ({held_rule.hook.place}) is not offered: {error.message}")
        frame.run.warnings += [warning] if warning not in frame.run.warnings else []
        return False


def _put_to(who: Entity, offers: list[Offer]) -> Offer | None:
    labels = [each.held_rule.hook.label for each in offers]
    by_label = {
        name if labels.count(name) == 1 else f"{name} for {each.occasion.frame.me.name}": each
        for name, each in zip(labels, offers, strict=True)
    }
    prompt = "; ".join(dict.fromkeys(each.occasion.told(who) for each in offers)) + "."
    details = {name: _price(each) for name, each in by_label.items() if each.held_rule.hook.line.costs}
    answer = ask(offers[0].frame.run, Question(who, "offer", "offer", prompt, [*by_label, PASS], [PASS], 1, details))
    return by_label.get(answer[0]) if answer else None


def _price(offer: Offer) -> str:
    return "costs " + ", ".join(
        cost.amount.span.to(cost.currency.span).text for cost in offer.held_rule.hook.line.costs
    )
