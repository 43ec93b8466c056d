"""Rule text to rules that are ready to play: parse, check, compile."""

from rulebridge.dsl.checker.linker import check
from rulebridge.dsl.compiler.rules import compile_rules
from rulebridge.dsl.errors import BadRules
from rulebridge.dsl.model import Rules
from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.source import Source, clean


def load(*texts: str | Source) -> Rules:
    """Raises `BadRules`, with every error of every text, if there is one."""
    sources = [
        each if isinstance(each, Source) else Source(f"text {at}", clean(each)) for at, each in enumerate(texts, 1)
    ]
    rules, errors = check([parse_file(source) for source in sources])
    if errors:
        raise BadRules(errors)
    compile_rules(rules)
    return rules
