"""Warns of names that nothing reads. Most are slips of the pen for a name that something does."""

from collections.abc import Iterable, Iterator

from rulebridge.dsl import model as m
from rulebridge.dsl.errors import RuleError, nearest
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.source import Span

# These are of use just by standing on a sheet.
_ON_SHEET = ("stat", "value", "resource", "memory")
# Looking for a near name is slow, and a file with more slips than this has another problem.
_MOST_GUESSES = 200


def unused_names(rules: m.Rules) -> Iterator[RuleError]:
    tops = [top for pack in rules.packs for top in pack.lines]
    read = _read(rules, [line for top in tops for line in top.walk()])
    things: list[m.Value | m.Function | m.Routine] = [
        *(each for each in rules.values.all() if not each.cap_of and each.cap not in read),
        *rules.functions.all(),
        *(each for each in rules.routines.all() if each.sort != "action" and each.pack is not m.BUILT_IN),
    ]
    toggles = {each.key for each in read if isinstance(each, m.Value) and each.sort == "toggle"}
    # A game also declares names for the homebrew to come.
    idle = [each for each in things if each not in read and each.key not in toggles and not each.pack.is_game]
    for at, thing in enumerate(idle):
        sort = getattr(thing, "sort", "function")
        others = (each for each in things if each.pack is not thing.pack and each.pack in thing.pack.sees)
        like = (each.name for each in others if getattr(each, "sort", "function") == sort and each.key != thing.key)
        guess = nearest(thing.name, like) if at < _MOST_GUESSES else None
        if guess and (sort not in _ON_SHEET or _one_slip_apart(thing.name, guess)):
            hint = f"As it stands, this is a new {sort} that no rule reads."
            yield _unused(f"{thing.name}: did you mean {guess}?", thing.span, hint)
        elif sort not in _ON_SHEET:
            yield _unused(f"No rule uses the {sort} {thing.name}.", thing.span, "Use it, or remove it.")
    for top in tops:
        yield from _unused_locals(top)


def _unused(message: str, span: Span, hint: str) -> RuleError:
    return RuleError("unused_name", message, span, hint, warning=True)


def _one_slip_apart(name: str, other: str) -> bool:
    from difflib import SequenceMatcher

    return SequenceMatcher(None, name.casefold(), other.casefold()).ratio() >= 0.85


def _names(lines: Iterable[s.Statement]) -> Iterator[f.Name]:
    """Each name that the lines use, as against declare."""
    for line in lines:
        declared = line.names if isinstance(line, s.ValueLine) else [getattr(line, "name", None)]
        for formula in line.formulas():
            if not any(formula is each for each in declared):
                for node in formula.walk():
                    if isinstance(node, f.Name | f.Call):
                        yield node.function if isinstance(node, f.Call) else node


def _read(rules: m.Rules, lines: list[s.Statement]) -> set[m.Named]:
    found: list[object] = [each.meaning for each in _names(lines)]
    nodes = (node for line in lines for formula in line.formulas() for node in formula.walk())
    found += [each for node in nodes if isinstance(node, f.Every) for each in node.members]
    found += [aim.target for hook in rules.hooks for aim in hook.aims]
    found += [value for roll in rules.rolls.all() for value, _ in roll.stand_ins]
    found += map(m.called_by, lines)
    return {each for each in found if isinstance(each, m.Named)}


def _unused_locals(owner: s.Statement) -> Iterator[RuleError]:
    if not isinstance(owner, s.Handler | s.Option | s.RivalOption | s.RoutineLine):
        for line in owner.body:
            yield from _unused_locals(line)
        return
    lines = list(owner.walk())
    read = {each.key for each in _names(lines)}
    for line in lines:
        # Selectors and roll steps may spell a name as several words.
        words = [pick.words for pick in line.selector.picks] if isinstance(line, s.Effect) else []
        read |= {"_".join(word.key for word in each) for each in words}
    for line in lines:
        if isinstance(line, s.Let | s.Ask) and line.name.key not in read:
            yield _unused(
                f"Nothing here uses {line.name.text}.", line.name.span, "Use it in a later step, or remove it."
            )
        elif isinstance(line, s.For) and not line.highest and line.name.key not in read:
            hint = f"These steps act on their owner. To act on each in turn, put them under as {line.name.text}:."
            yield _unused(f"Nothing here uses {line.name.text}.", line.name.span, hint)
