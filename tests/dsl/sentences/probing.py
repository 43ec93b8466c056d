"""Sentences under a feature of a shipped game."""

from functools import cache
from pathlib import Path

from rulebridge.bridge.host import COMMANDS
from rulebridge.bridge.table.scripts import run_test
from rulebridge.dsl.loading import load
from rulebridge.dsl.sentences import advise, fixed
from rulebridge.dsl.syntax.source import Source

RULES = Path(__file__).parents[3] / "rules"


@cache
def game(name="paradigm"):
    sources = [
        Source(str(each), each.read_text(encoding="utf-8"), name) for each in sorted(RULES.glob(f"{name}/*.rules"))
    ]
    return sources, load(*sources)


def advice(text, name="paradigm"):
    return advise(Source("own.rules", text), *game(name))


def mended(text, name="paradigm"):
    return fixed(Source("own.rules", text), *game(name))


def probe(sentence, kind="specialization"):
    return f"{kind} Probe:\n    {sentence}\n"


def play(text, script, name="paradigm"):
    sources, like = game(name)
    text = mended(text, name)
    test = "".join(f"    {each.strip()}\n" for each in script)
    rules = load(*sources, Source("own.rules", f"{text}\ntest probe:\n{test}"), like=like)
    failure = run_test(rules, rules.tests[-1], COMMANDS)
    assert not failure, f"{text}\n{failure}\n{failure.trace}"
