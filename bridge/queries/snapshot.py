"""The table at a glance: what token bars, status icons and turn trackers mirror."""

from collections.abc import Mapping
from typing import Any

from rulebridge.bridge.queries import shapes
from rulebridge.bridge.table import playing, sheets
from rulebridge.bridge.table.requests import controls
from rulebridge.bridge.table.table import Table
from rulebridge.bridge.table.views import may_answer
from rulebridge.dsl.runtime import clock
from rulebridge.dsl.runtime.world import Entity


def snapshot(table: Table, args: Mapping[str, Any], player: str | None) -> shapes.Snapshot:
    world, acting = table.world, clock.acting(table.world)
    return {
        "seq": table.journal.seq,
        "fight": clock.fight_period(table.rules),
        "round": clock.round_of(world),
        "turn": acting.name if acting else None,
        "order": [each.name for each in clock.order(world)],
        "entities": [_entity(table, each, player) for each in world.everyone],
        "questions": [
            each.question_for(player) for each in playing.open_actions(world) if may_answer(each.question, player)
        ],
    }


def _entity(table: Table, entity: Entity, player: str | None) -> shapes.Entity:
    found: shapes.Entity = {
        "name": entity.name,
        "sort": entity.sort or "",
        "side": entity.side,
        "player": entity.player,
        "statuses": sheets.statuses(entity, player),
        "hidden": entity.hidden,
        "in_play": entity.in_play,
        "mine": controls(player, entity),
    }
    if player is None or not entity.hidden:
        found["bars"] = sheets.bars(table.frame(entity), player)
    return found


QUERIES = {"snapshot": snapshot}
