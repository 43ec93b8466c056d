"""Keeps hidden numbers out of a player's odds. They are taken away first, so no answer can depend on them."""

from typing import Any

from rulebridge.dsl.errors import Refused
from rulebridge.dsl.runtime.world import World

_VALUE = "value:"


class Peeked(BaseException):
    """A rule has reached for a hidden number. Nothing that handles a rule's own faults may catch this."""


class _Guarded(dict[str, Any]):
    hidden: frozenset[str] = frozenset()

    def get(self, field: str, default: Any = None) -> Any:
        if field in self.hidden:
            raise Peeked
        return super().get(field, default)


def refusal() -> Refused:
    return Refused(
        "not_allowed",
        "These odds would give away an NPC's numbers.",
        hint="Ask the GM, or try the roll alone against a guess, as with dc=15.",
    )


def conceal(world: World) -> None:
    # An unset number is hidden too: that it has its default is a secret.
    numbers = {each.field for each in world.rules.values.all() if each.sort in ("stat", "value", "resource", "memory")}
    for entity in world.entities.values():
        fields = {field: _blanked(data) for field, data in entity.fields.items()}
        hidden = {field for field in fields if fields[field] != entity.fields[field]}
        if entity.hidden:
            values = numbers | {field for field in fields if field.startswith(_VALUE)}
            hidden |= {field for field in values if not _is_word(fields.get(field))}
            # Players see statuses, but not the ranks and choices of anything else.
            for field in (each.field for each in entity.holdings if each.field and not each.feature.is_status):
                fields[field] |= {"stacks": 1, "choices": {}}
                hidden.add(field)
        entity.fields = _Guarded(
            each for each in fields.items() if not (each[0] in hidden and each[0].startswith(_VALUE))
        )
        entity.fields.hidden = frozenset(hidden)
        entity.cache.clear()
    world.cache.clear()
    world.log.clear()


def _is_word(data: Any) -> bool:
    return isinstance(data, bool) or (isinstance(data, dict) and data.keys() <= {"word", "entity", "feature", "pack"})


def _blanked(data: Any) -> Any:
    """With every remembered secret, whatever it was, made the same."""
    if isinstance(data, dict):
        return {"secret": []} if "secret" in data else {key: _blanked(each) for key, each in data.items()}
    return list(map(_blanked, data)) if isinstance(data, list) else data
