"""Where `set` puts a value."""

from collections.abc import Callable
from typing import Any

from rulebridge.dsl import keys
from rulebridge.dsl import model as m
from rulebridge.dsl.compiler.names import chosen
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.runtime import events, features, resources, things, values
from rulebridge.dsl.runtime.run import Frame
from rulebridge.dsl.runtime.secrecy import plain
from rulebridge.dsl.runtime.things import as_list, entities, label
from rulebridge.dsl.runtime.world import Holding
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s

Store = Callable[[Frame, Any], None]


def compile_store(line: s.Assign) -> Store:
    place = line.place
    if not isinstance(place, f.Belonging):
        return _store(line, place)
    usual, key = _store(line, place.thing), place.thing.key if isinstance(place.thing, f.Name) else ""
    as_choice = _store(line, place.thing, m.Slot("choice", key))

    def store(frame: Frame, new: Any) -> None:
        for owner in as_list(place.owner.evaluate(frame)):
            owner = frame.me.active.get(owner, owner) if isinstance(owner, m.Feature) else owner
            holding = owner if isinstance(owner, Holding) else None
            inner = frame.turned_to(holding.entity if holding else things.entity(owner, place.owner.span))
            inner.holding = holding
            (as_choice if holding and key in holding.feature.givens else usual)(inner, new)

    return store


def _store(line: s.Assign, place: f.Expr, meaning: m.Meaning | None = None) -> Store:
    def refuse(frame: Frame, new: Any) -> None:
        raise RuleError("wrong_kind", f"{place.span.text} cannot be set here.", place.span)

    def write(frame: Frame, value: m.Value, new: Any) -> None:
        if value.sort == "resource":
            resources.put(frame, value, values.as_number(frame, plain(new), line.value.span), line.span)
            events.was_set(frame, value)
        else:
            values.write(frame, value, new, line.span)

    if isinstance(place, f.Cap):
        meaning = resource.cap if (resource := m.value_of(place.name)) else None
    match meaning or place.meaning:
        case m.Value() as value:
            return lambda frame, new: write(frame, value, new)
        case m.Slot("builtin", "side"):
            return lambda frame, new: frame.me.put(keys.SIDE, m.Symbol.of(label(plain(new))).key)
        case m.Slot("builtin"):
            return lambda frame, new: frame.targets.__setitem__(slice(None), entities(plain(new), line.value.span))
        case m.Slot(where, key) if isinstance(place, f.Name):
            name = place

            def store(frame: Frame, new: Any) -> None:
                names = frame.names if where == "local" else frame.act.facts
                held, holding = chosen(frame, name) if where == "choice" else names.get(key), frame.holding
                # A name that holds a stat, as after `ask raised from every attribute`, stands for that stat.
                if isinstance(held, m.Value) and isinstance(plain(new), things.Number):
                    write(frame, held, new)
                elif where != "choice":
                    names[key] = new
                elif holding and holding.is_held:
                    features.rechoose(holding, holding.choices | {key: things.store(new)})
                else:
                    refuse(frame, new)

            return store
    return refuse
