"""Makes one part of several, for each `-> name` in the grammar. Each module adds its builders as it is imported."""

from rulebridge.dsl.sentences.builders import (
    amounts,
    bans,
    changes,
    conditions,
    limits,
    moments,
    people,
    rolls,
    statements,
    steps,
)
from rulebridge.dsl.sentences.builders.base import build

__all__ = [
    "amounts",
    "bans",
    "build",
    "changes",
    "conditions",
    "limits",
    "moments",
    "people",
    "rolls",
    "statements",
    "steps",
]
