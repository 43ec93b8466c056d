"""A player proposes a rule, and the GM approves or declines it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

from rulebridge.bridge.authoring import drafts, proposing
from rulebridge.bridge.authoring.proposals import Proposal, proposals
from rulebridge.bridge.authoring.rule_files import Change
from rulebridge.bridge.packs import finding
from rulebridge.bridge.table import records
from rulebridge.bridge.table.context import Context, flag_of, whole_of
from rulebridge.bridge.table.records import Record
from rulebridge.bridge.table.requests import Request, same_player
from rulebridge.bridge.table.table import Table
from rulebridge.bridge.table.verbs import Verb
from rulebridge.dsl.errors import Refused, RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.runtime.secrecy import Line
from rulebridge.dsl.runtime.tape import Tape
from rulebridge.dsl.syntax.lines import logical_lines
from rulebridge.dsl.syntax.source import Source


def propose(context: Context) -> Callable[[], Record]:
    """It is checked off the table's thread, and entered afterwards."""
    words, context.words = context.words, []
    if not words or not words[0].quoted or [each.key for each in words[1:-1]] != ["reading"][: len(words) - 1]:
        raise context.usage("This needs the rule's text in double quotes, with each quote inside it doubled.")
    context.finish_reading()
    draft = drafts.draft_of(drafts.hosted(context.table), words[0].text)
    if not any(logical_lines(Source("proposal", draft.text))):
        raise context.usage("There is no rule in this text.")
    return partial(proposing.vetted, context.request, draft, whole_of(words[2]) if words[1:] else None)


def _chosen(context: Context) -> Proposal:
    word = context.subject("the proposal's number")
    found = next((each for each in proposals(context.world, context.player) if each.id == whole_of(word)), None)
    if found is None:
        raise Refused("unknown_name", f"No proposal {word.text} is waiting.", word.span, "Try proposals.")
    return found


def approve(context: Context) -> Record:
    proposal, word = _chosen(context), context.take("replace")
    context.finish_reading(["replace"])
    table, world = drafts.hosted(context.table), context.world
    draft = drafts.draft_of(table, proposal.text, on_disk=True)
    old = finding.text_at(table.folder.path / draft.file)
    if old not in (None, draft.text) and not (word and flag_of(word)):
        raise Refused("duplicate", f"This would replace {draft.file}.", hint="To do that, add replace=yes.")
    edits, mark = drafts.saving(draft, old), len(world.log)
    world.put(world.table, proposal.field, None)
    public = f"The GM approves the rule {proposal.name}."
    # The file was the only copy of what it replaces.
    replaced = f"\nIt replaces:\n{old.rstrip()}" if old and old != draft.text else ""
    record = table.enter(
        "note", records.saying(context.request, Line(f"{public} It is in {draft.file}.{replaced}", public)), mark
    )
    table.pending[-1].edits = edits
    return record


def rehearsal(table: Table, request: Request) -> Callable[[], None] | None:
    """For `approve`, slow work that any thread may do first, to leave little for the table's. It refuses nothing."""
    try:
        context, host = table.context(request, Tape(table.roller)), drafts.hosted(table)
        if context.verb.run is not approve:
            return None
        draft, state = drafts.draft_of(host, _chosen(context).text, on_disk=True), table.state()
    except RuleError:
        return None

    def work() -> None:
        with suppress(RuleError):
            checked, own = drafts.loaded(draft).sound(), Source(str(host.folder.path / draft.file), draft.text)
            rules = load(*finding.complete([*draft.others, own]), like=checked)
            host.foreseen = {draft.file: draft.text}, Change.of(draft.like, rules, state)

    return work


def decline(context: Context) -> Record:
    proposal, word = _chosen(context), context.take("reason")
    context.finish_reading(["reason"])
    world, mark = context.world, len(context.world.log)
    if same_player(proposal.player, context.player):
        world.put(world.table, proposal.field, None)
        record = records.for_sender(context.request, f"{proposal.name} is taken back.")
    else:
        world.put(
            world.table, proposal.field, asdict(replace(proposal, declined=True, reason=word.text if word else None))
        )
        said = f"The GM declines {proposal.name}" + (f": {word.text}" if word else ".")
        record = records.saying(context.request, Line(said, f"The GM has answered {proposal.player}'s proposal."))
    return context.table.enter("note", record, mark)


def list_proposals(context: Context) -> Record:
    context.finish_reading()
    lines = []
    for each in proposals(context.world, context.player):
        declined = f" (declined: {each.reason or 'no reason given'})" if each.declined else ""
        lines.append(f"{each.id}. {each.name}, from {each.player or 'the GM'}{declined}")
        lines += [f"    {line}" for line in each.text.splitlines()]
    return records.for_sender(context.request, "\n".join(lines) or "No proposal is waiting.")


VERBS = [
    Verb(
        "propose",
        propose,
        'propose "NAME: WHAT IT DOES" [reading N]',
        "Ask the GM to add a rule, as a sentence or as rule text.",
        plays=False,
    ),
    Verb("proposals", list_proposals, "proposals", "Read the proposed rules.", plays=False),
    Verb(
        "approve", approve, "approve NUMBER [replace=yes]", "Put a proposed rule in force.", plays=False, gm_only=True
    ),
    Verb("decline", decline, 'decline NUMBER [reason="..."]', "Turn a proposal down, or take yours back.", plays=False),
]
