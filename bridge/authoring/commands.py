"""A player proposes a rule, and the GM approves or declines it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

from rulebridge.bridge.authoring import drafts, proposing, saving
from rulebridge.bridge.authoring.own_rules import OwnRule
from rulebridge.bridge.authoring.proposals import WISHES, Proposal, Wish, proposals
from rulebridge.bridge.authoring.rule_files import Change, FiledTable
from rulebridge.bridge.storage import versions
from rulebridge.bridge.storage.changes import Edit
from rulebridge.bridge.table import records
from rulebridge.bridge.table.context import Context, flag_of, whole_of
from rulebridge.bridge.table.records import Record
from rulebridge.bridge.table.requests import Request, require_gm, same_player
from rulebridge.bridge.table.switches import Switch, feature_of
from rulebridge.bridge.table.table import Finding, Table
from rulebridge.bridge.table.verbs import Verb
from rulebridge.dsl.errors import Refused, RuleError, listed
from rulebridge.dsl.runtime.secrecy import Line, is_for_gm
from rulebridge.dsl.runtime.tape import Tape
from rulebridge.dsl.syntax.lines import logical_lines
from rulebridge.dsl.syntax.source import Source


def propose(context: Context) -> Record | Callable[[], Finding]:
    """It is checked off the table's thread, and entered afterwards."""
    for wish in WISHES if not context.words else ():
        if word := context.take(wish):
            return _propose_wish(context, wish, word.text)
    words, context.words = context.words, []
    if not words or not words[0].quoted or [each.key for each in words[1:-1]] != ["reading"][: len(words) - 1]:
        raise context.usage("This needs the rule's text in double quotes, with each quote inside it doubled.")
    context.finish_reading()
    draft = drafts.draft_of(drafts.hosted(context.table), words[0].text, on_disk=context.player is None)
    if not any(logical_lines(Source("proposal", draft.text))):
        raise context.usage("There is no rule in this text.")
    return partial(proposing.vetted, context.request, draft, whole_of(words[2]) if words[1:] else None)


def _chosen(context: Context) -> Proposal:
    word = context.subject("the proposal's number")
    found = next((each for each in proposals(context.world, context.player) if each.id == whole_of(word)), None)
    if found is None:
        raise Refused("unknown_name", f"No proposal {word.text} is waiting.", word.span, "Try proposals.")
    return found


def _propose_wish(context: Context, wish: Wish, id: str) -> Record:
    context.finish_reading(list(WISHES))
    table, player = drafts.hosted(context.table), context.player
    own = drafts.own_rules(table, False)
    if player is not None and not own.is_authors(id, versions.past_of(own.folder, id), player, table.rules):
        require_gm(player, "ask that of another's rule")
    rule = own.find(id)
    if wish != "delete":
        _switch(rule, table)
    new, mark = Proposal(table.next_seq, rule.head.name, "", player, wish=wish, rule=id), len(table.world.log)
    proposing.keep(table.world, new)
    said = f"{player or 'The GM'} proposes: {new.title}. {new.how_to_answer}"
    return table.enter("note", records.for_sender(context.request, said), mark)


def _switch(rule: OwnRule, table: Table) -> Switch:
    if found := rule.switch_in(table.rules):
        return found
    raise Refused("wrong_kind", f"{rule.head.name} cannot be switched off.", hint="Other rules count on it.")


def approve(context: Context) -> Record:
    proposal, word = _chosen(context), context.take("replace")
    context.finish_reading(["replace"])
    table, world, mark = drafts.hosted(context.table), context.world, len(context.world.log)
    said, edits = _grant(table, proposal) if proposal.wish else _adopt(table, proposal, bool(word and flag_of(word)))
    world.put(world.table, proposal.field, None)
    record = table.enter("note", records.saying(context.request, said), mark)
    table.pending[-1].edits = edits
    return record


def _adopt(table: FiledTable, proposal: Proposal, may_replace: bool) -> tuple[Line, list[Edit]]:
    draft = drafts.draft_of(table, proposal.text, on_disk=True)
    change = saving.of_draft(draft)
    gone = [*change.replaced, *change.removed]
    if gone and not may_replace:
        names = listed((each.head.title for each in gone), "and")
        raise Refused("duplicate", f"This would replace {names}.", hint="To do that, add replace=yes.")
    public = f"The GM approves {proposing.rules_of(proposal)}."
    lines = (each.line_in(change.rules) for each in change.of(draft) if each.head.is_named)
    features = [found for line in lines if line and (found := feature_of(change.rules, line))]
    if not gone and any(not each.is_status and not is_for_gm(each) for each in features):
        public += " To give a character a new rule, take it in the Builder."
    told = [f"{public} It is in {draft.file}.", *(f"It replaces:\n{each.text.rstrip()}" for each in gone)]
    for each in change.switched_off(draft, table.state()):
        told.append(f"{each.name} is switched off. To switch it on: enable {each.ref}")
        public += "" if each.secret else f" {each.name} is switched off for now."
    return Line("\n".join(told), public), change.edits(proposal.player)


def _grant(table: FiledTable, proposal: Proposal) -> tuple[Line, list[Edit]]:
    own = drafts.own_rules(table, proposal.wish == "delete")
    rule = own.find(proposal.rule or "")
    if proposal.wish == "delete":
        return Line.for_all(f"The GM deletes {proposal.name}."), saving.of_deletion(own, rule.id, table.rules).edits()
    is_off = proposal.wish == "disable"
    table.world.table.put(_switch(rule, table).field, is_off or None)
    return Line.for_all(f"{proposal.name} is {'off' if is_off else 'on'}."), []


def rehearsal(table: Table, request: Request) -> Callable[[], None] | None:
    """For `approve`, slow work that any thread may do first, to leave little for the table's. It refuses nothing."""
    try:
        context, host = table.context(request, Tape(table.roller)), drafts.hosted(table)
        if context.verb.run is not approve or (proposal := _chosen(context)).wish:
            return None
        draft, state = drafts.draft_of(host, proposal.text, on_disk=True), table.state()
    except RuleError:
        return None

    def work() -> None:
        with suppress(RuleError):
            change = saving.of_draft(draft)
            written = {each.file: each.after for each in change.edits(proposal.player)}
            host.foreseen = written, Change.of(draft.like, change.rules, state)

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
        lines.append(f"{each.id}. {each.title}, from {each.player or 'the GM'}{declined}")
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
