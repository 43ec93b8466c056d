"""Brings characters and NPCs to the table, and takes them away."""

from rulebridge.dsl import limits
from rulebridge.dsl import model as m
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.runtime import distance, resources, values
from rulebridge.dsl.runtime.run import HEAVY, Frame, Run
from rulebridge.dsl.runtime.world import Entity
from rulebridge.dsl.syntax.names import key_of
from rulebridge.dsl.syntax.source import Span


def create(run: Run, name: str, sort: str, span: Span | None) -> Entity:
    world, name = run.world, " ".join(name.split())
    if (
        not key_of(name)
        or len(name) > limits.NAME_LENGTH
        or not name.replace("\u200c", "").replace("\u200d", "").isprintable()
    ):
        raise RuleError("bad_value", f"A name needs 1 to {limits.NAME_LENGTH} characters that can be seen.", span)
    if taken := world.find(key_of(name)):
        raise RuleError("duplicate", f"There is already someone called {taken.name}.", span, "Choose another name.")
    if len(world.entities) > limits.ENTITIES and len(world.everyone) >= limits.ENTITIES:
        raise RuleError(
            "limit", f"A table holds at most {limits.ENTITIES:,} characters and NPCs.", span, "Dismiss some."
        )
    run.step(span, HEAVY)
    world.births += 1
    entity = world.entity(key_of(name))
    for field, value in (("born", world.births), ("sort", sort), ("name", name)):
        world.put(entity, field, value)
    return entity


def summon(frame: Frame, name: str, sort: str, span: Span) -> Entity:
    """One that a rule makes is on its maker's side, and has the same player."""
    made = create(frame.run, free_name(frame.run, name), sort, span)
    frame.run.world.put(made, "side", frame.me.side)
    frame.run.world.put(made, "player", frame.me.fields.get("player"))
    return made


def free_name(run: Run, name: str) -> str:
    """The name, with a number after it if it is taken."""
    stem, _, last = name.rpartition(" ")
    stem, number = (stem, int(last)) if stem and last.isdecimal() else (name, 1)
    while run.world.find(key_of(name)):
        run.step(None)
        number += 1
        name = f"{stem} {number}"
    return name


def enter(frame: Frame, value: m.Value, new: object, span: Span) -> None:
    """Set a value. The first number for a resource whose maximum is entered is that maximum."""
    cap = values.variant_of(frame.me, value.cap) if value.cap else None
    if value.cap and cap and cap.sort == "stat" and resources.cap(frame, value) is None:
        value = value.cap
    values.write(frame, value, new, span)


def dismiss(run: Run, entity: Entity) -> None:
    if "name" not in entity.fields:
        return
    run.say(f"{entity.name} is gone.")
    distance.forget(run.world, entity)
    for field in [each for each in entity.fields if each != "name"] + ["name"]:
        run.world.put(entity, field, None)
