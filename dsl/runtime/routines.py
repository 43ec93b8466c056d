"""Runs actions, procedures, events and costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from rulebridge.dsl import limits
from rulebridge.dsl.checker import model as m
from rulebridge.dsl.errors import Refused, RuleError, Undecided, listed
from rulebridge.dsl.runtime import costs, events, features, hooks, values
from rulebridge.dsl.runtime.numbers import whole
from rulebridge.dsl.runtime.questions import choose
from rulebridge.dsl.runtime.run import Act, Cancelled, Frame, Stopped
from rulebridge.dsl.runtime.things import Secret, TypedDice, Words, as_list, is_same, label, truth, words_of
from rulebridge.dsl.runtime.world import Entity
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.names import spoken
from rulebridge.dsl.syntax.source import Span


def variant_for(frame: Frame, routine: m.Routine, span: Span | None) -> m.Variant:
    variant = values.variant_of(frame.me, routine)
    if (
        variant
        and variant.feature
        and variant.feature.suppressible
        and (rival := hooks.suppressor(frame, variant.feature))
    ):
        raise Refused("forbidden", f"{rival} switches off {variant.feature.name}.", span)
    if variant is None:
        owners = listed(dict.fromkeys(each.feature.name for each in routine.variants if each.feature))
        raise Refused(
            "not_held", f"{frame.me.name} cannot {routine.name}.", span, f"It comes with {owners}, if switched on."
        )
    return variant


def invoke(
    frame: Frame,
    routine: m.Routine,
    given: Mapping[str, Any],
    loose: Sequence[Any] = (),
    free: bool = False,
    span: Span | None = None,
) -> Any:
    """`frame` is the routine's own. `loose` arguments fill its details in order, each where it fits."""
    variant = variant_for(frame, routine, span)
    if routine.sort == "action":
        held = frame.holding.feature if frame.holding else None
        frame.act = Act(routine, held if held and held.kind.key != "sort" else frame.act.routine)
        frame.targets = list(frame.targets)
    frame.holding = frame.me.active.get(variant.feature) if variant.feature else None
    frame.names, frame.them, frame.tray = {}, frame.me, None
    owner = variant.feature.name if variant.feature and variant.feature.pack is not m.BUILT_IN else ""
    with hooks.inside(frame, routine.name, span or routine.span, owner), events.facts(frame, given, variant.givens):
        fill(frame, variant.givens, frame.act.facts, loose, span)
        for key, detail in frame.act.facts.items():
            if isinstance(detail, TypedDice):
                frame.act.facts[key] = values.as_number(frame, detail, routine.span)
        words = words_of(frame.roll).union(*(_words(frame.act.facts.get(key)) for key in (*variant.givens, *given)))
        if not _begin(frame, routine, variant, words, free):
            return None
        try:
            events.fire(frame, "before", routine, words)
        except Cancelled:
            return None
        about, result = frame.roll, None
        try:
            variant.line.run_body(frame)
        except Stopped as stopped:
            result = stopped.value
        frame.roll = about or frame.roll
        events.fire(frame, "on", routine, words)
        return result


def _words(thing: Any) -> Words:
    return words_of(thing.value if isinstance(thing, Secret) else thing)


def _begin(frame: Frame, routine: m.Routine, variant: m.Variant, words: Words, free: bool) -> bool:
    line, run = variant.line, frame.run
    counter = f"{variant.feature.id if variant.feature else routine.sort}:{routine.key}"
    used_up = line.limit and not hooks.uses_left(frame, counter, line.limit)
    unmet = line.when and not truth(line.when.evaluate(frame), line.when.span)
    if routine.sort == "action":
        hooks.refuse_if_banned(frame, "forbid", routine, routine.name, words)
        if unmet and not run.waives("all"):
            raise Refused(
                "requirement", f"To {routine.name}, {frame.me.name} needs {line.when.span.text}.", line.when.span
            )
        if used_up:
            message = f"{frame.me.name} has no use of {routine.name} left this {line.limit.period.meaning}."
            raise Refused("used_up", message, hint="The GM can add waive=limit.")
    elif unmet or used_up or hooks.banned(frame, "forbid", routine, words):
        return False
    try:
        variant.enter(frame)
    except Stopped:
        return False
    if routine.sort == "action" or line.costs:
        costs.charge(frame, s.Group() if free else line, None if free else routine, words)
    if line.limit:
        hooks.count_use(frame, counter, line.limit)
    if line.then_ends and frame.holding:
        features.use_up(frame, frame.holding)
    return True


