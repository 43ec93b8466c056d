"""`check --fix`."""

from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from rulebridge.bridge.authoring import mending
from rulebridge.bridge.cli import _files, _options
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.sentences import Advice, advise, fixed
from rulebridge.dsl.syntax.source import Source

Change = dict[str, Any]


def fix_one(
    sources: Sequence[Source], found: Sequence[RuleError], files: Sequence[Path], done: Container[str]
) -> list[Change]:
    """Saves the first file that has anything to fix. The next must see the names that this one gains."""
    like = mending.sound_part(found, sources)
    for source in dict.fromkeys(each.span.source for each in found if each.span):
        if source.name in done or not _options.is_among(source, files) or _files.is_pinned(Path(source.name)):
            continue
        around = mending.around(source, sources, found, like)
        if (text := fixed(source, around, like)) != source.text:
            changes = list(_changes(source, text, advise(source, around, like)))
            _files.require_whole(source)
            _files.save(Path(source.name).resolve(), text)
            return changes
    return []


def _changes(source: Source, text: str, advice: Sequence[Advice]) -> Iterator[Change]:
    old, new = source.text.split("\n"), text.split("\n")
    said = [(each.error.span.line, each.fixes[0].readback) for each in advice if each.certain and each.error.span]
    for how, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if how != "equal":
            yield {
                "file": source.name,
                "line": start + 1,
                "before": old[start:end],
                "after": new[new_start:new_end],
                "readback": [each for line, lines in said if start < line <= end for each in lines],
            }


def told(change: Change) -> str:
    lines = [f"{change['file']}:{change['line']}: fixed"]
    lines += [*(f"  - {each}" for each in change["before"]), *(f"  + {each}" for each in change["after"])]
    if change["readback"]:
        lines += ["  it reads:", *(f"    {each}" for each in change["readback"])]
    return "\n".join(lines)
