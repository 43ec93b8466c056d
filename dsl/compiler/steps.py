"""What each single step does."""

from collections.abc import Callable
from typing import Any

from rulebridge.dsl import limits
from rulebridge.dsl import model as m
from rulebridge.dsl.checker.selectors import rolls_named
from rulebridge.dsl.compiler.names import chosen, this_roll
from rulebridge.dsl.errors import Refused, RuleError, Undecided, listed
from rulebridge.dsl.runtime import (
    cast,
    clock,
    costs,
    details,
    distance,
    effects,
    events,
    features,
    hooks,
    resources,
    rolling,
    routines,
    things,
    values,
)
from rulebridge.dsl.runtime.messages import told
from rulebridge.dsl.runtime.numbers import whole
from rulebridge.dsl.runtime.questions import choose, confirm
from rulebridge.dsl.runtime.roll import Roll
from rulebridge.dsl.runtime.run import Cancelled, Frame, Line, Probed, Skip, Stopped
from rulebridge.dsl.runtime.things import Secret, as_list, entities, label, sealed
from rulebridge.dsl.runtime.world import Entity, Holding
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.formulas import Expr
from rulebridge.dsl.syntax.names import spoken


def value_of(frame: Frame, node: Expr) -> Any:
    """A sum with dice in it is shown whole, as one roll."""
    return rolling.aloud(frame, node) if isinstance(node, f.Sum) and node.has_dice else node.evaluate(frame)


def _number(frame: Frame, node: Expr) -> things.Number:
    return values.as_number(frame, value_of(frame, node), node.span)


def _sealed(frame: Frame, node: Expr) -> Any:
    secrets = frame.run.secrets
    return sealed(frame.run, value_of(frame, node), secrets)


def _whom(frame: Frame, node: Expr | None) -> list[Entity]:
    if node is None:
        return [frame.me]
    found = entities(node.evaluate(frame), node.span)
    frame.run.step(node.span, len(found))
    return [each for each in found if "name" in each.fields or not each.id]


def _bound(frame: Frame, bindings: s.Bindings | None) -> dict[str, Any]:
    return {name.key: _sealed(frame, formula) for name, formula in bindings or ()}


def _bind(frame: Frame, name: f.Name, value: Any) -> None:
    (frame.names if name.meaning.place == "local" else frame.act.facts)[name.key] = value


def _let(line: s.Let, frame: Frame) -> None:
    if isinstance(line.value, s.Invoke) and line.value.word == "roll":
        _bind(frame, line.name, _roll(line.value, frame))
    elif isinstance(line.value, s.Statement):
        _bind(frame, line.name, STEPS[type(line.value)](line.value, frame))
    else:
        _bind(frame, line.name, _sealed(frame, line.value))


def _assign(line: s.Assign, frame: Frame) -> None:
    new, place = _sealed(frame, line.value), line.place
    if isinstance(place, f.Belonging):
        for owner in as_list(place.owner.evaluate(frame)):
            owner = frame.me.active.get(owner, owner) if isinstance(owner, m.Feature) else owner
            inner = frame.turned_to(
                owner.entity if isinstance(owner, Holding) else things.entity(owner, place.owner.span)
            )
            inner.holding = owner if isinstance(owner, Holding) else None
            _store(inner, place.thing, new, line)
    else:
        _store(frame, place, new, line)


