"""Data that clients ask for to draw the table. Each module lists its own in `QUERIES`."""

from collections.abc import Callable, Mapping
from typing import Any

from rulebridge.bridge.queries import (
    aim,
    builder,
    cookbook,
    editor,
    game,
    log,
    macros,
    odds,
    packs,
    rule_files,
    sheet,
    snapshot,
)
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.errors import unknown

# Takes the table, the arguments and the player, who is None for the GM. It gives the data, or for slow work a
# function that gives the data, runs on another thread and touches no table.
Query = Callable[[Table, Mapping[str, Any], str | None], Any]


_MODULES = (aim, builder, cookbook, editor, game, log, macros, odds, packs, rule_files, sheet, snapshot)
QUERIES: dict[str, Query] = {name: query for module in _MODULES for name, query in module.QUERIES.items()}


def answer(table: Table, name: str, args: Mapping[str, Any], player: str | None) -> Any:
    if name not in QUERIES:
        raise unknown(name, QUERIES, "query", None)
    try:
        return QUERIES[name](table, args, player)
    finally:
        table.world.roll_back()
