"""A copy of the table, on which any thread may try things."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.checker.model import Rules
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.runtime.gate import Gate
from rulebridge.dsl.runtime.questions import Question
from rulebridge.dsl.runtime.run import Frame, Run
from rulebridge.dsl.runtime.tape import Tape
from rulebridge.dsl.runtime.world import Entity, World

State = Mapping[str, Mapping[str, Any]]


def state_of(table: Table) -> State:
    """Stored values are never changed in place, so this stays true while the table goes on."""
    return {id: dict(entity.fields) for id, entity in table.world.entities.items() if entity.fields}


@contextmanager
def scratch_table(rules: Rules, state: State, gate: Gate | None = None) -> Iterator[Table]:
    table = Table(rules, gate=gate)
    table.world = World(rules, state)
    try:
        yield table
    finally:
        table.journal.close()


def frame_of(table: Table, entity: Entity) -> Frame:
    """A fresh one, with all its steps still to spend."""
    return Run(table.world, table.gate).frame(entity)


def reason(error: RuleError, player: str | None) -> str:
    return error.message if player is None else error.public or error.message


class Outcome(NamedTuple):
    refusal: RuleError | None
    warnings: list[str]


def try_out(table: Table, text: str, player: str | None) -> Outcome:
    """How this command would go, up to its first question. Nothing is changed."""
    mark = len(table.world.log)
    try:
        context = table.context(Request(text, player), Tape(table.gate))
        context.read_orders()
        with suppress(Question):
            context.verb.run(context)
    except RuleError as error:
        return Outcome(error, [])
    finally:
        table.world.roll_back(mark)
    said = (each.text if player is None else each.public for each in context.run.warnings)
    return Outcome(None, list(filter(None, said)))
