"""Data that clients ask for to draw the table. Each module lists its own in `QUERIES`."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from rulebridge.bridge.table.table import Table
from rulebridge.dsl.errors import unknown

# Takes the table, the arguments and the player, who is None for the GM. It gives the data, or for slow work a
# function that gives the data, runs on another thread and touches no table.
Query = Callable[[Table, Mapping[str, Any], str | None], Any]


@cache
def _queries() -> dict[str, Query]:
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    return {name: query for module in modules for name, query in module.QUERIES.items()}


def answer(table: Table, name: str, args: Mapping[str, Any], player: str | None) -> Any:
    if name not in _queries():
        raise unknown(name, _queries(), "query", None)
    try:
        return _queries()[name](table, args, player)
    finally:
        table.world.roll_back()
