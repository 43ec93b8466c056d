"""Runs a command on its tape, and keeps it open while it waits for an answer."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from rulebridge.bridge.table import records
from rulebridge.bridge.table.context import Context, flag_of
from rulebridge.bridge.table.records import Record
from rulebridge.bridge.table.requests import Request
from rulebridge.dsl import limits
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.runtime import clock, effects, features, resources
from rulebridge.dsl.runtime.questions import Question
from rulebridge.dsl.runtime.rollers import HandDice
from rulebridge.dsl.runtime.run import Line
from rulebridge.dsl.runtime.tape import Retake, Tape, TapeItem, faces_of
from rulebridge.dsl.runtime.world import Entity, World

if TYPE_CHECKING:
    from rulebridge.bridge.table.table import Table

OPEN = "open:"
# These move the clock, so no roll may stay open across them.
_CLOSING = ("next", "start", "end", "leave")
_ACTING = ("do", "roll")


@dataclass
class OpenAction:
    request: dict[str, Any]
    tape: list[TapeItem]
    question: dict[str, Any]
    who: str
    actor: str | None
    began: int
    # The dice of a retargeted action that it has yet to draw again.
    spare: list[TapeItem]
    # Whom each name in its text meant when it began.
    named: dict[str, str]


def open_actions(world: World) -> list[OpenAction]:
    found = [OpenAction(**data) for field, data in world.table.fields.items() if field.startswith(OPEN)]
    return sorted(found, key=lambda each: each.question["id"])


def begin(context: Context) -> Record:
    table, verb = context.table, context.verb.name
    previewing = "preview" in context.settings and flag_of(context.settings["preview"].value)
    if verb in _CLOSING and not previewing:
        _take_defaults(table, lambda _: True)
    elif verb in _ACTING and not previewing and any(field.startswith(OPEN) for field in context.world.table.fields):
        actor = context.actor(needed=False, or_sole=verb == "roll" or not _is_the_gms(context))
        _take_defaults(table, lambda each: _walks_away(each, actor))
    context.run.dice.hand = context.hand()
    return _advance(context, len(context.world.log), None)


def _is_the_gms(context: Context) -> bool:
    named = context.rules.routines.get(context.words[0].key, []) if context.words else []
    return any("gm only" in variant.flags for routine in named for variant in routine.variants)


def _walks_away(action: OpenAction, actor: Entity) -> bool:
    return (
        bool(actor.id) and action.who == actor.id and (action.question["kind"] == "offer" or action.actor == actor.id)
    )


def _take_defaults(table: "Table", chosen: Callable[[OpenAction], bool]) -> None:
    for _ in range(limits.QUESTIONS):
        action = next(filter(chosen, open_actions(table.world)), None)
        if action is None:
            return
        waiting = f"{action.question['who']} had a question open, and takes its default."
        resume(table, action, None)["story"].insert(0, {"text": waiting, "public": waiting})


def resume(
    table: "Table",
    action: OpenAction,
    answer: list[str] | None,
    hand: HandDice | None = None,
    adjust: dict[str, Any] | None = None,
    defaults: Callable[[Entity], bool] | None = None,
) -> Record:
    """Run the action again with one more answer. None takes the default, as do later questions to `defaults`."""
    world, mark = table.world, len(table.world.log)
    reply = {"question": action.question["name"], "who": action.who, "answer": answer, "adjust": adjust}
    tape, request = Tape(Retake(table.roller, action.spare), [*action.tape, reply], hand), Request(**action.request)
    close(world, action)
    try:
        context = table.context(request, tape)
        context.hand()
        context.run.orders.defaults_for = defaults
        record = _advance(context, mark, action)
    except RuleError as error:
        if error.code == "bad_dice":
            raise
        world.roll_back(mark)
        close(world, action)
        record = table.enter("stale", _stale(request, action, tape, error), mark, action.began)
    record["closed"] = action.question["id"]
    return record


def close(world: World, action: OpenAction) -> None:
    world.put(world.table, f"{OPEN}{action.question['id']}", None)


def _stale(request: Request, action: OpenAction, tape: Tape, error: RuleError) -> Record:
    reason = records.of_error(request, error)["error"]["message"]
    dice = ",".join(map(str, faces_of(tape.entries)))
    closing = "That action is closed, and changed nothing."
    full = f"{reason} {closing} It was: {request.text}" + (f" (dice={dice})" if dice else "")
    return records.saying(request, full, f"{error.public or reason} {closing}") | {
        "details": {"stale": True},
        "details_open": True,
    }


def _advance(context: Context, mark: int, action: OpenAction | None) -> Record:
    table, run, world = context.table, context.run, context.world
    start = len(world.log)
    table.last_run = run
    context.read_orders()
    try:
        preview = context.verb.run(context)
        _tidy(context, start)
    except Question as question:
        try:
            run.dice.finish()
        except RuleError as error:
            error.hint = (
                f"A question for {question.who.name} comes first. {error.hint}"
                if question.who.hidden or not question.who.id
                else f"This comes first: {question.prompt} {error.hint}"
            )
            raise
        record = records.of_run(context.request, run, finished=False)
        record["question"] = records.question_json(question, table.next_seq)
        world.roll_back(start)
        began = action.began if action else table.next_seq
        actor = run.orders.actor.id if run.orders.actor else None
        request = asdict(context.request) | {"id": None, "scope": ""}
        spare = run.dice.roller.unused() if isinstance(run.dice.roller, Retake) else []
        waiting = OpenAction(request, run.dice.entries, record["question"], question.who.id, actor, began, spare, {})
        world.put(world.table, f"{OPEN}{table.next_seq}", asdict(waiting))
        return table.enter("open", record, mark, began)
    run.dice.finish()
    if not (run.log or run.changes or run.warnings or run.skipped) and len(world.log) == start:
        run.say("Nothing changes.")
    record = records.of_run(context.request, run) | ({"details": context.details} if context.details else {})
    if preview:
        world.roll_back(mark)
        return record | {"private": True}
    record["tape"] = run.dice.entries
    return table.enter("done", record, mark, action.began if action else None)


def _tidy(context: Context, start: int) -> None:
    run, world = context.run, context.world
    if run.finished:
        clock.pass_finished_turns(run)
    if len(world.log) > start:
        features.expire(run.frame(), "end", "action")
        for entity in dict.fromkeys(entity for entity, _, _ in world.log[start:] if "name" in entity.fields):
            resources.clamp(run.frame(entity))
    for hook in effects.wasted(run):
        text = f"{hook.label} ({hook.place}): {hook.line.span.text} came when nothing was left to change."
        # The rule may be an NPC's, and its text may hold a number.
        run.warnings.append(Line(f"{text} Move it earlier, or put it in a status to make it last.", None))
    for entity, unused in run.adjust.items():
        run.warnings.append(
            Line(*[f"{entity.name} made no roll for {', '.join(f'{key}=' for key in unused)} to change."] * 2)
        )
