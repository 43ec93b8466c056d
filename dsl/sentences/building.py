"""Makes one part of several, for each `-> name` in the grammar. A builder that finds nonsense gives nothing."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from rulebridge.dsl.sentences import parts as p
from rulebridge.dsl.sentences.parts import OWN, ROLLED, Amount, Condition, Parts, bracketed, every, first, marked, named
from rulebridge.dsl.sentences.vocabulary import Vocabulary

# One part, several together, or as a list of tuples several ways to read them.
Built = p.Part | Parts | list[Parts] | None
Builder = Callable[[Parts, Vocabulary], Built]
BUILDERS: dict[str, Builder] = {}

SIGNS = {"less_than": "<", "more_than": ">", "at_least": ">=", "at_most": "<=", "exactly": "="}
SHARES = {"half_way": Fraction(1, 2), "third_way": Fraction(1, 3), "quarter_way": Fraction(1, 4)}
_SCALES = {"halved": "{}/2", "doubled": "2 * {}", "thirded": "{}/3", "quartered": "{}/4", "tenthed": "{}/10"}
_FIXED: dict[str, p.Part] = {
    **{word: Amount(str(at)) for at, word in enumerate(("one", "two", "three"), 1)},
    **{name: p.Who(name) for name in ("me", "target", "they", "allies", "enemies", "others")},
    **{"rank": Amount("rank")},
    **{name: Condition(ROLLED + name) for name in ("failed", "succeeded")},
    **{"fighting": Condition("fighting"), "not_fighting": Condition("not fighting")},
    **{"my_turn": Condition("acting is me"), "not_my_turn": Condition("acting is not me")},
    "first_turn": Condition("fighting and round = 1 and acting is me"),
    **{"at_me": Condition("target is me"), "down": p.Bound("floor({})"), "up": p.Bound("ceil({})")},
}
# {0} is the first name or amount, and {1} the second.
_CONDITIONS = {
    "full": f"{OWN}{{0}} >= {OWN}max {{0}}",
    "not_full": f"{OWN}{{0}} < {OWN}max {{0}}",
    "none_left": f"{OWN}{{0}} = 0",
    "some_left": f"{OWN}{{0}} > 0",
    "last_one": f"{OWN}{{0}} = 1",
    "has_no": f"{OWN}has no {{0}}",
}
_ROUNDS = {"nth_round": "=", "first_rounds": "<=", "past_round": ">", "from_round": ">="}
_DENIALS = {
    " < ": " >= ",
    " >= ": " < ",
    " > ": " <= ",
    " <= ": " > ",
    " = ": " != ",
    "has no ": "has ",
    "has ": "has no ",
}


def build(vocabulary: Vocabulary, name: str, parts: Parts) -> Iterable[Parts]:
    built: Built
    if name in BUILDERS:
        built = BUILDERS[name](parts, vocabulary)
    elif name in _CONDITIONS:
        built = Condition(_CONDITIONS[name].format(every(parts, p.Name)[0].text))
    elif name in _ROUNDS:
        counted = named(parts, "SPAN") == ["round"]
        built = Condition(f"fighting and round {_ROUNDS[name]} {amounts(parts)[0]}") if counted else None
    else:
        built = _FIXED.get(name) or (*parts, p.Mark(name))
    return (
        [] if built is None else built if isinstance(built, list) else [built if isinstance(built, tuple) else (built,)]
    )


def builder(function: Builder) -> Builder:
    BUILDERS[function.__name__.rstrip("_")] = function
    return function


def amounts(parts: Parts) -> list[str]:
    return [each.text for each in every(parts, Amount)]


def sign(parts: Parts, otherwise: str = "=") -> str:
    return SIGNS.get(marked(parts, *SIGNS), otherwise)


def times(one: str, other: str) -> str:
    if dice := re.fullmatch(r"(\d+)(D\d+)", one):
        return f"({times(dice[1], other)}){dice[2]}"
    return other if one == "1" else f"{bracketed(one, '[-+]')} * {bracketed(other)}"


def bounded(amount: str, bounds: Iterable[p.Bound]) -> str | None:
    """None where a bound has nothing to work on, which shows that it was about something else."""
    for bound in bounds:
        if bound.pattern.startswith("*"):
            amount = times(amount, bound.pattern[1:])
        elif amount.isdecimal() or (bound.pattern.endswith("({})") and "/" not in amount):
            return None
        elif (pool := re.fullmatch(r"\((.+)\)(D\d+)", amount)) and pool[2] in bound.pattern:
            amount = f"({bound.pattern.replace(pool[2], '').replace('{}', pool[1])}){pool[2]}"
        elif re.search(r"\dD\d", bound.pattern):
            return None
        else:
            amount = bound.pattern.replace("{}", amount)
    return amount


# Amounts


@builder
def sum_(parts: Parts, _: Vocabulary) -> Built:
    return Amount(" + ".join(amounts(parts)).replace("+ -", "- "))


@builder
def negative(parts: Parts, _: Vocabulary) -> Built:
    return Amount(f"-{bracketed(amounts(parts)[0], '[-+]')}")


@builder
def rounded(parts: Parts, _: Vocabulary) -> Built:
    text = bounded(amounts(parts)[0], every(parts, p.Bound))
    return Amount(text) if text else None


@builder
def scaled(parts: Parts, _: Vocabulary) -> Built:
    return Amount(_SCALES[marked(parts, *_SCALES)].format(bracketed(amounts(parts)[0])))


@builder
def product(parts: Parts, _: Vocabulary) -> Built:
    return Amount(" * ".join(map(bracketed, amounts(parts))))


@builder
def quotient(parts: Parts, _: Vocabulary) -> Built:
    return Amount("/".join(map(bracketed, amounts(parts))))


def _of_someone(text: str, parts: Parts) -> Amount:
    who = first(parts, p.Who)
    return Amount(p.owned(text, who) if who else text)


@builder
def owned(parts: Parts, _: Vocabulary) -> Built:
    return _of_someone(amounts(parts)[0], parts)


@builder
def of_max(parts: Parts, _: Vocabulary) -> Built:
    return Amount(f"{OWN}max {named(parts, 'RESOURCE')[0]}")


@builder
def missing(parts: Parts, _: Vocabulary) -> Built:
    (name,) = named(parts, "RESOURCE")
    return _of_someone(f"{OWN}max {name} - {OWN}{name}", parts)


@builder
def stacks(parts: Parts, _: Vocabulary) -> Built:
    return _of_someone(f"{OWN}stacks({named(parts, 'STATUS')[0]})", parts)


@builder
def kinds_held(parts: Parts, _: Vocabulary) -> Built:
    return _of_someone(f"count({OWN}{named(parts, 'STATUS_KIND')[0]})", parts)


@builder
def headcount(parts: Parts, vocabulary: Vocabulary) -> Built:
    return Amount(f"count({crowd_text(_crowd(parts))})")


@builder
def each(parts: Parts, _: Vocabulary) -> Built:
    *step, counted = amounts(parts)
    return p.Bound(f"*floor({bracketed(counted)}/{step[0]})" if step not in ([], ["1"]) else f"*{counted}")


@builder
def ceiling(parts: Parts, _: Vocabulary) -> Built:
    return p.Bound(f"min({amounts(parts)[0]}, {{}})")


@builder
def floor(parts: Parts, _: Vocabulary) -> Built:
    return p.Bound(f"max({amounts(parts)[0]}, {{}})")


@builder
def percent(parts: Parts, _: Vocabulary) -> Built:
    return p.Name("SHARE", str(Fraction(amounts(parts)[0]) / 100))


def share(parts: Parts) -> Fraction | None:
    return SHARES.get(marked(parts, *SHARES)) or next(map(Fraction, named(parts, "SHARE")), None)


# Who


@builder
def near(parts: Parts, _: Vocabulary) -> Built:
    centre = first(parts, p.Who) or p.ME
    reach = amounts(parts) or [each.picks[0].text for each in every(parts, p.Numbers)]
    return p.Who("", reach[0], "" if centre == p.ME else "target")


def _crowd(parts: Parts) -> p.Who:
    found = every(parts, p.Who)
    where = next((each for each in found if not each.name), p.Who(""))
    return replace(where, name=next(each.name for each in found if each.name))


def crowd_text(who: p.Who) -> str:
    text = f"[me, {who.name}]" if who.with_me else who.name
    text = f"({text} where it is not target)" if who.besides_target or who.around else text
    return text + f" within {who.within}" * bool(who.within) + f" of {who.around}" * bool(who.around)


@builder
def crowd(parts: Parts, _: Vocabulary) -> Built:
    return _crowd(parts) if len(parts) < 3 else None


@builder
def crowd_besides(parts: Parts, _: Vocabulary) -> Built:
    who = _crowd(parts)
    return replace(who, besides_target=who.name == "enemies") if len(parts) < 3 else None


@builder
def one_of(parts: Parts, _: Vocabulary) -> Built:
    who = _crowd(parts)
    besides = who.name == "enemies" and bool(marked(parts, "another"))
    return replace(who, one=True, besides_target=besides) if len(every(parts, p.Who)) < 3 else None


@builder
def or_me(parts: Parts, _: Vocabulary) -> Built:
    return replace(every(parts, p.Who)[0], with_me=True)


# Conditions


@builder
def has(parts: Parts, _: Vocabulary) -> Built:
    return Condition(f"{OWN}has {every(parts, p.Name)[0].text}")


@builder
def is_a(parts: Parts, _: Vocabulary) -> Built:
    return Condition(" or ".join(f"{OWN}is {each}" for each in named(parts, "FEATURE", "MEMORY")))


@builder
def either(parts: Parts, _: Vocabulary) -> Built:
    return Condition(" or ".join(p.conditions(parts)))


@builder
def sure(parts: Parts, _: Vocabulary) -> Built:
    return None if any(p.DOUBTED in each for each in p.conditions(parts)) else parts


@builder
def nothing(_: Parts, __: Vocabulary) -> Built:
    return ()


@builder
def showing(parts: Parts, _: Vocabulary) -> Built:
    faces = amounts(parts)
    if marked(parts, "at_least"):
        return None if faces[1:] else Condition(f"max({ROLLED}natural) >= {faces[0]}")
    if marked(parts, "at_most"):
        faces = [str(each) for each in range(1, 21) if each <= max(map(float, faces))]
    return Condition(" or ".join(f"{ROLLED}natural has {each}" for each in faces)) if faces else None


@builder
def remembered(parts: Parts, _: Vocabulary) -> Built:
    """Whether something has happened yet takes a memory, and a handler to set it."""
    moment = every(parts, p.Moment)[0]
    if moment.conditions or moment.word != "on" or bool(moment.event) == bool(moment.rolls):
        return None
    event = moment.event or ", ".join(each.text for each in (moment.rolls.picks if moment.rolls else ()))
    return Condition(f"{p.REMEMBERED}{_span(parts)}|{event}{p.REMEMBERED}".replace(" ", "\0"))


@builder
def or_else(parts: Parts, _: Vocabulary) -> Built:
    return (p.Mark("or"), *parts)


@builder
def denied(parts: Parts, _: Vocabulary) -> Built:
    text = p.all_of(p.conditions(parts))
    plain = not re.search(" (and|or|where) ", text)
    if plain and (said := next((each for each in _DENIALS if each in text), None)):
        return Condition(text.replace(said, _DENIALS[said], 1))
    return Condition(f"not {bracketed(text, ' ')}")


@builder
def of_me(parts: Parts, _: Vocabulary) -> Built:
    return tuple(Condition(p.owned(each, p.ME)) for each in p.conditions(parts))


@builder
def of_whom(parts: Parts, _: Vocabulary) -> Built:
    who, found = first(parts, p.Who) or p.Who("target"), list(p.conditions(parts))
    if marked(parts, "or"):
        found = [" or ".join(found)] if len(found) == 2 else [""]
    if who != p.ME:
        found = [re.sub(r"^(not \()?distance", rf"\1{OWN}distance", each) for each in found]
        if not all(OWN in each for each in found):
            return None
    return tuple(Condition(p.owned(each, who)) for each in found)


BUILDERS["of_target"] = of_whom


def comparison(parts: Parts, otherwise: str = "=") -> str | None:
    """The gauge is a resource or someone's number, and the other amount is what it is held against."""
    if len([each for each in every(parts, p.Mark) if each.name in SIGNS]) > 1:
        return None
    resource, numbers = named(parts, "RESOURCE"), amounts(parts)
    gauge = OWN + resource[0] if resource else next((each for each in numbers if each.startswith(OWN)), "")
    if part := share(parts):
        whole = times(str(part.numerator), f"{OWN}max {resource[0]}") if resource else ""
        # "At half" is said of anything up to it.
        return f"{part.denominator} * {gauge} {sign(parts, '')} {whole}" if whole and sign(parts, "") else None
    if not resource and gauge:
        numbers.remove(gauge)
    if not gauge or len(numbers) != 1 or re.search(r"\dD\d|/\d", numbers[0]):
        return None
    return f"{gauge} {sign(parts, otherwise)} {numbers[0]}"


