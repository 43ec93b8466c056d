"""The tree of a rule file: one node a line."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rulebridge.dsl.syntax.formulas import Expr, Name
from rulebridge.dsl.syntax.nodes import Node, node
from rulebridge.dsl.syntax.source import NOWHERE, Span

Bindings = list[tuple[Name, Expr]]


@node
class Message(Node):
    """Quoted text with `{formulas}` in it."""

    pieces: list[str | Expr]


@node
class Limit(Node):
    count: Expr
    period: Name


@node
class Cost(Node):
    amount: Expr
    currency: Name


@node
class Duration(Node):
    """`until the end of the next round` has an edge and its words; `2 turns` has a count and one word."""

    edge: str
    words: list[Name]
    count: Expr | None = None


@node
class Choices(Node):
    """`from LIST`, `from LOW to HIGH`, or `one of a, b`, which declares its words as symbols."""

    items: Expr
    highest: Expr | None = None
    declares: bool = False


@node
class Pick(Node):
    cap: bool
    words: list[Name]
    using: Name | None

    @property
    def span(self) -> Span:
        return self.words[0].span.to((self.using or self.words[-1]).span)


@node
class Selector(Node):
    picks: list[Pick]
    excepted: list[Pick]

    @property
    def span(self) -> Span:
        return self.picks[0].span.to((self.excepted or self.picks)[-1].span)


@dataclass(kw_only=True, eq=False, repr=False)
class Statement(Node):
    """A line with the clauses that may follow any line, and the block under it."""

    span: Span = field(default=NOWHERE, compare=False, repr=False)
    when: Expr | None = None
    limit: Limit | None = None
    costs: list[Cost] = field(default_factory=list)
    best_of: Name | None = None
    then_ends: bool = False
    opens_block: bool = False
    body: "list[Statement]" = field(default_factory=list)
    # Set by the checker, where a line stands for more than its names say.
    meaning: Any = field(default=None, compare=False, repr=False)
    # Set by the compiler: takes a Frame and runs the block.
    run_body: Callable[[Any], None] = field(init=False, compare=False, repr=False)

    def walk(self) -> "Iterator[Statement]":
        yield self
        for line in self.body:
            yield from line.walk()

    def formulas(self) -> list[Expr]:
        """The formulas and names on this line, without those of its block."""
        found: list[Expr] = []
        names: tuple[str, ...] = self.__match_args__
        _gather([getattr(self, name) for name in names], found)
        _gather([self.when, self.limit, self.costs, self.best_of], found)
        return found


def _gather(item: object, found: list[Expr]) -> None:
    if isinstance(item, Expr):
        found.append(item)
    elif isinstance(item, list | tuple):
        for each in item:
            _gather(each, found)
    elif isinstance(item, Statement):
        found.extend(item.formulas())
    elif isinstance(item, Message | Limit | Cost | Duration | Choices | Pick | Selector):
        _gather(list(vars(item).values()), found)


@node
class Broken(Statement):
    """A line that could not be read. Its block is still read, for the slips in it."""


@node
class Group(Statement):
    """`when CONDITION:` alone."""


# Headings


@node
class PackLine(Statement):
    word: str
    name: Name
    version: str | None


@node
class Needs(Statement):
    name: Name
    version: str | None


@node
class Suggests(Statement):
    name: Name


@node
class Credit(Statement):
    word: str
    text: str


# Declarations


@node
class Rounding(Statement):
    words: list[Name]


@node
class Spans(Statement):
    names: list[Name]


@node
class Turns(Statement):
    period: Name
    keys: list[Expr]
    repeating: Expr | None


@node
class Measure(Statement):
    word: str
    formula: Expr


@node
class OpenRolls(Statement):
    selector: Selector


@node
class Kind(Statement):
    words: list[Name]
    one_active: str | None


@node
class Symbols(Statement):
    names: list[Name]


@node
class ValueLine(Statement):
    word: str
    names: list[Name]
    formula: Expr | None
    highest: Expr | None = None
    lowest: Expr | None = None
    starts: Expr | None = None
    max_entered: bool = False
    off_sheet: bool = False
    resets: Name | None = None
    tags: list[Name] = field(default_factory=list)
    in_place_of: Selector | None = None
    choices: Choices | None = None


@node
class RollLine(Statement):
    words: list[Name]
    tags: list[Name] | None
    formula: Expr


@node
class Outcomes(Statement):
    selector: Selector


@node
class Outcome(Statement):
    word: str
    name: Name


@node
class Function(Statement):
    name: Name
    parameters: list[Name] | None
    formula: Expr


@node
class RoutineLine(Statement):
    word: str
    words: list[Name]
    parameters: list[Name] | None


@node
class Script(Statement):
    word: str
    name: Name


@node
class FeatureLine(Statement):
    extends: str | None
    words: list[Name]


# What a feature or an action says of itself


@node
class Note(Statement):
    text: str


@node
class Flag(Statement):
    word: str


@node
class Require(Statement):
    condition: Expr
    message: Message | None


@node
class Relation(Statement):
    word: str
    names: list[Name]


@node
class Stacks(Statement):
    most: Expr


@node
class OneForEach(Statement):
    name: Name


@node
class Lasts(Statement):
    duration: Duration


@node
class Given(Statement):
    name: Name
    choices: Choices | None
    default: Expr | None
    numeric: bool = False


@node
class Warn(Statement):
    message: Message


# Effects


@node
class Effect(Statement):
    """`kind` is add, multiply, at most, at least, advantage, disadvantage, swap, replace, reroll, explode or treat."""

    kind: str
    selector: Selector
    amount: Expr | None = None
    swapped: Expr | None = None
    faces: list[tuple[str, Expr]] = field(default_factory=list)
    just_one: bool = False


@node
class Forbid(Statement):
    word: str
    selector: Selector


@node
class CostChange(Statement):
    """`extra 1 Minor for move`. A waiver without an amount waives all of that cost."""

    waives: bool
    amount: Expr | None
    currency: Name
    selector: Selector


@node
class Handler(Statement):
    moment: str
    selector: Selector


@node
class Option(Statement):
    name: Name
    moment: str
    selector: Selector


@node
class RivalOption(Statement):
    name: Name
    rival: Name


@node
class Reach(Statement):
    """`for allies within Close:`"""

    crowds: list[Name]
    within: Expr | None


# Steps


@node
class Let(Statement):
    name: Name
    value: Expr | Statement


@node
class Assign(Statement):
    place: Expr
    value: Expr


@node
class Change(Statement):
    word: str
    amount: Expr
    resource: Name
    whom: Expr | None = None


@node
class Refill(Statement):
    names: list[Name]


@node
class Apply(Statement):
    count: Expr | None
    feature: Expr
    whom: Expr | None
    bindings: Bindings | None
    duration: Duration | None


@node
class Remove(Statement):
    count: Expr | None
    feature: Expr
    whom: Expr | None


@node
class Deal(Statement):
    amount: Expr
    action: Name
    whom: Expr
    bindings: Bindings | None


@node
class Operate(Statement):
    word: str
    subject: Expr


@node
class Delay(Statement):
    whom: Expr
    places: Expr


@node
class Settle(Statement):
    rolls: list[Expr]


@node
class Judge(Statement):
    roll: Expr
    against: Expr


@node
class Ask(Statement):
    most: Expr | None
    name: Name
    whom: Expr | None
    choices: Choices | None
    prompt: Message | None


@node
class Say(Statement):
    word: str
    message: Message


@node
class If(Statement):
    condition: Expr


@node
class Else(Statement):
    word: str
    condition: Expr | None


@node
class For(Statement):
    name: Name
    items: Expr
    highest: Expr | None = None


@node
class As(Statement):
    whom: Expr


@node
class Tiers(Statement):
    total: Expr
    or_lower: str | None


@node
class Tier(Statement):
    least: Expr


@node
class Stop(Statement):
    word: str


@node
class Return(Statement):
    value: Expr


@node
class Invoke(Statement):
    """`roll WORDS ...` or `do WORDS ...`"""

    word: str
    words: list[Name]
    at: Expr | None = None
    actor: Expr | None = None
    about: Expr | None = None
    against: Expr | None = None
    bindings: Bindings = field(default_factory=list)
    free: bool = False
    left_open: bool = False


@node
class Create(Statement):
    sort: Name
    name: Message
    bindings: Bindings | None


# Tests


@node
class CommandLine(Statement):
    text: str


@node
class Expect(Statement):
    condition: Expr


@node
class ExpectThat(Statement):
    word: str
    name: Name | None = None


@node
class StartFrom(Statement):
    name: Name
