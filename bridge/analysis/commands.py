"""The odds of a roll or an action, worked out away from the table."""

from collections.abc import Callable

from rulebridge.bridge.analysis import asking
from rulebridge.bridge.table import records
from rulebridge.bridge.table.context import Context
from rulebridge.bridge.table.records import Record
from rulebridge.bridge.table.verbs import Verb
from rulebridge.dsl.errors import RuleError


def odds(context: Context) -> Callable[[], Record]:
    if not context.words:
        raise context.usage("This does not say what to weigh.")
    request = context.request
    ask = asking.later(context.table, asking.Asked(context.player, request.text, positions=request.positions))

    def later() -> Record:
        try:
            found = ask()
        except RuleError as error:
            return records.of_error(request, error)
        return records.for_sender(request, found.pop("text")) | {"details": {"odds": found}}

    return later


VERBS = [
    Verb(
        "odds",
        odds,
        "odds ROLL|FORMULA|ACTION [as WHO] [at TARGET] [dc=N] [adv=N]",
        "Work out the chances, with no dice rolled and nothing spent.",
        plays=False,
    )
]