def _store(frame: Frame, place: Any, new: Any, line: s.Assign) -> None:
    meaning = place.name.meaning.cap if isinstance(place, f.Cap) else place.meaning
    if place is not line.place and frame.holding and getattr(place, "key", "") in frame.holding.feature.givens:
        meaning = m.Slot("choice", place.key)
    plain, world = new.value if isinstance(new, Secret) else new, frame.run.world
    if isinstance(meaning, m.Slot) and meaning.place != "builtin":
        names = frame.names if meaning.place == "local" else frame.act.facts
        # A name that holds a stat, as after `ask raised from every attribute`, stands for that stat.
        held = chosen(frame, place) if meaning.place == "choice" else names.get(meaning.key)
        meaning = held if isinstance(held, m.Value) and isinstance(plain, things.Number) else meaning
    match meaning:
        case m.Slot("local", key):
            frame.names[key] = new
        case m.Slot("fact", key):
            frame.act.facts[key] = new
        case m.Slot("choice", key) if frame.holding and frame.holding.field in frame.holding.entity.fields:
            holding = frame.holding
            choices = holding.choices | {key: things.store(new)}
            holding.data = holding.entity.fields[holding.field or ""] | {"choices": choices}
            world.put(holding.entity, holding.field or "", holding.data)
        case m.Slot("builtin", "side"):
            world.put(frame.me, "side", m.Symbol.of(label(plain)).key)
        case m.Slot("builtin"):
            frame.targets[:] = entities(plain, line.value.span)
        case m.Value() if meaning.sort == "resource":
            resources.put(frame, meaning, values.as_number(frame, plain, line.value.span), line.span)
            events.was_set(frame, meaning)
        case m.Value():
            values.write(frame, meaning, new, line.span)
        case _:
            raise RuleError("wrong_kind", f"{place.span.text} cannot be set here.", place.span)


def _change(line: s.Change, frame: Frame) -> None:
    amount, currency = _number(frame, line.amount), costs.currency_of(frame, line.resource)
    if line.word == "spend":
        costs.pay(frame, currency, amount, line.resource)
        return
    for whom in _whom(frame, line.whom):
        resources.change(frame.turned_to(whom), currency, amount, line.word in ("gain", "give"), line.span)


def _refill(line: s.Refill, frame: Frame) -> None:
    for name in line.names:
        resources.refill(frame, costs.currency_of(frame, name), name.span)


def _features(frame: Frame, node: Expr) -> list[Any]:
    found = [things.declared(frame.run.rules.features, each) for each in as_list(node.evaluate(frame))]
    if not all(isinstance(each, m.Feature | Holding) for each in found):
        raise things.wrong_kind(node.span, "a status or a feature")
    return found


def _apply(line: s.Apply, frame: Frame) -> None:
    count, given = _number(frame, line.count) if line.count else 1, _bound(frame, line.bindings)
    for each in _features(frame, line.feature):
        feature = each.feature if isinstance(each, Holding) else each
        for whom in _whom(frame, line.whom):
            choices = features.choose_for(frame.turned_to(whom), feature, given, (), line.span)
            features.apply(frame, whom, feature, count, choices, line.duration, line.span)


def _remove(line: s.Remove, frame: Frame) -> None:
    count = _number(frame, line.count) if line.count else None
    for whom in _whom(frame, line.whom):
        # `remove harmful from target` means the target's, not mine.
        owner = frame.turned_to(whom) if isinstance(getattr(line.feature, "meaning", None), m.Kinds) else frame
        for each in _features(owner, line.feature):
            exact = isinstance(each, Holding) and (line.whom is None or each.entity is whom)
            for holding in [each] if exact else features.held(whom, getattr(each, "feature", each)):
                features.remove(frame, holding, count, line.span)


def _deal(line: s.Deal, frame: Frame) -> None:
    amount, given = _sealed(frame, line.amount), _bound(frame, line.bindings)
    for whom in _whom(frame, line.whom):
        inner = frame.copy()
        inner.targets, inner.roll = [whom], None
        routines.invoke(inner, line.meaning, given, [amount], span=line.span)


def _operate(line: s.Operate, frame: Frame) -> None:
    run, span = frame.run, line.subject.span
    if line.word == "keep try":
        rolling.keep_try(this_roll(frame, line.span), _number(frame, line.subject), span)
    elif line.word == "activate":
        for each in _features(frame, line.subject):
            found = [each] if isinstance(each, Holding) else features.held(frame.me, each)
            if not found:
                raise Refused("not_held", f"{frame.me.name} has no {each.name}.", span)
            features.activate(frame, found[0], span)
    else:
        for whom in _whom(frame, line.subject):
            if line.word == "dismiss":
                cast.dismiss(run, whom)
            elif line.word == "reorder":
                clock.reorder(run, whom)
            else:
                distance.forget(run.world, whom)
                run.world.put(whom, "at", None)


