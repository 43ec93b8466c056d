"""The builders of what a sentence says happens, and of whole statements."""

import re
from dataclasses import replace
from fractions import Fraction

from rulebridge.dsl import model as m
from rulebridge.dsl.sentences import parts as p
from rulebridge.dsl.sentences.building import BUILDERS, Built, amounts, bounded, builder, share, sign, times
from rulebridge.dsl.sentences.parts import OWN, Effect, Parts, every, first, marked, named
from rulebridge.dsl.sentences.vocabulary import Vocabulary
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.names import key_of

PLUS, MINUS, HALVE, MULTIPLY = "+{n} to {what}", "-{n} to {what}", "halve {what}", "multiply {what} by {n}"
AT_MOST, AT_LEAST = "limit {what} to at most {n}", "limit {what} to at least {n}"
REROLL, SURVIVE = "reroll on {what}", "set amount to {what} - {n}"
TREAT, OTHER_DIE = "treat as {n} on {what}", "use {n} instead of {die} on {what}"
TARGET = p.Who("target")


def _change(parts: Parts, pattern: str, amount: str = "") -> Effect | None:
    what, context = first(parts, p.Numbers), first(parts, p.Context)
    found = bounded(amount, every(parts, p.Bound))
    if found is None or every(parts, p.Numbers)[1:]:
        return None
    who = what.who if what else None
    return Effect("change", pattern, found, what, who, context.rolls if context else None, p.conditions(parts))


@builder
def bonus(parts: Parts, _: Vocabulary) -> Built:
    found = _change(parts, MINUS if marked(parts, "lower") else PLUS, amounts(parts)[0])
    return found and (found, *(each for each in parts if isinstance(each, p.Duration) or each == p.Mark("bare")))


@builder
def more_of(parts: Parts, vocabulary: Vocabulary) -> Built:
    found = bonus(parts, vocabulary)
    return (*found, p.Mark("more_of")) if isinstance(found, tuple) else None


@builder
def taken(parts: Parts, vocabulary: Vocabulary) -> Built:
    """One takes a penalty to what one deals, but to take 2 more of it is to suffer it."""
    picks = (pick for each in every(parts, Effect) if each.what for pick in each.what.picks if pick.words)
    suffered = marked(parts, "more_of") or (marked(parts, "bare") and any(map(vocabulary.is_dealt, picks)))
    return None if suffered else parts


@builder
def dealt(_: Parts, vocabulary: Vocabulary) -> Built:
    stakes = (each for name in vocabulary.links["stake"] for each in vocabulary.stakes(name))
    return next((each for each in stakes if each.picks[0].words and not each.conditions), None)


@builder
def replaced(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, "replace {what} with {n}", amounts(parts)[0])


@builder
def emptied(parts: Parts, _: Vocabulary) -> Built:
    (name,) = named(parts, "RESOURCE")
    return Effect("step", f"lose {name} {name}")


@builder
def harmed(parts: Parts, vocabulary: Vocabulary) -> Built:
    """What a target takes more of is what is dealt to it."""
    return bonus(tuple(each for each in parts if not isinstance(each, p.Who)), vocabulary)


@builder
def advantage(parts: Parts, _: Vocabulary) -> Built:
    count = next((f" {each}" for each in amounts(parts) if each != "1"), "")
    return _change(parts, f"{'dis' * bool(marked(parts, 'worse'))}advantage{count} on {{what}}")


@builder
def multiply(parts: Parts, _: Vocabulary) -> Built:
    if marked(parts, "halved"):
        return _change(parts, HALVE)
    return _change(
        parts, MULTIPLY, {"doubled": "2", "tripled": "3"}.get(marked(parts, "doubled", "tripled")) or amounts(parts)[0]
    )


@builder
def percent_more(parts: Parts, _: Vocabulary) -> Built:
    return p.Amount(str(1 + Fraction(amounts(parts)[0]) / (-100 if marked(parts, "lower") else 100)))


@builder
def resistant(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, HALVE)


@builder
def nullify(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, AT_MOST, "0")


@builder
def at_most_change(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, AT_MOST, amounts(parts)[0])


@builder
def at_least_change(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, AT_LEAST, amounts(parts)[0])


