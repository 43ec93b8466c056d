"""Values, features, rolls and actions as a page draws them. `player` is the reader, and None is the GM."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from rulebridge.bridge.characters import macros
from rulebridge.bridge.queries import shapes
from rulebridge.bridge.table import sheets
from rulebridge.dsl import model as m
from rulebridge.dsl.errors import RuleError, Undecided
from rulebridge.dsl.explain.readback import read_line
from rulebridge.dsl.runtime import details, rolling, routines, values
from rulebridge.dsl.runtime.roll import Part, Roll, Term
from rulebridge.dsl.runtime.run import Cancelled, Frame, Probed, Run, Savepoint
from rulebridge.dsl.runtime.secrecy import Secret, Withheld, is_for_gm, reason
from rulebridge.dsl.runtime.things import Number, TypedDice, distinguishing, label, to_json
from rulebridge.dsl.runtime.world import Holding
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.names import key_of, quoted, spoken, written
from rulebridge.dsl.syntax.source import Span

MOST_CHOICES = 200
# Numbers and dice, which quotes would turn into words.
_BARE = re.compile(r"-?[0-9]+([./][0-9]+)?|[0-9]*d[0-9]+[-+*/!0-9a-z]*", re.IGNORECASE)
# Refusals that hold whatever the target.
_OBSTACLES = ("used_up", "cannot_pay", "forbidden", "no_choice", "unset")
# The page shows these in other ways.
_NOT_READ = (s.Note, s.Flag, s.Given, s.OneForEach, s.Stacks, s.Require, s.Warn)
_readings: WeakKeyDictionary[m.Feature, list[str]] = WeakKeyDictionary()


def afresh(frame: Frame) -> Frame:
    """With steps of its own to spend, so that a long sheet never meets one command's limit."""
    return Run(frame.run.world, frame.run.dice, frame.run.orders).frame(frame.me)


def reference(thing: m.N, index: m.Index[m.N]) -> str:
    """How a command names it: with its kind or its pack, where others share its name."""
    names = [thing.name, *([f"{thing.kind.name} {thing.name}"] if isinstance(thing, m.Feature) else [])]
    for pack in (None, thing.pack.name):
        for name in names:
            if index.visible(key_of(name), None, pack) == [thing]:
                return f"{quoted(pack)}.{quoted(name)}" if pack else quoted(name)
    return quoted(thing.name)


def choices_json(frame: Frame, choices: s.Choices | None, player: str | None) -> list[Any] | None:
    """None where they must be typed: too many, not yet known, or telling of an NPC's numbers."""
    try:
        found = frame.run.watch.known(player, details.choices_of, frame, choices) if choices else None
    except RuleError:
        return None
    if found is None or len(found) > MOST_CHOICES:
        return None
    return list(map(to_json, found))


def fields_json(frame: Frame, wanted: Iterable[m.Value], player: str | None) -> list[shapes.Field]:
    """A resource carries its maximum, which is not listed apart."""
    return [found for each in wanted if not each.cap_of and (found := field_json(afresh(frame), each, player))]


def field_json(frame: Frame, value: m.Value, player: str | None) -> shapes.Field | None:
    """None if it comes from a number that this reader may not know."""
    return frame.run.watch.known(player, _field_json, frame, value, player)


def _field_json(frame: Frame, value: m.Value, player: str | None) -> shapes.Field:
    me = frame.me
    variant = values.variant_of(me, value) or value.variants[-1]
    found: shapes.Field = {
        "name": value.name,
        "key": value.key,
        "sort": variant.sort,
        "tags": [each.key for each in variant.line.tags] or sorted(value.tags),
        "value": _amount(frame, value),
        "choices": choices_json(frame, variant.line.choices, player),
        "entered": me.has_entered(value),
        "needed": variant.must_be_entered,
    }
    if value.cap and (cap := values.variant_of(me, value.cap)):
        found |= {"max": _amount(frame, value.cap), "needed": cap.must_be_entered, "max_entered": cap.sort == "stat"}
        value, variant = value.cap, cap
    if variant.sort == "stat":
        # What is typed, before any rule adds to it.
        found["base"] = _amount(frame, value, values.base)
    return found


