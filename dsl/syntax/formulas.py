"""The tree of a formula. Two trees are equal when they say the same, wherever they were written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from rulebridge.dsl.syntax.names import key_of
from rulebridge.dsl.syntax.source import NOWHERE, Span


@dataclass
class Expr:
    span: Span = field(default=NOWHERE, kw_only=True, compare=False, repr=False)
    # Set by the compiler: takes a Frame, gives the value.
    evaluate: Callable[[Any], Any] = field(init=False, compare=False, repr=False)

    def children(self) -> "list[Expr]":
        found: list[Expr] = []
        names: tuple[str, ...] = self.__match_args__
        for name in names:
            _gather(getattr(self, name), found)
        return found

    def walk(self) -> "Iterator[Expr]":
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children()))

    @cached_property
    def has_dice(self) -> bool:
        """Whether it rolls, itself or through a function that the checker has found."""
        function = getattr(self.function.meaning, "line", None) if isinstance(self, Call) else None
        inside = [*self.children(), function.formula] if function else self.children()
        return isinstance(self, Dice) or any(each.has_dice for each in inside)

    @cached_property
    def addends(self) -> "list[tuple[str, str, Expr]]":
        """The terms that a trace lists, each with its label and its place."""
        terms = self.terms if isinstance(self, Sum) else [self]
        labels = [each.label if isinstance(each, Labelled) else " ".join(each.span.text.split()) for each in terms]
        return [(label, each.span.place, each) for label, each in zip(labels, terms, strict=True)]


def _gather(item: object, found: list[Expr]) -> None:
    if isinstance(item, Expr):
        found.append(item)
    elif isinstance(item, Modifier):
        _gather((item.amount, item.tests), found)
    elif isinstance(item, list | tuple):
        for each in item:
            _gather(each, found)


@dataclass
class Number(Expr):
    value: int | Fraction


@dataclass
class Name(Expr):
    text: str = field(compare=False)
    pack: str | None = None
    key: str = field(init=False)
    # Set by the checker: what the name stands for.
    meaning: Any = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.key = key_of(self.text)


@dataclass
class Cap(Expr):
    """`max Aura`"""

    name: Name


@dataclass
class Every(Expr):
    """`every skill`, or `inactive form`"""

    name: Name
    inactive: bool


@dataclass
class Sum(Expr):
    terms: list[Expr]


@dataclass
class Negative(Expr):
    operand: Expr


@dataclass
class Arithmetic(Expr):
    left: Expr
    operator: str
    right: Expr
    # Set by the compiler for `/`: "half up", "down", "up" or "exact".
    rounding: str = field(default="exact", init=False, compare=False)


@dataclass
class Compare(Expr):
    left: Expr
    operator: str
    right: Expr


@dataclass
class Logic(Expr):
    left: Expr
    operator: str
    right: Expr


@dataclass
class Not(Expr):
    operand: Expr


@dataclass
class Choice(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass
class Call(Expr):
    function: Name
    arguments: list[Expr]

    def children(self) -> list[Expr]:
        return self.arguments


@dataclass
class Labelled(Expr):
    operand: Expr
    label: str


@dataclass
class Has(Expr):
    owner: Expr | None
    thing: Expr
    negated: bool


@dataclass
class Same(Expr):
    """`target is Grimm`, `Primary is STR`"""

    left: Expr
    right: Expr
    negated: bool


@dataclass
class Within(Expr):
    crowd: Expr
    reach: Expr
    centre: Expr | None


@dataclass
class Where(Expr):
    items: Expr
    condition: Expr


@dataclass
class Belonging(Expr):
    """`target's Aura`"""

    owner: Expr
    thing: Expr


@dataclass
class ListOf(Expr):
    items: list[Expr]


@dataclass
class Modifier:
    """A dice modifier in its plain spelling, whichever dialect it came from. A die matches if any test holds."""

    kind: str
    amount: Expr | None = None
    tests: tuple[tuple[str, Expr], ...] = ()
    span: Span = field(default=NOWHERE, compare=False, repr=False)


@dataclass
class Dice(Expr):
    """`sides` is None for Fate dice, which show -1, 0 or 1."""

    count: Expr
    sides: Expr | None
    modifiers: list[Modifier]


@dataclass
class Pool(Expr):
    members: list[Expr]
    modifiers: list[Modifier]