@builder
def compared(parts: Parts, _: Vocabulary) -> Built:
    text = comparison(parts)
    return Condition(text) if text else None


@builder
def needed(parts: Parts, _: Vocabulary) -> Built:
    text = comparison(parts, ">=")
    return Condition(text) if text else None


@builder
def missing_so_much(parts: Parts, _: Vocabulary) -> Built:
    name, numbers = named(parts, "RESOURCE")[0], amounts(parts)
    return Condition(f"{OWN}max {name} - {OWN}{name} {sign(parts, '>=')} {numbers[0]}") if numbers else None


@builder
def outdoes(parts: Parts, _: Vocabulary) -> Built:
    gauge = next((OWN + each for each in named(parts, "RESOURCE")), None) or amounts(parts)[0]
    return Condition(f"{gauge} {sign(parts)} {p.owned(gauge, every(parts, p.Who)[0])}")


def _reach(parts: Parts) -> list[str]:
    return amounts(parts) or [each.picks[0].text for each in every(parts, p.Numbers)]


@builder
def close_by(parts: Parts, _: Vocabulary) -> Built:
    return Condition(f"distance <= {_reach(parts)[0]}")


@builder
def at_band(parts: Parts, _: Vocabulary) -> Built:
    return [(Condition(f"distance {each} {amounts(parts)[0]}"),) for each in ("<=", ">=")]