def choices_of(frame: Frame, choices: s.Choices) -> list[Any]:
    if choices.highest is None:
        return list(as_list(choices.items.evaluate(frame)))
    return number_range(frame, choices.items, choices.highest)


def number_range(frame: Frame, lowest: Any, highest: Any) -> list[Any]:
    low, high = (
        whole(values.number(frame, each), each.span, "The end of a range", -limits.NUMBER, limits.NUMBER)
        for each in (lowest, highest)
    )
    if high - low >= limits.LIST_LENGTH:
        raise RuleError(
            "limit", f"A range may hold at most {limits.LIST_LENGTH:,} numbers.", lowest.span.to(highest.span)
        )
    frame.run.step(lowest.span, max(0, high - low) // 10)
    return list(range(low, high + 1))


def fill(
    frame: Frame, givens: Mapping[str, s.Given], into: dict[str, Any], loose: Sequence[Any], span: Span | None
) -> None:
    """Give every detail a value: as named, from a loose argument, by default, or by asking."""
    loose = list(loose)
    for key, given in givens.items():
        name = spoken(given.name.text)
        allowed = choices_of(frame, given.choices) if given.choices else None
        if key in into:
            _refuse_word(into[key], given, span)
            into[key] = into[key] if allowed is None else _one_of(frame, into[key], allowed, name, span)
        elif (found := _take_loose(loose, allowed, given)) is not None:
            into[key] = found
        elif given.default:
            into[key] = given.default.evaluate(frame)
        elif allowed is None:
            for each in loose:
                _refuse_word(each, given, span)
            raise Undecided("missing", f"This needs its {name}.", span, f"Add {key}=... to the command.")
        elif loose and not any(
            each.choices is None or later not in into
            for later, each in list(givens.items())[list(givens).index(key) + 1 :]
        ):
            raise _not_a_choice(loose, allowed, name, span)
        elif allowed:
            into[key] = choose(frame.run, frame.me, key, f"Which {name}?", allowed)
        else:
            raise Refused("no_choice", f"{frame.me.name} has no {name} to choose from.", span)
    if loose:
        hint = f"It takes {listed(map(spoken, givens), 'and') or 'nothing more'}."
        for key, given in givens.items():
            if given.choices and given.choices.declares:
                raise _not_a_choice(loose, choices_of(frame, given.choices), spoken(key), span)
        raise RuleError("bad_value", f"{' '.join(map(label, loose))} has no place here.", span, hint)


def _is_misfit(thing: Any, given: s.Given) -> bool:
    wants_number = given.choices is None and (given.numeric or isinstance(given.default, f.Number | f.Negative))
    return wants_number and isinstance(thing, m.Symbol | Entity | bool | list)


def _refuse_word(thing: Any, given: s.Given, span: Span | None) -> None:
    if _is_misfit(thing, given):
        raise RuleError("bad_value", f"{label(thing)} is not a number.", span, f"Write {given.name.key}=3, or dice.")


def _take_loose(loose: list[Any], allowed: list[Any] | None, given: s.Given) -> Any:
    if allowed is None:
        at = next((at for at, each in enumerate(loose) if not _is_misfit(each, given)), None)
        return None if at is None else loose.pop(at)
    for length in range(len(loose), 0, -1):
        for at in range(len(loose) - length + 1):
            words = loose[at : at + length]
            if (
                found := _match(words[0] if length == 1 else m.Symbol.of(" ".join(map(label, words))), allowed)
            ) is not None:
                del loose[at : at + length]
                return found
    return None


def _match(thing: Any, allowed: list[Any]) -> Any:
    plain = thing.value if isinstance(thing, Secret) else thing
    named = [each for each in allowed if isinstance(plain, m.Symbol) and m.Symbol.of(label(each)) == plain]
    found = named or [each for each in allowed if is_same(each, plain)]
    if len(found) != 1:
        return None
    return Secret(found[0]) if isinstance(thing, Secret) else found[0]


def _one_of(frame: Frame, thing: Any, allowed: list[Any], name: str, span: Span | None) -> Any:
    found = _match(thing, allowed)
    if found is None and frame.run.waives("all") and not isinstance(thing, m.Symbol):
        return thing
    if found is None:
        raise _not_a_choice([thing], allowed, name, span)
    return found


def _not_a_choice(things: list[Any], allowed: list[Any], name: str, span: Span | None) -> RuleError:
    choices = listed(map(label, allowed)) or "none just now"
    error = Refused(
        "bad_value", f"{' '.join(map(label, things))} is not a choice of {name}.", span, f"The choices are {choices}."
    )
    error.public = f"That is not a choice of {name}." if any(isinstance(each, Secret) for each in things) else None
    return error
