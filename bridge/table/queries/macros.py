"""One character's macros, for hotbars and for copying."""

from collections.abc import Mapping
from typing import Any

from rulebridge.bridge.table.macros import macros_of
from rulebridge.bridge.table.requests import require_control
from rulebridge.bridge.table.scratch import frame_of
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.errors import RuleError, unknown
from rulebridge.dsl.runtime.world import Entity
from rulebridge.dsl.syntax.names import key_of


def someone(table: Table, name: str) -> Entity:
    if entity := table.world.find(key_of(name)):
        return entity
    raise unknown(name, [each.name for each in table.world.everyone], "character or NPC", None, "Make one with new.")


def macros(table: Table, args: Mapping[str, Any], player: str | None) -> list[dict[str, str]]:
    if not isinstance(name := args.get("name"), str):
        raise RuleError("usage", "Whose macros?", hint='Send {"name": "..."}.')
    entity = someone(table, name)
    require_control(player, entity)
    return [each.to_json() for each in macros_of(frame_of(table, entity))]


QUERIES = {"macros": macros}