@builder
def distance(parts: Parts, _: Vocabulary) -> Built:
    return Condition(f"distance {sign(parts)} {_reach(parts)[0]}") if _reach(parts) and sign(parts, "") else None


@builder
def company(parts: Parts, _: Vocabulary) -> Built:
    test = "= 0" if marked(parts, "nobody") else f"{sign(parts)} {amounts(parts)[0]}" if amounts(parts) else "> 0"
    return None if share(parts) else Condition(f"count({crowd_text(_crowd(parts))}) {test}")


@builder
def no_company(parts: Parts, vocabulary: Vocabulary) -> Built:
    found = company(parts, vocabulary)
    return denied((found,), vocabulary) if isinstance(found, Condition) else None


@builder
def company_of(parts: Parts, vocabulary: Vocabulary) -> Built:
    rest = [replace(each, around="target") if isinstance(each, p.Who) and not each.name else each for each in parts[1:]]
    return company(tuple(rest), vocabulary)


@builder
def margin(parts: Parts, _: Vocabulary) -> Built:
    return Condition(f"abs({ROLLED}margin) {sign(parts, '>=')} {amounts(parts)[0]}")


def under_way(rolls: p.Numbers, vocabulary: Vocabulary) -> tuple[str, ...] | None:
    """The conditions that hold for as long as one of these rolls is being dealt with, if the game has any."""
    found = []
    for pick in rolls.picks:
        kind = next(iter(vocabulary.kinds(pick)), "")
        fact, words = vocabulary.link("during", kind), sorted(pick.words - {kind})
        if not fact or words[1:] or pick.using or rolls.excepted:
            return None
        found.append(f"{fact} is {words[0]}" if words else f"exists({fact})")
    return (" or ".join(found), *rolls.conditions)


