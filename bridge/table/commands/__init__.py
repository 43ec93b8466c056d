"""The table commands. Each module lists its own in `VERBS`."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from rulebridge.bridge.table.context import Verb
from rulebridge.dsl.checker.model import Rules
from rulebridge.dsl.errors import RuleError, unknown
from rulebridge.dsl.syntax.command import Command


@cache
def verbs() -> dict[str, Verb]:
    modules = (import_module(f"{__name__}.{each.name}") for each in iter_modules(__path__))
    return {verb.name: verb for module in modules for verb in module.VERBS}


def verb_for(command: Command, rules: Rules) -> Verb:
    """A word that is no command may start the name of an action."""
    first = command.words[0]
    if first.key in verbs() and not first.quoted:
        return verbs()[first.key]
    keys = [word.key for word in command.words[:8]]
    if any("_".join(keys[:end]) in rules.routines for end in range(1, len(keys) + 1)):
        return verbs()["do"]
    if first.key in rules.roll_words or first.text[:1].isdecimal():
        raise RuleError(
            "unknown_name", f"{first.text} is not a command.", first.span, f"Write roll {command.span.text}"
        )
    actions = [each.name for each in rules.routines.all() if each.sort == "action"]
    raise unknown(first.text, [*verbs(), *actions], "command or action", first.span, "Try help.")
