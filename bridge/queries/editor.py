"""What the rule editor asks as someone types: colours, diagnostics, the readback, and trials. Nothing is changed."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, cast

from pydantic import Field

from rulebridge.bridge.analysis import asking
from rulebridge.bridge.authoring import drafts
from rulebridge.bridge.queries import shapes
from rulebridge.bridge.queries.arguments import Arguments, read
from rulebridge.bridge.queries.draft_trial import DraftTrial, Side, between_fights
from rulebridge.bridge.table.requests import require_gm
from rulebridge.bridge.table.scripts import SeededDice
from rulebridge.bridge.table.shapes import Spread, View
from rulebridge.bridge.table.table import Table
from rulebridge.dsl import keys, limits
from rulebridge.dsl.checker.warnings import warnings
from rulebridge.dsl.errors import Refused, RuleError
from rulebridge.dsl.explain.readback import read_source
from rulebridge.dsl.syntax.highlight import highlight
from rulebridge.dsl.syntax.names import quoted
from rulebridge.dsl.syntax.source import Source, clean

# Far more than a player can propose, and little enough that checking it holds up nobody.
PLAYER_TEXT = 20_000


class Text(Arguments):
    text: Annotated[str, Field(max_length=limits.FILE_BYTES)]


class Trying(Text):
    file: str | None = None
    who: str | None = None
    toggles: dict[str, bool] = Field(default_factory=dict, max_length=100)


class Playing(Trying):
    commands: Annotated[list[str], Field(min_length=1, max_length=30)]
    seed: int = 0


class Weighing(Trying):
    # As it is typed after `roll`, with any target and distance.
    roll: str


def refuse_if_long(text: str, player: str | None) -> None:
    if player is not None and len(text) > PLAYER_TEXT:
        message = f"A player's draft may have at most {PLAYER_TEXT:,} characters."
        raise RuleError("limit", message, hint="Download it, and give the file to the GM.")


def colours(table: Table, args: Mapping[str, Any], player: str | None) -> Callable[[], list[list[shapes.Mark]]]:
    """For each line, the start, end and kind of each of its marks, in code points from the start of that line."""
    source = Source("draft", clean(read(Text, args).text))
    refuse_if_long(source.text, player)

    def work() -> list[list[shapes.Mark]]:
        starts, at = source.line_starts, 0
        lines: list[list[shapes.Mark]] = [[] for _ in starts]
        for start, end, kind in highlight(source):
            while at + 1 < len(starts) and starts[at + 1] <= start:
                at += 1
            lines[at].append((start - starts[at], end - starts[at], kind))
        return lines

    return work


def _trying(table: Table, given: Trying, player: str | None) -> DraftTrial:
    refuse_if_long(given.text, player)
    if given.file is not None:
        require_gm(player, "open the table's files")
    entity = None if given.who is None else table.someone(given.who)
    if entity and entity.hidden and player is not None:
        raise Refused("not_allowed", f"Only the GM can see {entity.name}'s numbers.")
    draft = drafts.draft_of(drafts.hosted(table), given.text, given.file, on_disk=player is None)
    return DraftTrial(
        between_fights(table, player),
        draft,
        entity.id if entity else None,
        given.toggles,
    )


def review(table: Table, args: Mapping[str, Any], player: str | None) -> Callable[[], shapes.Review]:
    trying = _trying(table, read(Trying, args), player)

    def work() -> shapes.Review:
        found = drafts.loaded(trying.draft)
        own, rules = found.source, found.rules
        faults = found.errors if rules is None else warnings(rules, lambda source: source is own)
        diagnostics = [
            cast(
                shapes.Diagnostic,
                each.to_json() | {"warning": each.warning, "here": bool(each.span and each.span.source is own)},
            )
            for each in faults
        ]
        readback = [line for each in read_source(rules, own) for line in each.lines()] if rules else []
        return {
            "ok": rules is not None,
            "name": drafts.title_of(own.text),
            "diagnostics": diagnostics,
            "readback": readback,
            "effect": trying.compared() if readback else None,
        }

    return work


def trial(table: Table, args: Mapping[str, Any], player: str | None) -> Callable[[], View]:
    """The last command's result. The same seed gives the same dice, so a question is answered by sending all again."""
    given = read(Playing, args)
    trying = _trying(table, given, player)

    def work() -> View:
        with trying.after(SeededDice(given.seed)) as side:
            for entity in side.table.world.everyone:
                entity.put(keys.PLAYER, None)
            side.table.world.log.clear()
            results = [side.table.play(text, player) for text in given.commands]
            results[-1].pop("public", None)
            return results[-1]

    return work


def draft_odds(table: Table, args: Mapping[str, Any], player: str | None) -> Callable[[], shapes.DraftOdds]:
    """`before` is None for a roll that cannot be made without the draft."""
    given = read(Weighing, args)
    trying = _trying(table, given, player)

    def work() -> shapes.DraftOdds:
        with trying.after() as side:
            found: shapes.DraftOdds = {"before": None, "after": _odds(side, given.roll)}
        with trying.before() as side, suppress(RuleError):
            found["before"] = _odds(side, given.roll)
        return found

    return work


def _odds(side: Side, roll: str) -> Spread:
    # A player's trying holds no secret, so nothing needs hiding from them.
    odds = asking.later(side.table, asking.Asked(None, f"odds roll {roll} as {quoted(side.frame.me.name)}"))()
    return {"bars": odds["bars"], "average": odds["average"], "method": odds["method"]}


QUERIES = {"colours": colours, "review": review, "trial": trial, "draft_odds": draft_odds}