@builder
def fixed_at(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, "replace {what} with {n}", amounts(parts)[0])


@builder
def aimed(parts: Parts, _: Vocabulary) -> Built:
    effect = every(parts, Effect)[0]
    found = _change(parts, effect.pattern, effect.amount)
    rolled = not found or not found.what or any(each.words for each in found.what.picks)
    return None if effect.pattern.startswith("replace") and rolled else found


@builder
def swap(parts: Parts, _: Vocabulary) -> Built:
    new, old = amounts(parts)
    return _change(parts, f"use {{n}} instead of {old} on {{what}}", new)


@builder
def other_die(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, OTHER_DIE, amounts(parts)[0])


@builder
def swap_back(parts: Parts, vocabulary: Vocabulary) -> Built:
    return swap(parts[::-1], vocabulary)


@builder
def faces(parts: Parts, _: Vocabulary) -> Built:
    shown = [each for each in amounts(parts) if "D" not in each]
    side = {"<": " or less", ">": " or more"}.get(sign(parts)[0], "")
    if (side and shown[1:]) or every(parts, p.Mark)[1:] or not shown[0].isdecimal():
        return None
    shown[0] = str(int(shown[0]) + {"<": -1, ">": 1}.get(sign(parts), 0))
    return p.Name("FACES", ", ".join(shown) + side), *(p.Name("DIE", each) for each in amounts(parts) if "D" in each)


def _on_dice(parts: Parts, pattern: str, amount: str, vocabulary: Vocabulary) -> Effect | None:
    """A die that is named must be the only sort that those rolls have."""
    what = first(parts, p.Numbers)
    for die in named(parts, "DIE") if what else ():
        rolls = [roll for pick in (what.picks if what else ()) for roll in vocabulary.rolls(pick.words)]
        if any(die[die.index("D") :] not in roll.line.formula.span.text.upper() for roll in rolls):
            return None
    return _change(parts, pattern, amount)


@builder
def reroll(parts: Parts, vocabulary: Vocabulary) -> Built:
    said = [*["one"] * bool(marked(parts, "single")), *named(parts, "FACES")]
    return _on_dice(parts, " ".join(["reroll", *said, "on {what}"]), "", vocabulary)


@builder
def treat(parts: Parts, vocabulary: Vocabulary) -> Built:
    return _on_dice(
        parts, " ".join(["treat", *named(parts, "FACES"), "as {n} on {what}"]), amounts(parts)[0], vocabulary
    )


@builder
def explode(parts: Parts, _: Vocabulary) -> Built:
    return _change(parts, " ".join(["explode", *named(parts, "FACES"), "on {what}"]))


# Bans and costs


def _line(parts: Parts, text: str) -> Effect:
    return Effect("line", text, which=marked(parts, "next", "first"))


def _limits(parts: Parts) -> Parts:
    return tuple(each for each in parts if isinstance(each, p.Limit) or each == p.Mark("once_each"))


@builder
def immune(parts: Parts, _: Vocabulary) -> Built:
    names = named(parts, "STATUS") or named(parts, "STATUS_KIND")[:1]
    return _line(parts, f"immune to {', '.join(names)}")


@builder
def forbid(parts: Parts, vocabulary: Vocabulary) -> Built:
    rolls = every(parts, p.Numbers)
    names = [*named(parts, "ACTION", "OPTION"), *(pick.text for each in rolls for pick in each.picks)]
    plain = not any(each.conditions or each.vague or each.picks[0].using for each in rolls)
    # What is dealt after a hit is not something that its maker chooses to do.
    dealt = {
        pick.text
        for name in vocabulary.links["stake"]
        for each in vocabulary.stakes(name)
        if not each.conditions
        for pick in each.picks
    }
    return _line(parts, f"forbid {', '.join(names)}") if plain and dealt.isdisjoint(names) else None


@builder
def forbid_spending(parts: Parts, _: Vocabulary) -> Built:
    return _line(parts, f"forbid spending {', '.join(named(parts, 'RESOURCE', 'COST'))}")


@builder
def no_gain(parts: Parts, _: Vocabulary) -> Built:
    return _line(parts, f"before {named(parts, 'RESOURCE')[0]} gained: cancel")


