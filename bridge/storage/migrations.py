"""Brings the state of an older journal up to today's format. Entries stay as they were written."""

from collections.abc import Callable, Iterator
from typing import Any

from rulebridge.dsl.runtime.world import State
from rulebridge.dsl.syntax.command import parse_command
from rulebridge.dsl.syntax.names import key_of

FORMAT = 2
# An entity, one of its fields, and the field's new value.
Write = tuple[str, str, Any]


def _ids_apart_from_names(state: State) -> Iterator[Write]:
    """In format 1 an id was the key of a name. Those ids stay, and open actions learn whom their names meant."""
    present = {id for id, fields in state.items() if "name" in fields}
    for field, action in state.get("", {}).items():
        if field.startswith("open:"):
            command = parse_command(action["request"]["text"])
            values = (word for setting in command.settings.values() for word in setting.values)
            keys = {key_of(word.text) for word in (*command.words, command.actor, *command.targets, *values) if word}
            yield "", field, action | {"named": {key: key for key in sorted(keys & present)}}


# By the format that each one starts from.
_STEPS: dict[int, Callable[[State], Iterator[Write]]] = {1: _ids_apart_from_names}


def upgrade(state: dict[str, dict[str, Any]], format: int) -> list[Write]:
    """Changes `state` in place, and gives what must be stored."""
    writes: list[Write] = []
    for step in range(format, FORMAT):
        for entity, field, value in list(_STEPS[step](state)):
            state.setdefault(entity, {})[field] = value
            writes.append((entity, field, value))
    return writes
