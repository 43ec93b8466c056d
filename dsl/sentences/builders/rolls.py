"""Rolls and numbers."""

from collections.abc import Iterator
from dataclasses import replace

from rulebridge.dsl.sentences import parts as p
from rulebridge.dsl.sentences.builders.base import BUILDERS, Built, amounts, builder
from rulebridge.dsl.sentences.builders.conditions import under_way
from rulebridge.dsl.sentences.parts import Condition, Parts, every, first, marked, named
from rulebridge.dsl.sentences.vocabulary import Vocabulary


def _one_kind(words: list[str], vocabulary: Vocabulary) -> Iterator[p.Pick]:
    if pick := vocabulary.pick(words):
        kinds = vocabulary.kinds(pick)
        tagged = {tag.key for roll in vocabulary.rolls(words) for tag in roll.line.tags or []} & set(words)
        yield from (
            [pick]
            if len(kinds) == 1 or tagged
            else filter(None, (vocabulary.pick([*words, each]) for each in sorted(kinds)))
        )


@builder
def roll(parts: Parts, vocabulary: Vocabulary) -> Built:
    words = named(parts, "ROLL_WORD")
    picks = list(_one_kind(words, vocabulary)) if len(set(words)) == len(words) else []
    if picks[1:] and marked(parts, "said_roll"):
        return None
    if len(words) == 1 and words[0] in vocabulary.npc_only and not marked(parts, "said_roll"):
        picks = [replace(each, twin=vocabulary.npc_only[words[0]]) for each in picks]
    return [(p.Numbers((each,), vague=bool(picks[1:])),) for each in picks]


@builder
def shared_roll(parts: Parts, vocabulary: Vocabulary) -> Built:
    *words, kind = named(parts, "ROLL_WORD")
    picks = [vocabulary.pick([each, kind]) for each in words if each != kind]
    return p.Numbers(tuple(filter(None, picks))) if all(picks) and len(picks) == len(words) else None


@builder
def all_rolls(parts: Parts, _: Vocabulary) -> Built:
    return p.Numbers((p.Pick("all rolls"),), which=marked(parts, "next"))


@builder
def such(parts: Parts, _: Vocabulary) -> Built:
    rolls = every(parts, p.Numbers)[0]
    return replace(rolls, conditions=rolls.conditions + p.conditions(parts))


@builder
def using(parts: Parts, _: Vocabulary) -> Built:
    return p.Numbers((replace(every(parts, p.Numbers)[0].picks[0], using=p.written_out(amounts(parts)[0])),))


@builder
def cap(parts: Parts, _: Vocabulary) -> Built:
    return p.Numbers(tuple(p.Pick(f"max {each}") for each in named(parts, "RESOURCE")))


@builder
def theirs(parts: Parts, _: Vocabulary) -> Built:
    found = every(parts, p.Numbers)[0]
    return replace(found, who=first(parts, p.Who), which=marked(parts, "next", "first"))


@builder
def excepted(parts: Parts, _: Vocabulary) -> Built:
    rolls = every(parts, p.Numbers)[0]
    return None if rolls.conditions else p.Numbers((), excepted=rolls.picks)


@builder
def numbers(parts: Parts, vocabulary: Vocabulary) -> Built:
    items = every(parts, p.Numbers)
    listed = [each for each in items if each.picks]
    if listed[1:] and (any(each.vague for each in listed) or len({(each.conditions, each.who) for each in listed}) > 1):
        return None
    if len(set(every(parts, p.Context))) > 1:
        return None
    picks: list[p.Pick] = []
    for pick in (pick for each in listed for pick in each.picks):
        # In "melee attack and damage", both are melee.
        shared = (
            picks[-1].words - vocabulary.kinds(picks[-1]) if picks and pick.words == vocabulary.kinds(pick) else None
        )
        picks.append((shared and pick.words and vocabulary.pick(shared | pick.words)) or pick)
    # Listed beside some of the rolls that it would cover, the word must mean the value.
    picks = [p.Pick(x.twin) if x.twin and sum(vocabulary.kinds(y) == x.words for y in picks) > 1 else x for x in picks]
    # An exception among attacks would leave out their damage too, which a selector cannot say.
    spared = {kind for each in items[-1].excepted for kind in vocabulary.kinds(each)}
    if spared and any(
        vocabulary.is_dealt(each) and not vocabulary.kinds(each) & spared for each in picks if each.words
    ):
        return None
    which = marked(parts, "next", "first", "this") or listed[0].which
    found = replace(listed[0], picks=tuple(dict.fromkeys(picks)), which=which, excepted=items[-1].excepted)
    return replace(found, either=bool(marked(parts, "or"))), *every(parts, p.Context)


BUILDERS["rolls"] = numbers


@builder
def source(parts: Parts, _: Vocabulary) -> Built:
    return p.Context(every(parts, p.Numbers)[0])


@builder
def whole_roll(parts: Parts, vocabulary: Vocabulary) -> Built:
    return None if every(parts, p.Numbers)[0].vague else source(parts, vocabulary)


BUILDERS["context"] = BUILDERS["subject"] = source


@builder
def caused(parts: Parts, _: Vocabulary) -> Built:
    return Condition(f"cause is {named(parts, 'STATUS')[0]}")


@builder
def suffered(parts: Parts, vocabulary: Vocabulary) -> Built:
    found, rolls = p.conditions(parts), first(parts, p.Numbers)
    if words := named(parts, "ROLL_WORD"):
        picks = [vocabulary.pick([*words, kind]) for kind in vocabulary.links["during"]]
        rolls = p.Numbers(tuple(filter(None, picks)))
    if rolls and not (rolls.picks and (found := (*found, *(under_way(rolls, vocabulary) or [""])))[-1]):
        return None
    return p.Numbers((p.Pick(named(parts, "SUFFERED")[0]),), found, rolls.which if rolls else "")


@builder
def at_stake(parts: Parts, _: Vocabulary) -> Built:
    return p.Numbers((p.Pick(named(parts, "SUFFERED")[0]),), vague=True)
