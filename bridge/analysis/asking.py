"""Asks for odds from a table that is in play, as a job that holds up nobody."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rulebridge.bridge import jobs
from rulebridge.bridge.table.playing import OpenAction
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.source import Source

SECONDS = 10
# An answer must leave room for other frames in what a client may have unsent.
ANSWER_BYTES = 250_000


@dataclass(frozen=True)
class Asked:
    """`question` is an odds command, or an open action. `setup` is played first, on `sources` if any."""

    player: str | None
    question: str | OpenAction
    setup: Sequence[str] = ()
    positions: Mapping[str, Any] = field(default_factory=dict)
    sources: Sequence[Source] = ()


def later(table: Table, asked: Asked) -> Callable[[], dict[str, Any]]:
    return partial(
        jobs.run, partial(_answer, table.fork(player=asked.player), asked), SECONDS, "Working out these odds"
    )


def _answer(table: Table, asked: Asked) -> dict[str, Any]:
    # Imported here, so that a table starts without the machinery of odds.
    from rulebridge.bridge.analysis import answers
    from rulebridge.bridge.analysis.exploring import Effort
    from rulebridge.bridge.analysis.replays import Replays
    from rulebridge.bridge.analysis.wording import odds_text

    replays = Replays(table.fork(load(*asked.sources)) if asked.sources else table, asked.player)
    # The rest of the time is for starting, and to spare.
    effort = Effort(seconds=SECONDS * 0.6)
    with replays.trying():
        for command in asked.setup:
            replays.set_up(command)
        if isinstance(asked.question, OpenAction):
            return answers.chances(replays, asked.question, effort)
        found = answers.weigh(replays, asked.question, effort, asked.positions)
    found["text"] = odds_text(found)
    if len(json.dumps(found)) > ANSWER_BYTES:
        raise RuleError("limit", "These odds are too long to send.", hint="Use rulebridge odds at a terminal.")
    return found
