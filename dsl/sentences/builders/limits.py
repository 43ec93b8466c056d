"""Limits, costs and lengths of time."""

from rulebridge.dsl.sentences import parts as p
from rulebridge.dsl.sentences.builders.base import Built, amounts, builder
from rulebridge.dsl.sentences.parts import Parts, every, first, marked, named
from rulebridge.dsl.sentences.vocabulary import Vocabulary


def span_in(parts: Parts) -> str:
    return named(parts, "SPAN", "TURN")[-1]


@builder
def limit(parts: Parts, _: Vocabulary) -> Built:
    count = p.written_out(amounts(parts)[0])
    said = {"1": "once", "2": "twice"}.get(count, f"{count} times" if count.isdecimal() else f"up to {count} times")
    return p.Limit(f"{said} per {span_in(parts)}")


@builder
def once_each(parts: Parts, _: Vocabulary) -> Built:
    return p.Limit(f"once per {span_in(parts)}"), p.Mark("once_each")


@builder
def first_each(parts: Parts, _: Vocabulary) -> Built:
    return p.Limit(f"once per {span_in(parts)}"), p.Mark("first_each")


@builder
def first_time(parts: Parts, _: Vocabulary) -> Built:
    return p.Limit(f"once per {span_in(parts)}"), *every(parts, p.Moment)


@builder
def any_action(parts: Parts, vocabulary: Vocabulary) -> Built:
    """Where a game has several sorts of action to pay with, each is a reading."""
    names = dict.fromkeys(part for found in vocabulary.names.values() for sort, part in found if sort == "COST")
    count = next(iter(amounts(parts)), "1")
    return [(p.Cost(f"{count} {each.text}", True),) for each in names if isinstance(each, p.Name)]


@builder
def cost(parts: Parts, vocabulary: Vocabulary) -> Built:
    name = every(parts, p.Name)[0]
    if name.sort == "RESOURCE" and name.text.casefold() == "actions" and (sorts := any_action(parts, vocabulary)):
        return sorts
    return p.Cost(f"{next(iter(amounts(parts)), '1')} {name.text}", name.sort == "COST")


@builder
def until(parts: Parts, _: Vocabulary) -> Built:
    span, whose = span_in(parts), first(parts, p.Who)
    edge, later = "start" if marked(parts, "start") else "end", "next " * bool(marked(parts, "next"))
    if span != "turn" and whose:
        whose = None
    return p.Duration(f"until the {edge} of {'{}' if whose else 'the'} {later}{span}", whose)


@builder
def until_turn(parts: Parts, _: Vocabulary) -> Built:
    return p.Duration("until the start of {} next turn", first(parts, p.Who))


@builder
def lasting(parts: Parts, _: Vocabulary) -> Built:
    count = amounts(parts)[0]
    return p.Duration(f"for {count} {span_in(parts)}{'s' * (count != '1')}")


@builder
def per_action(parts: Parts, vocabulary: Vocabulary) -> Built:
    return limit((*parts, p.Name("SPAN", "action")), vocabulary)


@builder
def stacking(parts: Parts, _: Vocabulary) -> Built:
    return p.Name("STACKS", amounts(parts)[0])