def _priced(parts: Parts, vocabulary: Vocabulary) -> tuple[str, s.Statement | None]:
    """The action or option that is named, and the line that has its costs."""
    name = named(parts, "ACTION", "OPTION")[0]
    key, rules = key_of(name.strip('"')), vocabulary.rules
    if named(parts, "OPTION"):
        # A feature may offer it on more rolls, but the usual one is everybody's.
        hooks = sorted(rules.options[key], key=lambda each: bool(each.feature and each.feature.is_taken))
        return name, next((each.line for each in hooks if isinstance(each.line, s.Option)), None)
    return name, rules.routines[key][0].variants[0].line


@builder
def free(parts: Parts, vocabulary: Vocabulary) -> Built:
    """An action that is free takes no time, but uses what it uses. With no time to save, the rest is free."""
    name, line = _priced(parts, vocabulary)
    costs = [each.currency for each in line.costs] if line else []
    timed = [each for each in costs if isinstance(each.meaning, m.Routine)]
    waived = costs if marked(parts, "wholly") else timed or costs
    return (
        (*(_line(parts, f"waive {each.span.text} for {name}") for each in waived), *_limits(parts)) if costs else None
    )


@builder
def waive(parts: Parts, vocabulary: Vocabulary) -> Built:
    (name, line), currency = _priced(parts, vocabulary), named(parts, "RESOURCE", "COST")[0]
    if not line or key_of(currency) not in [each.currency.key for each in line.costs]:
        return None
    return _line(parts, " ".join(["waive", *amounts(parts), currency, "for", name])), *_limits(parts)


@builder
def surcharge(parts: Parts, _: Vocabulary) -> Built:
    currency, name = named(parts, "RESOURCE", "COST")[0], named(parts, "ACTION", "OPTION")[0]
    return _line(parts, f"extra {amounts(parts)[0]} {currency} for {name}"), *_limits(parts)


@builder
def repriced(parts: Parts, vocabulary: Vocabulary) -> Built:
    """The new price takes the place of the one named or, if none is, of the one of its own sort."""
    (name, line), at = _priced(parts, vocabulary), parts.index(p.Mark("in_place")) if marked(parts, "in_place") else 99
    new, old = every(parts[:at], p.Cost), [each.text for each in every(parts[at:], p.Cost)]
    if len(new) != 1 or not line:
        return None
    count, currency = new[0].text.split(" ", 1)
    prices = {
        f"{each.amount.span.text} {each.currency.span.text}": isinstance(each.currency.meaning, m.Routine)
        for each in line.costs
    }
    old += [f"{each} {currency}" for each in amounts(parts)]
    old = old or [x for x, timed in prices.items() if (timed and new[0].takes_time) or x.endswith(f" {currency}")]
    if len(old) != 1 or old[0] not in prices or old[0] == new[0].text:
        return None
    changes = [f"waive {old[0]}", f"extra {new[0].text}"]
    was, same = old[0].split(" ", 1)
    if same == currency and (was + count).isdecimal():
        changes = [f"{'extra' if int(count) > int(was) else 'waive'} {abs(int(count) - int(was))} {currency}"]
    return *(_line(parts, f"{each} for {name}") for each in changes), *_limits(parts)


@builder
def rival(parts: Parts, vocabulary: Vocabulary) -> Built:
    """An option with another die is a new option that stands in for the old."""
    name, line = _priced(parts, vocabulary)
    steps = line.body if line else []
    if len(steps) == 1 and (called := m.called_by(steps[0])):
        steps = called.variants[0].line.body
    if not line or len(steps) != 1 or not isinstance(step := steps[0], s.Effect) or not step.amount:
        return None
    dice = [each.span.text for each in step.amount.walk() if isinstance(each, f.Dice)]
    new, *old = amounts(parts)
    if len(dice) != 1 or old not in ([], [dice[0].upper()]) or not (marked(parts, "more") or "D" in new):
        return None
    amount = (
        f"{step.amount.span.text} + {new}" if marked(parts, "more") else step.amount.span.text.replace(dice[0], new)
    )
    costs = ", ".join(each.amount.span.to(each.currency.span).text for each in line.costs)
    return Effect("rival", f"instead of {name}{' costs ' * bool(costs)}{costs}", amount)


