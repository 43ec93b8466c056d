"""The table's own rule files, which only the GM may read and write, and the proposals that may become files."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Annotated, Any, cast

from pydantic import Field

from rulebridge.bridge.authoring import drafts, proposals
from rulebridge.bridge.packs.finding import text_at
from rulebridge.bridge.packs.pins import digest
from rulebridge.bridge.queries import shapes
from rulebridge.bridge.queries.arguments import Arguments, read
from rulebridge.bridge.storage import changes
from rulebridge.bridge.table.table import Table
from rulebridge.dsl import limits
from rulebridge.dsl.errors import Refused


class Which(Arguments):
    file: str


class Saving(Arguments):
    text: Annotated[str, Field(max_length=limits.FILE_BYTES)]
    file: str | None = None
    # Of the text that was opened. Whatever else is in the file is lost only with `replace`.
    sha256: str | None = None
    replace: bool = False


def rule_files(table: Table, args: Mapping[str, Any], player: str | None) -> list[str]:
    return list(drafts.own_files(drafts.hosted(table)))


def rule_file(table: Table, args: Mapping[str, Any], player: str | None) -> shapes.RuleFile:
    name = read(Which, args).file
    text = text_at(drafts.own_file(drafts.hosted(table), name)) or ""
    return {"file": name, "text": text, "sha256": digest(text)}


def save_rules(table: Table, args: Mapping[str, Any], player: str | None) -> Callable[[], shapes.Saved]:
    """The table takes the file up as it does any that is saved."""
    given, host = read(Saving, args), drafts.hosted(table)
    draft, folder = drafts.draft_of(host, given.text, given.file, on_disk=True), host.folder.path

    def work() -> shapes.Saved:
        old = text_at(folder / draft.file)
        edits = drafts.saving(draft, old)
        if old is not None and old != draft.text and digest(old) != given.sha256 and not given.replace:
            raise Refused(
                "overtaken", f"{draft.file} holds other text than was opened here.", hint="Nothing was saved."
            )
        changes.make(folder, edits)
        return {"file": draft.file, "sha256": digest(draft.text)}

    return work


def waiting(table: Table, args: Mapping[str, Any], player: str | None) -> list[shapes.Proposal]:
    """The GM also gets the text that each would replace."""
    found = proposals.proposals(table.world, player)
    listed = [cast(shapes.Proposal, asdict(each)) for each in found]
    if player is not None:
        return listed
    folder = drafts.hosted(table).folder.path
    return [{**each, "replaces": text_at(folder / drafts.file_for(each["text"]))} for each in listed]


QUERIES = {"rule_files": rule_files, "rule_file": rule_file, "save_rules": save_rules, "proposals": waiting}
