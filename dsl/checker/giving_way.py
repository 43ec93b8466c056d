"""A name that came after release 1.0 gives way to a user's own.

Where a user's file declares `Notes` and the game has `added Notes`, the game's is respelled `paradigm Notes` wherever
it is meant. Everything after that sees two names, and needs no care.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from rulebridge.dsl import added
from rulebridge.dsl import model as m
from rulebridge.dsl.checker import builtins
from rulebridge.dsl.checker.summaries import OF_KIND, Summary, phrase
from rulebridge.dsl.syntax.blocks import parts, word_for
from rulebridge.dsl.syntax.formulas import Name
from rulebridge.dsl.syntax.names import key_of
from rulebridge.dsl.syntax.nodes import Node


def taken_names(rules: m.Rules, summaries: Mapping[m.Pack, list[Summary]]) -> dict[str, m.Taken]:
    owners = dict.fromkeys(added.BUILT_INS, m.BUILT_IN) | {key: pack for pack in rules.packs for key in pack.added}
    claims: dict[str, dict[m.Pack, bool]] = {}
    for pack, found in summaries.items() if owners else ():
        for each in found:
            for key in (each.claims.keys() & owners.keys()) - pack.added:
                claims.setdefault(key, {})[pack] = each.claims[key] or claims.get(key, {}).get(pack, False)
    taken = {}
    for key, claimers in claims.items():
        others = (pack for pack in rules.packs if pack is not owners[key])
        # Symbols, rolls and kinds can be used without a `needs`. No shipped text counts on that.
        everywhere = any(claimers.values())
        users = (p for p in others if not p.sees.isdisjoint(claimers) or (everywhere and not (p.is_game or p.added)))
        taken[key] = m.Taken(owners[key].name, frozenset(pack.key for pack in users))
    return taken


def respell(summaries: Iterable[Summary], pack: m.Pack, taken: Mapping[str, m.Taken]) -> None:
    """Built-in names and functions stay as they are: the scope tells those apart."""
    names = {key: each for key, each in taken.items() if key not in added.BUILT_INS or key in builtins.EVENTS}
    for summary in summaries if names else ():
        if used := [f"{each.owner} {key}" for key, each in names.items() if word_for(key) in summary.block.words]:
            summary.words |= {word_for(name, mark) for name in used for mark in ("", OF_KIND)}
            _respell(summary.line, pack, names)


def _respell(item: Any, pack: m.Pack, taken: Mapping[str, m.Taken]) -> None:
    if isinstance(item, Name):
        _respell_run([item], pack, taken)
    elif isinstance(item, Node):
        # A name may be written as several words.
        words = vars(item).get("words", [])
        for size in range(len(words), 1, -1):
            for at in range(len(words) - size + 1):
                _respell_run(words[at : at + size], pack, taken)
        _respell(parts(item), pack, taken)
    elif isinstance(item, list | tuple):
        for each in item:
            _respell(each, pack, taken)


def _respell_run(words: list[Name], pack: m.Pack, taken: Mapping[str, m.Taken]) -> None:
    first, found = words[0], taken.get(phrase(words).key)
    if found and (key_of(first.pack) == key_of(found.owner) if first.pack else pack.key not in found.packs):
        first.as_written = first.as_written or (first.text, first.pack)
        first.text, first.pack = f"{found.owner} {first.text}", None
        first.key = key_of(first.text)