@builder
def rival_more(parts: Parts, vocabulary: Vocabulary) -> Built:
    return rival((*parts, p.Mark("more")), vocabulary)


# Steps


def _steps(parts: Parts, who: p.Who | None) -> Parts:
    return tuple(replace(each, who=who) for each in every(parts, Effect))


@builder
def good(parts: Parts, _: Vocabulary) -> Built:
    (name,), part = named(parts, "RESOURCE"), share(parts)
    amount = f"{times(str(part.numerator), f'{OWN}max {name}')}/{part.denominator}" if part else amounts(parts)[0]
    return Effect("step", f"gain {{n}} {name}", amount, to_other=f"give {{n}} {name} to {{whom}}")


@builder
def raised(parts: Parts, _: Vocabulary) -> Built:
    """With no word of when, it is the most that one can have that changes."""
    (name,), amount, lower = named(parts, "RESOURCE"), amounts(parts)[0], marked(parts, "lower")
    standing = Effect("change", MINUS if lower else PLUS, amount, p.Numbers((p.Pick(f"max {name}"),)))
    step = Effect("step", f"gain {{n}} {name}", amount, to_other=f"give {{n}} {name} to {{whom}}", standing=standing)
    return _lost(step) if lower else step


def _lost(step: Effect) -> Effect:
    other = step.to_other.replace("give", "drain", 1).replace("to {whom}", "from {whom}")
    return replace(step, pattern=step.pattern.replace("gain", "lose", 1), to_other=other)


@builder
def give(parts: Parts, _: Vocabulary) -> Built:
    return _steps(parts, first(parts, p.Who))


BUILDERS["gain"] = BUILDERS["granted"] = BUILDERS["suffer"] = give


@builder
def lose(parts: Parts, _: Vocabulary) -> Built:
    return tuple(map(_lost, every(parts, Effect)))


@builder
def take_from(parts: Parts, vocabulary: Vocabulary) -> Built:
    goods: list[Built] = [*every(parts, Effect)] or [good(parts, vocabulary)]
    return tuple(replace(_lost(each), who=first(parts, p.Who) or TARGET) for each in goods if isinstance(each, Effect))


@builder
def steal(parts: Parts, _: Vocabulary) -> Built:
    goods, who = every(parts, Effect), first(parts, p.Who) or TARGET
    if any("D" in each.amount for each in goods):
        return None
    return *(replace(_lost(each), who=who) for each in goods), *_steps(parts, p.ME)


@builder
def refill(parts: Parts, _: Vocabulary) -> Built:
    return Effect("step", f"refill {named(parts, 'RESOURCE')[0]}")


@builder
def set_to(parts: Parts, _: Vocabulary) -> Built:
    return Effect("step", f"set {named(parts, 'RESOURCE')[0]} to {{n}}", amounts(parts)[0])


@builder
def ailment(parts: Parts, _: Vocabulary) -> Built:
    name, amount = (named(parts, "STATUS") or named(parts, "STATUS_KIND"))[0], next(iter(amounts(parts)), "")
    text = f"apply {'{n} ' * bool(amount)}{name}"
    return Effect("step", text, amount, to_other=f"{text} to {{whom}}")


@builder
def any_ailment(parts: Parts, _: Vocabulary) -> Built:
    kind = named(parts, "STATUS_KIND")[0]
    ask = 'ask ailment from {}{} saying "Which one goes?"\napply ailment'
    return Effect("step", ask.format("", kind), to_other=ask.format("{whom}'s ", kind) + " to {whom}")


@builder
def inflict(parts: Parts, _: Vocabulary) -> Built:
    return _steps(parts, first(parts, p.Who) or TARGET)


@builder
def cure(parts: Parts, _: Vocabulary) -> Built:
    step = every(parts, Effect)[0]
    other = step.to_other.replace("apply ", "remove ").replace("to {whom}", "from {whom}")
    return replace(step, pattern=step.pattern.replace("apply ", "remove "), to_other=other, who=first(parts, p.Who))