@builder
def during(parts: Parts, vocabulary: Vocabulary) -> Built:
    rolls = every(parts, p.Numbers)[0]
    found = None if rolls.which in ("next", "first") else under_way(rolls, vocabulary)
    return tuple(map(Condition, found)) if found else None


# Limits, costs and lengths of time


def _span(parts: Parts) -> str:
    return named(parts, "SPAN", "TURN")[-1]


@builder
def limit(parts: Parts, _: Vocabulary) -> Built:
    count = p.written_out(amounts(parts)[0])
    said = {"1": "once", "2": "twice"}.get(count, f"{count} times" if count.isdecimal() else f"up to {count} times")
    return p.Limit(f"{said} per {_span(parts)}")


@builder
def once_each(parts: Parts, _: Vocabulary) -> Built:
    return p.Limit(f"once per {_span(parts)}"), p.Mark("once_each")


@builder
def first_each(parts: Parts, _: Vocabulary) -> Built:
    return p.Limit(f"once per {_span(parts)}"), p.Mark("first_each")


@builder
def first_time(parts: Parts, _: Vocabulary) -> Built:
    return p.Limit(f"once per {_span(parts)}"), *every(parts, p.Moment)


@builder
def cost(parts: Parts, _: Vocabulary) -> Built:
    name = every(parts, p.Name)[0]
    return p.Cost(f"{next(iter(amounts(parts)), '1')} {name.text}", name.sort == "COST")


