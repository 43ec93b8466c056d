"""A question about odds, with all that is needed to answer it in another process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rulebridge.bridge.table.scratch import State, state_of
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.syntax.source import Source


@dataclass(frozen=True)
class Job:
    """`question` is an odds command, or the id of an open question. The commands of `setup` are played before it."""

    sources: Sequence[Source]
    state: State
    player: str | None
    question: str | int
    setup: Sequence[str] = ()
    positions: Mapping[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(table: Table, player: str | None, question: str | int) -> "Job":
        """Call this on the table's own thread."""
        sources = [source for pack in table.rules.packs for source in pack.sources]
        return Job(sources, state_of(table), player, question)
