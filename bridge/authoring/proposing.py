"""The two halves of `propose`: the slow check, and then the entry. A sentence is offered back as its readings."""

from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING

from rulebridge.bridge.authoring import drafts
from rulebridge.bridge.authoring.proposals import Proposal, proposals
from rulebridge.bridge.table import records
from rulebridge.bridge.table.records import Record
from rulebridge.bridge.table.requests import Request, same_player
from rulebridge.bridge.table.table import Finding, Table
from rulebridge.dsl.errors import Refused, RuleError, listed
from rulebridge.dsl.runtime.secrecy import Line
from rulebridge.dsl.runtime.world import World
from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.names import key_of, quoted
from rulebridge.dsl.syntax.source import Source

if TYPE_CHECKING:
    from rulebridge.bridge.table.shapes import Offered

MOST_EACH = 20
MOST_TOLD = 5


def vetted(request: Request, draft: drafts.Draft, reading: int | None) -> Finding:
    """Rule text with an unknown name is entered all the same, since the rules may change before the GM reads it."""
    # Most tables start without ever needing the grammar of sentences.
    from rulebridge.bridge.authoring import mending, vetting

    advice = vetting.advice_on(draft, request.player)
    if unnamed := next((each for each in advice if mending.heading_to_name(each)), None):
        hint = f"Put one in front, as in: propose {quoted(f'My Rule: {draft.text.strip()}')}"
        return records.of_error(request, RuleError(unnamed.error.code, "This rule needs a name.", hint=hint))
    readings = vetting.readings(draft, request.player) if advice else []
    if reading is not None:
        if not 0 < reading <= len(readings):
            hint = "Send it without a reading, to see those that it has."
            return records.of_error(request, RuleError("bad_value", f"This has no reading {reading}.", hint=hint))
        chosen = readings[reading - 1]
        advice = vetting.advice_on(draft := replace(draft, text=chosen.text), request.player)
        return partial(_enter, request, draft.text, chosen.readback, [each.error for each in advice], [])
    offers: list[Offered] = [
        {
            "label": "Propose it as a reminder"
            if each.is_reminder
            else f"Propose reading {at}"
            if sum(not one.is_reminder for one in readings) > 1
            else "Propose this",
            "says": each.readback,
            "command": f"propose {quoted(draft.text)} reading {at}",
        }
        for at, each in enumerate(readings, 1)
    ]
    errors = [each.error for each in advice]
    english = [each for each in errors if each.code in mending.ENGLISH and not each.warning]
    if not english and not parse_file(Source("proposal", draft.text)).errors:
        return partial(_enter, request, draft.text, [], errors, offers)
    first = (english or errors)[0]
    if first.code == "sentence" and offers:
        first = RuleError(first.code, f"{first.message} Nothing is proposed yet.")
    return records.of_error(request, first) | {"details": {"offers": offers}}


def rules_of(proposal: Proposal) -> str:
    return f"the rule{'s' * (len(drafts.names_in(proposal.text)) > 1)} {proposal.name}"


def keep(world: World, new: Proposal) -> None:
    """In place of its author's last one for the same rule. Two with no name are not that."""
    mine = [each for each in proposals(world, new.player) if same_player(each.player, new.player)]
    earlier = [each for each in mine if key_of(each.title) == key_of(new.title)]
    earlier = [each for each in earlier if new.name != drafts.UNTITLED or each.text == new.text or each.declined]
    if len(mine) - len(earlier) >= MOST_EACH:
        raise Refused("limit", f"You have {MOST_EACH} proposals already.", hint="Take one back with decline.")
    for each in earlier:
        world.put(world.table, each.field, None)
    world.put(world.table, new.field, asdict(new))


def _enter(
    request: Request, text: str, readback: list[str], faults: list[RuleError], offers: "list[Offered]", table: Table
) -> Record:
    world, player, mark = table.world, request.player, len(table.world.log)
    names = drafts.names_in(text)
    new = Proposal(table.next_seq, listed(names, "and", len(names)), text.rstrip() + "\n", player)
    try:
        keep(world, new)
    except Refused as error:
        return records.of_error(request, error)
    said = f"{player or 'The GM'} proposes {rules_of(new)}. {new.how_to_answer}"
    told = [("" if each.warning else "It cannot be approved as it is. ") + each.message for each in faults[:MOST_TOLD]]
    record = records.for_sender(request, "\n".join([said, *readback]))
    record |= {"warnings": [Line.for_all(each)._asdict() for each in told], "details": {"offers": offers}}
    return table.enter("note", record, mark)
