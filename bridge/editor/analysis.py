"""One open rule file, checked with all that it is played with. Knows nothing of the protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rulebridge.bridge.authoring import mending
from rulebridge.bridge.authoring.lookup import Lookup
from rulebridge.bridge.storage import surroundings
from rulebridge.dsl import model as m
from rulebridge.dsl.checker.warnings import diagnose
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.sentences import Advice
from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.source import Source, Span


@dataclass
class Analysis(Lookup):
    advice: list[Advice]
    # The other sources, without their mistakes.
    around: Sequence[Source] = ()
    like: m.Rules | None = None


def analyse(path: Path | None, open_texts: Mapping[Path | None, str], system: str | None = None) -> Analysis:
    """`open_texts` stand in for what is on disk. A path of None is a text that was never saved."""
    own = Source(str(path or "untitled"), open_texts[path])
    unsaved = {each.resolve(): text for each, text in open_texts.items() if each}
    try:
        sources = surroundings.of_text(own, path, system)
    except RuleError as error:
        return Analysis(own, m.Rules(), [Advice(RuleError(error.code, error.message, Span(own, 0, 0), error.hint))])
    own = sources[0]
    others = [Source(each.name, unsaved.get(Path(each.name).resolve(), each.text), each.pack) for each in sources[1:]]
    rules, found = diagnose([parse_file(each) for each in (own, *others)], lambda each: each is own)
    mine = [each for each in found if each.span is None or each.span.source is own]
    if found and not mine:
        first = found[0]
        message = f"Another file has a mistake, at {first.span.place if first.span else ''}: {first.message}"
        return Analysis(own, rules, [Advice(RuleError(first.code, message, Span(own, 0, 0), warning=True))])
    like = mending.sound_part(found, [own, *others])
    around = mending.around(own, [own, *others], found, like)
    return Analysis(own, rules, mending.advice_on(mine, [own, *around], like), around, like)