@builder
def until(parts: Parts, _: Vocabulary) -> Built:
    span, whose = _span(parts), first(parts, p.Who)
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
    return p.Duration(f"for {count} {_span(parts)}{'s' * (count != '1')}")


@builder
def dice_limit(parts: Parts, _: Vocabulary) -> Built:
    return p.Limit(f"{amounts(parts)[0]} times per action")


@builder
def stacking(parts: Parts, _: Vocabulary) -> Built:
    return p.Name("STACKS", amounts(parts)[0])


# Rolls and numbers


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
    return found, *every(parts, p.Context)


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


# Moments


@builder
def moment(parts: Parts, vocabulary: Vocabulary) -> Built:
    moments, rolls = every(parts, p.Moment), every(parts, p.Numbers)
    moments += [p.Moment(f"{each}") for each in named(parts, "ACTION")]
    if len(moments) != 1 or rolls[1:] or any(each.which in ("next", "first") for each in rolls):
        return None
    found = moments[0]
    if rolls and found.rolls and not found.rolls.vague:
        # "Attack with a melee weapon" names one roll twice.
        picks = [vocabulary.pick(one.words | other.words) for one in found.rolls.picks for other in rolls[0].picks]
        if not all(picks) and (held := under_way(rolls[0], vocabulary)):
            # "Damage for a melee attack" is melee damage. A roll that has no such sort is made during that attack.
            narrower = (
                one.words | (x.words - vocabulary.kinds(x)) for one in found.rolls.picks for x in rolls[0].picks
            )
            if not all(picks := list(map(vocabulary.pick, narrower))) or tuple(picks) == found.rolls.picks:
                return replace(found, conditions=found.conditions + held + p.conditions(parts))
        if not all(picks):
            return None
        rolls = [replace(rolls[0], picks=tuple(filter(None, picks)))]
    said = replace(rolls[0], vague=False) if rolls else found.rolls
    return replace(found, rolls=said, conditions=found.conditions + p.conditions(parts))


@builder
def by_foe(parts: Parts, vocabulary: Vocabulary) -> Built:
    found = moment(parts, vocabulary)
    return (found, p.Who("target")) if isinstance(found, p.Moment) else None