def _amount(frame: Frame, value: m.Value, read: Callable[[Frame, m.Value, Span], Any] = values.read) -> Any:
    try:
        return to_json(read(frame, value, value.span))
    except RuleError:
        # The sheet's warnings say why.
        return None


def feature_json(rules: m.Rules, feature: m.Feature, player: str | None) -> shapes.Described:
    closed = player is not None and is_for_gm(feature)
    return {
        "name": feature.name,
        "ref": reference(feature, rules.features),
        "kind": feature.kind.name,
        "pack": feature.pack.name,
        "notes": [] if closed else feature.notes,
        "says": [] if closed else _says(rules, feature),
        "unofficial": "unofficial" in feature.flags,
        "placeholder": "placeholder" in feature.flags,
        "stackable": feature.most is not None,
        "one_for_each": feature.one_for_each,
        "chooses": bool(feature.givens),
    }


def _says(rules: m.Rules, feature: m.Feature) -> list[str]:
    if feature not in _readings:
        lines = (line for _, owner in feature.lines for line in owner.body if not isinstance(line, _NOT_READ))
        _readings[feature] = [text for line in lines for text in read_line(rules, line).lines()]
    return _readings[feature]


def holdings_json(frame: Frame, player: str | None) -> list[shapes.Holding]:
    return [_holding_json(each, player) for each in sheets.listed_holdings(frame.me)]


def _holding_json(holding: Holding, player: str | None) -> shapes.Holding:
    world, own = holding.entity.world, distinguishing(holding)
    found = feature_json(world.rules, holding.feature, player)
    which = found["ref"] if own is None or isinstance(own, Secret) else f"{found['ref']} {typed(to_json(own))}"
    return {
        **sheets.holding_json(holding, player),
        **found,
        "which": which,
        "off": world.is_off(holding.feature),
        "granted": holding.field is None,
    }


def typed(thing: Any) -> str:
    """A value from `to_json`, as a command spells it."""
    if isinstance(thing, bool):
        return label(thing)
    return str(thing) if _BARE.fullmatch(str(thing)) else quoted(str(thing))


def planned_roll_json(frame: Frame, name: str, rule: m.RollRule, player: str | None) -> shapes.RollLine:
    """`formula` has this character's numbers filled in, and every effect that is in force."""
    found: shapes.RollLine = {
        "name": name,
        "ref": " ".join(written(each.text) for each in rule.line.words),
        "kind": rule.kind,
        "formula": None,
        "advantage": 0,
        "why": None,
        "details": [],
    }
    frame = afresh(frame)
    frame.run.probing = True
    try:
        return frame.run.watch.known(player, _planned, frame, rule, found) or found
    except RuleError as error:
        return {**found, "why": reason(error, frame.run.watch, player)}
    except Probed:
        return found


def _planned(frame: Frame, rule: m.RollRule, blank: shapes.RollLine) -> shapes.RollLine:
    roll = rolling.begin(frame, rule)
    rolling.plan(roll)
    if details := _unknown_facts(roll):
        return {**blank, "details": details}
    return {**blank, "formula": _outline(roll), "advantage": roll.advantage}


def _unknown_facts(roll: Roll) -> list[shapes.Detail]:
    """What only its roller can say, such as the size of a pool."""
    meanings = dict.fromkeys(
        each.meaning for each in roll.formula.walk() if isinstance(each, f.Name) and isinstance(each.meaning, m.Value)
    )
    facts = (each for each in meanings if each.sort == "fact" and not each.variants[-1].formula)
    return [{"name": each.name, "key": each.key, "default": None, "choices": None, "needed": True} for each in facts]


def _outline(roll: Roll) -> str:
    dice: list[str] = []
    fixed: Number = 0
    for term in roll.terms:
        if isinstance(term, Part):
            fixed += term.value
        elif term.formula.has_dice:
            dice.append(_filled_in(term, term.formula))
        elif isinstance(amount := term.formula.evaluate(term.frame), TypedDice):
            dice.append(amount.name)
        else:
            fixed += values.as_number(term.frame, amount, term.formula.span)
    pieces = [*dice, *([label(fixed)] if fixed or not dice else [])]
    text = re.sub(r"\+ - ?", "− ", " + ".join(pieces))
    for scale in roll.scales:
        text = (
            f"({text}) × {label(scale.amount)}"
            if scale.kind == "multiply"
            else f"{text}, {scale.kind} {label(scale.amount)}"
        )
    return text


