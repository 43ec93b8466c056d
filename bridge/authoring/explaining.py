"""Loads rule files whose author will read the failure."""

from collections.abc import Sequence

from rulebridge.dsl.errors import BadRules
from rulebridge.dsl.loading import load
from rulebridge.dsl.model import Rules
from rulebridge.dsl.syntax.source import Source


def load_explained(sources: Sequence[Source], like: Rules | None = None) -> Rules:
    """As `load`, but a sentence is reported with its reading."""
    try:
        return load(*sources, like=like)
    except BadRules as bad:
        # Sound rules need not wait for the grammar of sentences.
        from rulebridge.bridge.authoring import mending

        advice = mending.advice_on(bad.diagnostics, sources, like)
        raise BadRules(list(map(mending.for_terminal, advice))) from None
