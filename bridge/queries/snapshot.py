"""The table at a glance: what token bars, status icons and turn trackers mirror."""

from collections.abc import Mapping
from typing import Any

from rulebridge.bridge.table import playing, records, sheets
from rulebridge.bridge.table.requests import Request, controls
from rulebridge.bridge.table.table import Table
from rulebridge.bridge.table.views import may_answer, view
from rulebridge.dsl.runtime import clock
from rulebridge.dsl.runtime.run import Run
from rulebridge.dsl.runtime.world import Entity


def snapshot(table: Table, args: Mapping[str, Any], player: str | None) -> dict[str, Any]:
    world, acting = table.world, clock.acting(table.world)
    return {
        "seq": table.journal.seq,
        "fight": clock.fight_period(table.rules),
        "round": world.table.fields.get("round"),
        "turn": acting.name if acting else None,
        "order": [each.name for each in clock.order(world)],
        "entities": [_entity(table, each, player) for each in world.everyone],
        "questions": [
            _question(each, player) for each in playing.open_actions(world) if may_answer(each.question, player)
        ],
    }


def _question(action: playing.OpenAction, player: str | None) -> Any:
    """As its event showed it: the prompt of a blind roll may hold the total."""
    return view(records.blank(Request(**action.request)) | {"question": action.question}, player)["question"]


def _entity(table: Table, entity: Entity, player: str | None) -> dict[str, Any]:
    sheet = sheets.sheet(Run(table.world, table.roller).frame(entity), player is not None)
    found = {key: sheet[key] for key in ("name", "sort", "side", "player", "statuses")}
    found |= {"hidden": entity.hidden, "in_play": entity.in_play, "mine": controls(player, entity)}
    if player is None or not entity.hidden:
        numbers = sheet["values"]
        bars = [each for each in sheets.sheet_values(entity) if each.cap and each.key in numbers]
        found["bars"] = {
            each.key: {"name": each.name, "value": numbers[each.key], "max": numbers.get(f"max_{each.key}")}
            for each in bars
        }
    return found


QUERIES = {"snapshot": snapshot}
