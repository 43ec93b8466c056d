"""What one character's sheet and offers can read of everyone else, under some rules. In doubt, they read it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from rulebridge.dsl import model as m
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s

# The built-in names that lead to others, or to the turns. A sheet has no target.
_OUTWARD = {
    m.Slot("builtin", key)
    for key in ("allies", "enemies", "others", "everyone", "giver", "acting", "turn_order", "round", "fighting")
}
_NOT_ANOTHER = {m.Slot("builtin", key) for key in ("me", "you", "self", "target", "targets")}
_HANDLERS = (s.Handler, s.Option, s.RivalOption)
_CHANGES = (s.Assign, s.Change, s.Spend, s.Refill, s.Apply, s.Remove)
_Piece = s.Statement | m.Named | m.Hook | f.Expr


class Reads(NamedTuple):
    # Whether others' statuses, sides and places count, and whose turn it is.
    others: bool
    # The stored fields of the values that count: the character's, and anyone else's.
    own: frozenset[str]
    theirs: frozenset[str]


class Reliance:
    def __init__(self, rules: m.Rules) -> None:
        self.rules = rules
        self._hooks: dict[object, list[m.Hook]] = defaultdict(list)
        for hook in rules.hooks:
            for aim in hook.aims:
                self._hooks[aim.target].append(hook)

    @cached_property
    def sheets(self) -> Reads:
        if self.rules.reaching:
            # The long way takes a tenth of a second in a large game, and ends with nearly every value.
            every = frozenset(each.field for each in self.rules.values.all())
            return Reads(True, every, every)
        actions = (each for each in self.rules.routines.all() if each.sort == "action")
        return self._reads([*self._build(), *self.rules.rolls.all(), *actions])

    @cached_property
    def offers(self) -> Reads:
        """Each is found by taking it, which may move a maximum and run handlers."""
        picks = [each for each in self.rules.features.all() if not each.is_status]
        caps = [each.cap for each in self.rules.values.all() if each.cap]
        return self._reads([*self._build(), *caps, *(hook for each in picks for hook in self._hooks[each])])

    def _build(self) -> Iterator[_Piece]:
        for feature in self.rules.features.all():
            yield from chain(feature.requirements, feature.warnings, feature.givens.values())
            yield from [feature.most] if feature.most else []

    def _reads(self, roots: list[_Piece]) -> Reads:
        near = self._behind(roots)
        nodes = [node for each in near if isinstance(each, f.Expr) for node in each.walk()]
        far: list[_Piece] = [each for each in near if _is_anothers(each)]
        far += [each.thing for each in nodes if isinstance(each, f.Belonging) and _may_be_another(each.owner)]
        theirs = _fields(self._behind(far))
        if not (theirs or any(map(_is_anothers, far)) or any(map(_leads_outward, nodes))):
            return Reads(False, _fields(near), theirs)
        # A choice of theirs may stand for one of their values.
        choices = [line for each in self.rules.features.all() for line in each.givens.values()]
        return Reads(True, _fields(near), theirs | _fields(self._behind(choices)))

    def _behind(self, roots: Iterable[_Piece]) -> list[_Piece]:
        """These, and all that working them out can come to."""
        found, pending = {}, list(roots)
        while pending:
            if id(piece := pending.pop()) not in found:
                found[id(piece)] = piece
                pending += self._next(piece)
        return list(found.values())

    def _next(self, piece: _Piece) -> Iterator[_Piece]:
        match piece:
            case m.Hook():
                yield from (piece.line, *piece.conditions, *([piece.limit.count] if piece.limit else []))
                yield from [piece.reach.within] if piece.reach and piece.reach.within else []
            case m.Value():
                yield from (each.line for each in piece.variants)
                yield from [piece.cap] if piece.cap else []
                yield from (each for each in self._hooks[piece] if not isinstance(each.line, _HANDLERS))
            case m.Routine():
                yield from chain((each.line for each in piece.variants), self._hooks[piece])
            case m.RollRule():
                yield from chain([piece.line], piece.outcomes, dict(piece.stand_ins), self._hooks[piece])
            case m.Function():
                yield piece.line
            case m.Named():
                pass
            case f.Expr():
                for node in piece.walk():
                    meaning = node.declared if isinstance(node, f.Call) else node.meaning
                    named = node.members if isinstance(node, f.Every) else [meaning]
                    yield from (each for each in named if isinstance(each, m.Value | m.Function))
            case _:
                yield from (*piece.formulas(), *piece.body, *self._set_off(piece))

    def _set_off(self, line: s.Statement) -> Iterator[_Piece]:
        """A roll or an action that is named by a choice could be any."""
        step = line.value if isinstance(line, s.Let) else line
        if isinstance(step, s.RollStep):
            yield from [step.roll] if step.roll else self.rules.rolls.all()
        elif isinstance(step, s.DoStep | s.Deal):
            yield from [routine] if (routine := m.called_by(line)) else self.rules.routines.all()
        if isinstance(line, _CHANGES) or line.costs:
            named = list(m.named_in(line))
            yield from (each for each in named if isinstance(each, m.Routine))
            yield from (hook for each in named for hook in self._hooks[each])


def _fields(pieces: list[_Piece]) -> frozenset[str]:
    return frozenset(each.field for each in pieces if isinstance(each, m.Value))


def _is_anothers(piece: _Piece) -> bool:
    """A rule that reaches over from its holder, or a step that someone else takes or undergoes."""
    if isinstance(piece, m.Hook):
        return piece.reach is not None
    step = piece.value if isinstance(piece, s.Let) else piece
    return any(_may_be_another(getattr(step, part, None)) for part in ("whom", "actor", "at"))


def _may_be_another(who: f.Expr | None) -> bool:
    return who is not None and who.meaning not in _NOT_ANOTHER and not isinstance(who.meaning, m.Feature | m.Kinds)


def _leads_outward(node: f.Expr) -> bool:
    if isinstance(node, f.Same | f.Has):
        # A choice or a memory may hold someone, of whom this asks what they have.
        who, thing = (node.left, node.right) if isinstance(node, f.Same) else (node.owner, node.thing)
        return _may_be_another(who) and not isinstance(who, f.ListOf) and isinstance(thing.meaning, m.Feature | m.Kinds)
    return node.meaning in _OUTWARD