def _filled_in(term: Term, node: f.Expr) -> str:
    """`(STR + Brawl)d10` as `5d10`, and a choice between dice as the dice that it comes to."""
    with suppress(Undecided):
        if not node.has_dice:
            return label(node.evaluate(term.frame))
        if isinstance(node, f.Choice) and not node.condition.has_dice:
            return _filled_in(term, node.then if node.condition.evaluate(term.frame) else node.otherwise)
    text, at = "", node.span.start
    for inner in sorted(node.children(), key=lambda each: each.span.start) if node.has_dice else ():
        if not isinstance(inner, f.Number) and at <= inner.span.start and inner.span.end <= node.span.end:
            text += node.span.source.text[at : inner.span.start] + _filled_in(term, inner)
            at = inner.span.end
    return " ".join((text + node.span.source.text[at : node.span.end]).split())


def actions_json(
    frame: Frame, player: str | None, gm_only: bool = False, among: Iterable[m.Routine] | None = None
) -> list[shapes.Action]:
    routines = frame.run.rules.routines.all() if among is None else among
    actions = (each for each in routines if each.sort == "action" and each.gm_only == gm_only)
    held = ((each, values.variant_of(frame.me, each)) for each in actions)
    return [_action_json(afresh(frame), routine, variant, player) for routine, variant in held if variant]


def _action_json(frame: Frame, routine: m.Routine, variant: m.RoutineVariant, player: str | None) -> shapes.Action:
    line, owner = variant.line, variant.feature
    costs = [cost.amount.span.to(cost.currency.span).text for cost in line.costs]
    if line.limit:
        count = line.limit.count
        times = {1: "once", 2: "twice"}.get(getattr(count, "value", 0), f"{count.span.text} times")
        costs.append(f"{times} per {line.limit.period.text}")
    frame.holding = frame.me.active.get(owner) if owner else None
    return {
        "name": routine.name,
        "ref": reference(routine, frame.run.rules.routines),
        "from": owner.name if owner and sheets.is_listed(owner) else None,
        "cost": spoken(", ".join(costs)),
        "notes": [] if player is not None and owner and is_for_gm(owner) else variant.notes,
        "details": [_detail_json(frame, key, given, player) for key, given in variant.givens.items()],
        "aimed": macros.aims(frame.me, line, {routine}),
        "builds": any(_sets_a_stat(each) for each in line.walk()),
        "why": _obstacle(frame, routine, variant, player) if frame.me.id else None,
    }


def _sets_a_stat(step: s.Statement) -> bool:
    """As levelling up does."""
    return isinstance(step, s.Assign) and m.sort_of(step.place) == "stat"


def _detail_json(frame: Frame, key: str, given: s.Given, player: str | None) -> shapes.Detail:
    usual = None
    if given.default and not given.default.has_dice:
        with suppress(RuleError):
            usual = to_json(frame.run.watch.known(player, given.default.evaluate, frame))
    return {
        "name": given.name.text,
        "key": key,
        "default": usual,
        "choices": choices_json(frame, given.choices, player),
        "needed": not (given.default or given.choices),
    }


def _obstacle(frame: Frame, routine: m.Routine, variant: m.RoutineVariant, player: str | None) -> str | None:
    """Where its first detail is a choice, such as a manner of attack, one that works is enough."""
    ways: list[dict[str, Any]] = []
    for key, given in list(variant.givens.items())[:1]:
        with suppress(RuleError):
            choices = frame.run.watch.known(player, details.choices_of, frame, given.choices) if given.choices else None
            ways = [{key: each} for each in choices or ()]
    reasons = []
    for way in ways if 0 < len(ways) <= MOST_CHOICES else [{}]:
        if (why := _refusal(afresh(frame), routine, way, player)) is None:
            return None
        reasons.append(why)
    return reasons[0]


def _refusal(frame: Frame, routine: m.Routine, given: dict[str, Any], player: str | None) -> str | None:
    start = Savepoint(frame)
    frame.run.probing = True
    try:
        routines.invoke(frame, routine, given)
    except RuleError as error:
        return reason(error, frame.run.watch, player) if error.code in _OBSTACLES else None
    except (Probed, Cancelled, Withheld):
        pass
    finally:
        start.restore()
    return None