@builder
def hurt(parts: Parts, _: Vocabulary) -> Built:
    text = f"deal {{n}} {named(parts, 'HARM')[0]} to "
    return Effect("step", text + "me", amounts(parts)[0], to_other=text + "{whom}")


@builder
def deal(parts: Parts, vocabulary: Vocabulary) -> Built:
    step = hurt(parts, vocabulary)
    return replace(step, who=first(parts, p.Who) or TARGET) if isinstance(step, Effect) else None


@builder
def survive(parts: Parts, _: Vocabulary) -> Built:
    names = named(parts, "RESOURCE")
    return Effect("step", SURVIVE, amounts(parts)[0], p.Numbers((p.Pick(names[0]),)) if names else None)


@builder
def perform(parts: Parts, _: Vocabulary) -> Built:
    return Effect("step", f"do {named(parts, 'ACTION')[0]} for free")


@builder
def requires(parts: Parts, _: Vocabulary) -> Built:
    return Effect("trait", f"requires {p.all_of(p.conditions(parts))}")


# Statements


@builder
def clause(parts: Parts, _: Vocabulary) -> Built:
    """Gives each effect the subject of its clause. The rest goes on, to stand before them."""
    who, context, effects = first(parts, p.Who), first(parts, p.Context), every(parts, Effect)
    if marked(parts, "it_rolls") and not all(each.sort != "step" or each.who for each in effects):
        return None
    if who and who != p.ME and any(each.who not in (None, who, p.Who("they")) for each in effects):
        return None
    if context and any(each.context or (each.sort == "step" and not each.who and each.standing) for each in effects):
        return None
    found = [
        replace(
            each,
            who=who if who and who != p.ME else each.who or who,
            context=context.rolls if context else each.context,
        )
        for each in effects
    ]
    rest = [each for each in parts if not isinstance(each, Effect | p.Who | p.Context)]
    subject = [who] if who else [p.Context(context.rolls), p.Mark("subject")] if context else []
    return *rest, *subject, *found


@builder
def rewarded(parts: Parts, vocabulary: Vocabulary) -> Built:
    """What hits deal may be in place of the usual, and is left to the rolls to say."""
    return None if any(x.pattern.startswith("deal ") for x in every(parts, Effect)) else clause(parts, vocabulary)


@builder
def afterthought(parts: Parts, _: Vocabulary) -> Built:
    return *parts, p.Mark("afterthought")


@builder
def statement(parts: Parts, _: Vocabulary) -> Built:
    at = next(at for at, each in enumerate(parts) if isinstance(each, Effect))
    effects, bounds = every(parts, Effect), every(parts, p.Bound)
    rolls = [*(each.what for each in effects), *(each.rolls for each in every(parts, p.Context))]
    if marked(parts, "first_each") and not any(each and each.which == "first" for each in rolls):
        return None
    least = re.fullmatch(r"max\((\d+), \{\}\)", bounds[-1].pattern) if bounds else None
    if least and effects[-1].pattern == MINUS:
        # After a reduction, the minimum is that of what is left.
        bounds.pop()
        floor = [replace(effects[-1], pattern=AT_LEAST, amount=least[1])]
    else:
        floor = []
    if bounds:
        found = [bounded(each.amount, bounds) if each.amount else None for each in effects]
        if not all(found) or any(each.pattern in (AT_MOST, AT_LEAST, SURVIVE) for each in effects):
            return None
        effects = [_with_amount(each, amount or "") for each, amount in zip(effects, found, strict=True)]
    after = tuple(each for each in parts[at:] if not isinstance(each, Effect | p.Bound))
    if first(parts[:at], p.Who) not in (None, p.ME):
        # In "allies get +1 while Burning", it is they who burn.
        after = tuple(p.Condition(p.owned(x.text, p.Who("they"))) if isinstance(x, p.Condition) else x for x in after)
    twice = any(len(set(every(parts, sort))) > 1 for sort in (p.Moment, p.Limit, p.Duration))
    return None if twice else p.Statement(parts[:at], (*effects, *floor), after)


def _with_amount(effect: Effect, amount: str) -> Effect:
    return replace(effect, amount=amount, standing=effect.standing and replace(effect.standing, amount=amount))