@builder
def moments(parts: Parts, _: Vocabulary) -> Built:
    one, other = every(parts, p.Moment)
    if (one.word, one.conditions, one.who) != (other.word, other.conditions, other.who):
        return None
    if one.event and other.event:
        return replace(other, event=f"{one.event}, {other.event}") if not one.rolls else None
    both = one.rolls and other.rolls and not one.event and not other.event
    return (
        replace(one, rolls=p.Numbers(one.rolls.picks + other.rolls.picks))
        if one.rolls and other.rolls and both
        else None
    )


@builder
def their_moment(parts: Parts, vocabulary: Vocabulary) -> Built:
    found, who = moment(parts, vocabulary), every(parts, p.Who)[0]
    if not isinstance(found, p.Moment) or found.who or who.around or who.besides_target:
        return None
    return replace(found, who=who, conditions=tuple(p.owned(each, p.Who("they")) for each in found.conditions))


@builder
def rolled(parts: Parts, _: Vocabulary) -> Built:
    rolls = every(parts, p.Numbers)[0]
    return None if rolls.which in ("next", "first") else p.Moment(rolls=replace(rolls, vague=False))


@builder
def verb(parts: Parts, vocabulary: Vocabulary) -> Built:
    """To parry may be to try or to succeed."""
    rolls = every(parts, p.Numbers)[0]
    tried = p.Moment(rolls=rolls)
    if rolls.vague or any(
        rolls.picks == each.picks
        for name in vocabulary.links["stake"]
        for each in vocabulary.stakes(name)
        if not each.conditions
    ):
        return None
    return tried if under_way(rolls, vocabulary) else [(tried,), (replace(tried, conditions=(f"{ROLLED}succeeded",)),)]


@builder
def came_off(parts: Parts, _: Vocabulary) -> Built:
    rolls = every(parts, p.Numbers)[0]
    return None if rolls.vague else p.Moment(rolls=rolls, conditions=(f"{ROLLED}succeeded",))


@builder
def fell_short(parts: Parts, _: Vocabulary) -> Built:
    return p.Moment(rolls=every(parts, p.Numbers)[0], conditions=(f"{ROLLED}failed",))


@builder
def natural(parts: Parts, _: Vocabulary) -> Built:
    return p.Moment(conditions=p.conditions(parts))


@builder
def beforehand(parts: Parts, _: Vocabulary) -> Built:
    return replace(every(parts, p.Moment)[0], word="before")


@builder
def clock(parts: Parts, _: Vocabulary) -> Built:
    span = (named(parts, "SPAN") or named(parts, "FIGHT"))[-1]
    return p.Moment(f"{span} {'start' if marked(parts, 'start') else 'end'}")


@builder
def every_(parts: Parts, _: Vocabulary) -> Built:
    """Each turn, with no word of when in it."""
    return [(p.Moment(f"{_span(parts)} {edge}"),) for edge in ("start", "end")]


@builder
def gained(parts: Parts, _: Vocabulary) -> Built:
    return p.Moment(f"{every(parts, p.Name)[0].text} gained")


@builder
def lost(parts: Parts, _: Vocabulary) -> Built:
    return p.Moment(f"{named(parts, 'RESOURCE')[0]} lost")


@builder
def falls_to(parts: Parts, vocabulary: Vocabulary) -> Built:
    name, level = named(parts, "RESOURCE")[0], next(iter(amounts(parts)), "0")
    # A higher level may be reached from below, or passed.
    return p.Moment(f"{name} lost", conditions=(f"{OWN}{name} = 0",)) if level == "0" else None


@builder
def falls_past(parts: Parts, vocabulary: Vocabulary) -> Built:
    now, names = comparison(parts, "<="), named(parts, "RESOURCE")
    if not now or not names or " <" not in now or now.endswith(" <= 0"):
        return None
    before = now.replace(OWN + names[0], f"({OWN}{names[0]} + amount)", 1).replace(" < ", " >= ").replace(" <= ", " > ")
    return p.Moment(f"{names[0]} lost", conditions=(now, before))


@builder
def would_fall(parts: Parts, _: Vocabulary) -> Built:
    name = named(parts, "RESOURCE")[0]
    return (
        p.Moment(f"{name} lost", "before", conditions=(f"amount >= {OWN}{name}",)) if amounts(parts) == ["0"] else None
    )
