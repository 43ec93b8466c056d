"""The language's reference, for looking things up while writing. It is read from the manual's own tables."""

import re
from functools import cache
from typing import NamedTuple

from rulebridge.bridge.packs.finding import SHIPPED
from rulebridge.dsl.syntax.line_parser import keywords

_MANUAL = SHIPPED.parent / "docs" / "language.md"
_CELL = re.compile(r"(?<!\\)\|")
_LINK = re.compile(r"\[([^]]*)\]\([\w#./-]*\)")
_CODE = re.compile(r"`([^`]+)`")
_WORD = re.compile(r"[a-z_]+")
# What a newcomer writes first is listed first.
_FIRST = ("Effects", "Handlers and options", "Actions and steps", "Features", "Values")


class Entry(NamedTuple):
    """Code stands between backticks."""

    group: str
    form: str
    meaning: str


@cache
def entries() -> list[Entry]:
    """Every row of a table, and every paragraph, which has no form."""
    found, group = [], ""
    text = re.sub(r"(?ms)^```.*?^```$", "", _MANUAL.read_text(encoding="utf-8"))
    for block in (_LINK.sub(r"\1", each.strip()).replace("**Dice:**", "Dice:") for each in text.split("\n\n")):
        if block.startswith("##"):
            group = block.lstrip("# ")
        elif block.startswith("|"):
            heads, _, *rows = (
                [cell.strip().replace("\\|", "|") for cell in _CELL.split(row)[1:-1]] for row in block.split("\n")
            )
            for form, *rest in rows:
                cells = [(head, cell) for head, cell in zip(heads[1:], rest, strict=False) if cell]
                said = (cell if head in ("Meaning", "Gives") else f"{head}: {cell}" for head, cell in cells)
                found.append(Entry(group, form, " ".join(f"{each.rstrip('.')}." for each in said)))
        elif block and group:
            found.append(Entry(group, "", " ".join(block.split())))
    return sorted(found, key=lambda each: _FIRST.index(each.group) if each.group in _FIRST else len(_FIRST))


def for_keyword(word: str, line: str) -> Entry | None:
    """The entry with a form that has this keyword and is most like the line."""
    if not any(word in each.split() for each in keywords()):
        return None
    said = _WORD.findall(line.lower())
    best, found = (0.0, False), None
    for entry in entries():
        for form in map(_WORD.findall, _CODE.findall(entry.form)):
            shared = sum(each in said for each in form)
            score = shared / (len(form) + 1), form[:1] == [word]
            if word in form and form[0] in said and score > best:
                best, found = score, entry
    return found