def _delay(line: s.Delay, frame: Frame) -> None:
    places = whole(_number(frame, line.places), line.places.span, "A delay", -limits.ENTITIES, limits.ENTITIES)
    for whom in _whom(frame, line.whom):
        clock.delay(frame.run.world, whom, places)


def _settle(line: s.Settle, frame: Frame) -> None:
    rolling.settle([things.roll_of(roll, each.span) for each in line.rolls for roll in as_list(each.evaluate(frame))])


def _judge(line: s.Judge, frame: Frame) -> None:
    _judge_against(things.roll_of(line.roll.evaluate(frame), line.roll.span), frame, line.against)


def _judge_against(roll: Roll, frame: Frame, node: Expr) -> None:
    if frame.run.probing:
        raise Probed
    secrets = frame.run.secrets
    against = value_of(frame, node)
    against = against if isinstance(against, Roll) else values.as_number(frame, against, node.span)
    rolling.judge(roll, against, frame.run.secrets != secrets)


def _ask(line: s.Ask, frame: Frame) -> None:
    run, name = frame.run, line.name.key
    who = things.entity(line.whom.evaluate(frame), line.whom.span) if line.whom else frame.me
    said = told(frame, line.prompt) if line.prompt else None
    rule = f"{frame.holding.feature.name}: " if frame.holding and frame.holding.field else ""
    prompt = (
        (said.text if who.is_npc or not who.id else said.public or "") if said else f"{rule}{spoken(line.name.text)}?"
    )
    if line.choices is None:
        _bind(frame, line.name, bool(confirm(run, who, name, prompt)))
        return
    secrets = run.secrets
    items = details.choices_of(frame, line.choices)
    if run.secrets != secrets and not who.hidden and any(isinstance(each, things.Number) for each in items):
        # The choices would give an NPC's number away.
        who, prompt = run.world.table, f"For {who.name}: {prompt}"
    if not items and line.choices.highest:
        raise Refused("no_choice", f"{frame.me.name} has no {spoken(line.name.text)} to choose from.", line.span)
    most = int(max(0, values.number(frame, line.most))) if line.most else None
    _bind(frame, line.name, choose(run, who, name, prompt, items, most))


def _say(line: s.Say, frame: Frame) -> None:
    said, log = told(frame, line.message), frame.run.log
    last = log[-1] if log else None
    if line.word == "also say" and isinstance(last, Line) and last.public is not None and not frame.run.probing:
        joint = " " if last.text.endswith((":", ".")) else ", "
        log[-1] = Line(last.text + joint + said.text, last.public and f"{last.public}{joint}{said.public}")
    else:
        log.append(Line(said.text, None) if line.word == "tell gm" else said)


def _warn(line: s.Warn, frame: Frame) -> None:
    frame.run.warnings.append(told(frame, line.message))


def _require(line: s.Require, frame: Frame) -> None:
    run = frame.run
    ranged = any(
        isinstance(each, f.Within) or getattr(getattr(each, "function", each), "key", "") == "distance"
        for each in line.condition.walk()
    )
    if run.waives("range" if ranged else "all"):
        return
    # A range check is no reason to ask how far apart two are: the table can see that.
    asks_distance, run.asks_distance = run.asks_distance, False
    try:
        if things.truth(line.condition.evaluate(frame), line.condition.span):
            return
    except Undecided as error:
        if not ranged or error.code == "unset":
            raise
        run.skipped.append(Skip("range check", hooks.reason(error)))
        return
    finally:
        run.asks_distance = asks_distance
    said = told(frame, line.message) if line.message else Line(*[f"This needs {line.condition.span.text}."] * 2)
    refusal = Refused(
        "out_of_range" if ranged else "requirement",
        said.text,
        hint=f"The GM can add waive={'range' if ranged else 'all'}.",
    )
    refusal.public = said.public
    raise refusal


def _stop(line: s.Stop, frame: Frame) -> None:
    if line.word == "end turn":
        frame.run.finished = frame.run.finished if frame.run.probing else frame.me
        return
    if line.word == "cancel" and frame.holding and not frame.holding.feature.pack.is_game:
        what = label(frame.it) if frame.it else "it"
        frame.run.say(f"{frame.holding.feature.name} stops {what}.", None if frame.me.hidden else "")
    raise Cancelled if line.word == "cancel" else Stopped


def _return(line: s.Return, frame: Frame) -> None:
    raise Stopped(_sealed(frame, line.value))


def _callee(line: s.Invoke, frame: Frame, actor: Entity) -> Frame:
    inner = frame.turned_to(actor)
    if line.at:
        inner.targets = _whom(frame, line.at)
    return inner


def _invoke(line: s.Invoke, frame: Frame) -> Any:
    if line.word == "roll":
        frame.roll = _roll(line, frame)
        return frame.roll
    routine, loose = line.meaning
    given, result = _bound(frame, line.bindings), None
    for actor in _whom(frame, line.actor):
        inner = _callee(line, frame, actor)
        if line.about or routine.sort == "action":
            inner.roll = things.roll_of(line.about.evaluate(frame), line.about.span) if line.about else None
        result = routines.invoke(inner, routine, given, [_sealed(frame, each) for each in loose], line.free, line.span)
    return result


def _roll(line: s.Invoke, frame: Frame) -> Roll:
    actor = things.entity(line.actor.evaluate(frame), line.actor.span) if line.actor else frame.me
    inner = _callee(line, frame, actor)
    with events.facts(inner, _bound(frame, line.bindings)):
        roll = rolling.make(inner, line.meaning or _named_roll(line, frame), span=line.span)
        if line.against:
            _judge_against(roll, frame, line.against)
        if not line.left_open:
            rolling.settle([roll])
    return roll


def _named_roll(line: s.Invoke, frame: Frame) -> m.RollRule:
    """The roll that words such as `manner attack` name, once `manner` is known."""
    said = [
        things.single(word.evaluate(frame), word.span) if word.meaning else m.Symbol.of(word.text)
        for word in line.words
    ]
    keys = [m.Symbol.of(label(each)).key for each in said]
    found = rolls_named(frame.run.rules, keys)
    found = [each for each in found if each.key == "_".join(keys)] or found
    if len(found) != 1:
        message = f"{' '.join(map(label, said))} is {listed(each.name for each in found) or 'no roll'}."
        raise RuleError("ambiguous" if found else "no_match", message, line.span, "Name one roll.")
    return found[0]


def _create(line: s.Create, frame: Frame) -> Entity:
    run = frame.run
    made = cast.create(run, cast.free_name(run, told(frame, line.name).public or ""), line.sort.key, line.span)
    run.world.put(made, "side", frame.me.side)
    run.world.put(made, "player", frame.me.fields.get("player"))
    for name, formula in line.bindings or ():
        cast.enter(run.frame(made), name.meaning, value_of(frame, formula), name.span)
    run.say(f"{made.name} appears.")
    return made


def _effect(line: s.Effect, frame: Frame) -> None:
    hook, held = line.meaning, frame.copy()
    held.names = dict(frame.names)
    if hook.aims:
        effects.add_to_action(hook, held)
    else:
        name = line.selector.picks[0].words[0]
        rolling.affect(things.roll_of(name.evaluate(frame), name.span), hook, held)


STEPS: dict[type[s.Statement], Callable[[Any, Frame], Any]] = {
    s.Let: _let,
    s.Assign: _assign,
    s.Change: _change,
    s.Refill: _refill,
    s.Apply: _apply,
    s.Remove: _remove,
    s.Deal: _deal,
    s.Operate: _operate,
    s.Delay: _delay,
    s.Settle: _settle,
    s.Judge: _judge,
    s.Ask: _ask,
    s.Say: _say,
    s.Warn: _warn,
    s.Require: _require,
    s.Stop: _stop,
    s.Return: _return,
    s.Invoke: _invoke,
    s.Create: _create,
    s.Effect: _effect,
}
