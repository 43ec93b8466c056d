"""Puts the statements of a sentence together as rule text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal, NamedTuple

from rulebridge.dsl.sentences import parts as p
from rulebridge.dsl.sentences.building import crowd_text, times, under_way
from rulebridge.dsl.sentences.effects import (
    AT_LEAST,
    AT_MOST,
    HALVE,
    MINUS,
    MULTIPLY,
    OTHER_DIE,
    PLUS,
    REROLL,
    SURVIVE,
    TARGET,
    TREAT,
)
from rulebridge.dsl.sentences.joining import TOO_MUCH, Rule, is_next, lasts, rules_in
from rulebridge.dsl.sentences.parts import Effect, UnclearError, every, first, marked
from rulebridge.dsl.sentences.vocabulary import Vocabulary
from rulebridge.dsl.syntax.names import key_of, written

INDENT = "    "
_AS_FORMULA = {
    **{PLUS: "amount + {}", MINUS: "max(0, amount - {})", HALVE: "amount/2", MULTIPLY: "amount * {}"},
    **{AT_MOST: "min(amount, {})", AT_LEAST: "max(amount, {})"},
}
_ON_A_DIE = {REROLL: "reroll {} on {what}", TREAT: "treat {} as {n} on {what}"}
_NO_WHEN = "This does not say when it happens.", "Start it with a moment, or with what it costs."
_NO_ROLL = "This does not say which rolls it changes.", "Name them."
_HOW_LONG = "This does not say how long the change lasts.", "Add how long, or say that it is for your next roll."


class Place(NamedTuple):
    """Where a sentence stands. Among steps, `in_hand` is the moment that they are under."""

    sort: Literal["feature", "group", "steps"]
    feature: str
    is_status: bool = False
    in_hand: p.Moment | None = None
    # Keys of the options, actions, statuses and toggles that are there already.
    taken: frozenset[str] = frozenset()
    toggles: frozenset[str] = frozenset()


class Draft(NamedTuple):
    lines: tuple[str, ...]
    # What must stand at the top of the file.
    beside: tuple[str, ...] = ()
    # Whether it leaves to a toggle something that the rules might have known.
    doubted: bool = False


def drafts(parts: p.Parts, vocabulary: Vocabulary, place: Place) -> Iterator[Draft]:
    """One for each way that the conditions of its statements may reach each other."""
    for choices in product((False, True), repeat=min(2, len(every(parts, p.Statement)) - 1)):
        writer = Writer(vocabulary, place)
        yield writer.finish([line for rule in rules_in(parts, list(choices)) for line in writer.rule(rule)])


def _face(moment: p.Moment) -> str:
    text = p.all_of(moment.conditions)
    return ", ".join(re.findall(r"\d+", text)) if re.fullmatch(rf"({p.ROLLED}natural has \d+( or )?)+", text) else ""


def block(head: str, lines: list[str]) -> list[str]:
    return [f"{head}:", *(INDENT + each for each in lines)]


def _when(conditions: tuple[str, ...]) -> str:
    return f" when {p.all_of(conditions)}" if conditions else ""


def _selector(numbers: p.Numbers) -> str:
    picks = ", ".join(each.text + f" using {each.using}" * bool(each.using) for each in numbers.picks)
    return picks + (f" except {', '.join(each.text for each in numbers.excepted)}" if numbers.excepted else "")


def _filled(pattern: str, amount: str, what: str = "", whom: str = "") -> str:
    amount = p.bracketed(amount, "[-+]" if not pattern.startswith((PLUS[:2], "set", "limit", "multiply")) else "^$")
    return pattern.replace("{n}", amount).replace("{what}", what).replace("{whom}", whom)


@dataclass
class Writer:
    vocabulary: Vocabulary
    place: Place
    beside: list[str] = field(default_factory=list)
    named: set[str] = field(default_factory=set)
    # While writing a status that someone else will hold.
    on_other: bool = False

    def finish(self, lines: list[str]) -> Draft:
        for span, event in dict.fromkeys(re.findall(rf"{p.REMEMBERED}(\w+)\|(.+?){p.REMEMBERED}", "\n".join(lines))):
            name = self.name("value", " Seen").replace(" ", "_").strip('"')
            seen = block(f"on {event.replace(chr(0), ' ')}", [f"set {written(name)} to yes"])
            lines = [each.replace(f"{p.REMEMBERED}{span}|{event}{p.REMEMBERED}", written(name)) for each in lines]
            lines = [f"memory {written(name)} = no resets each {span} off the sheet", *seen, *lines]
        text = "\n".join([*lines, *self.beside])
        found = dict.fromkeys(re.findall(rf'[{p.TOGGLE}{p.DOUBTED}]("[^"]+"|\w+)', text))
        toggles = [f"toggle {each}" for each in found if key_of(each.strip('"')) not in self.place.toggles]
        # A status on someone else, or steps, cannot see what is declared beside them.
        apart = self.place.sort != "feature" or (bool(lines) and lines[-1].endswith(":")) or bool(self.beside)
        groups = (lines, toggles + self.beside) if apart else (toggles + lines, [])
        own, beside = (tuple(re.sub(f"[{p.TOGGLE}{p.DOUBTED}]", "", p.written_out(x)) for x in each) for each in groups)
        return Draft(own, beside, p.DOUBTED in text)

    def name(self, sort: str, suffix: str = "") -> str:
        base = self.place.feature[:50] + suffix
        names = (f"{base} {count}" if count > 1 else base for count in range(1, 1000))
        name = next(each for each in names if f"{sort}:{key_of(each)}" not in self.place.taken | self.named)
        self.named.add(f"{sort}:{key_of(name)}")
        return written(name)

    def rule(self, rule: Rule) -> list[str]:
        if len({each.conditions for each in rule.effects}) == 1 and not any(map(lasts, rule.effects)):
            rule.conditions += rule.effects[0].conditions
            rule.effects = [replace(each, conditions=()) for each in rule.effects]
        if any(each.sort == "step" and each.duration and not each.pattern.startswith("apply") for each in rule.effects):
            raise UnclearError("Only a status or a bonus can last for a time.", "Leave out how long.")
        if rule.stacks and not any(map(lasts, rule.effects)):
            raise UnclearError(*_HOW_LONG)
        if any(each.sort == "trait" for each in rule.effects):
            if rule.happens or rule.conditions or rule.limit or any(x.duration or x.conditions for x in rule.effects):
                raise UnclearError(*TOO_MUCH)
            rest = [each for each in rule.effects if each.sort != "trait"]
            traits = [each.pattern for each in rule.effects if each.sort == "trait"]
            return traits + (self.rule(replace(rule, effects=rest)) if rest else [])
        if self.place.sort == "steps":
            return self._among_steps(rule)
        if self.place.is_status and not rule.happens and not rule.limit and any(map(lasts, rule.effects)):
            return self._own_life(rule)
        if rule.moment and rule.moment.who:
            theirs = replace(rule.moment.who, one=False)
            lines = self._mine(
                replace(rule, effects=[replace(each, who=self._them(each, rule)) for each in rule.effects])
            )
            return block(self._reach(theirs), [p.written_out(each, theirs="them") for each in lines])
        return self._mine(rule)

    def _them(self, effect: Effect, rule: Rule) -> p.Who | None:
        """Under a moment of someone else's, a change is to their numbers, and a step is the holder's unless told."""
        if effect.sort != "step" and not lasts(effect):
            if effect.who == p.ME and effect.what and effect.what.which != "this" and not effect.what.vague:
                raise UnclearError(*_HOW_LONG)
            return None
        if effect.who == TARGET and rule.moment and "target is me" in rule.moment.conditions:
            return p.Who("them")
        if effect.who == TARGET:
            raise UnclearError("This does not say who the target is.", "Write them for the one that it happens to.")
        return p.Who("them") if effect.who == p.Who("they") else effect.who

    def _mine(self, rule: Rule) -> list[str]:
        if not rule.happens and not rule.limit and not rule.conditions:
            rule.effects = [
                replace(x.standing, who=x.who) if x.standing and not x.conditions and not x.context else x
                for x in rule.effects
            ]
        if rule.moment and not rule.limit and not rule.moment.event.endswith((" start", " end")):
            # The first one after a moment is the next one.
            rule.effects = [
                replace(x, context=replace(x.context, which="next")) if x.context and x.context.which == "first" else x
                for x in rule.effects
            ]
        now = [each for each in rule.effects if each.sort != "step" and not lasts(each)]
        rest = [each for each in rule.effects if each not in now]
        unaimed = rule.moment and not rule.moment.event and not rule.moment.rolls
        if rest and (unaimed or not rule.moment) and (landing := self._landing(rest[0])):
            rule.moment = replace(landing, conditions=rule.moment.conditions if rule.moment else ())
        elif unaimed and any(each.who in (TARGET, p.Who("they")) and not each.context for each in rest):
            raise UnclearError(*_NO_ROLL)
        optional = bool(rule.costs) or rule.used or rule.may
        if now and rest and (optional or rule.limit):
            return self._on_roll(rule, now, rest)
        lines = self._changes(rule, now) if now else []
        return lines + (self._handler(rule, rest) if rest and rule.moment else self._action(rule, rest) if rest else [])

    # Changes

    def _changes(self, rule: Rule, effects: list[Effect]) -> list[str]:
        if all(each.sort == "line" for each in effects) and rule.moment and not rule.moment.event:
            effects = [replace(each, context=each.context or rule.moment.rolls) for each in effects]
            rule = replace(rule, conditions=rule.conditions + rule.moment.conditions, moment=None)
        opening = effects[0].context
        firsts = opening and opening.which == "first" and all(each.context == opening and each.what for each in effects)
        if opening and firsts and rule.limit and not rule.happens and not opening.conditions:
            # The first roll uses it up, whether or not anything follows from that roll.
            after = [self._aimed(replace(each, context=replace(opening, which="")), None) for each in effects]
            steps = [_filled(x.pattern, x.amount, _selector(x.what)) + _when(x.conditions) for x in after if x.what]
            return block(self._head(rule, f"before {_selector(opening)}", rule.conditions), steps)
        aimed = [self._aimed(each, rule.moment) for each in effects]
        changes = [each for each in aimed if each.what]
        late = any(p.ROLLED in text for each in changes for text in (*each.conditions, *rule.conditions))
        whole = any(each.pattern.startswith(("reroll on", "reroll one on")) for each in changes)
        harmful = any(
            each.pattern.startswith(("-", "dis")) and each.what and each.what.picks[0].words for each in changes
        )
        loose = any(
            "D" in each.amount and re.search(r"[\d)]D\d", each.amount) and not self._rolls(each) for each in changes
        )
        chosen = rule.costs or rule.used or whole or (rule.may and changes and (rule.limit or late or harmful))
        # One use covers a roll and what follows from it.
        shared = rule.limit and changes and (aimed[1:] or self._mixed(changes[0].what))
        if chosen or late or loose or shared:
            return self._on_roll(replace(rule, may=bool(chosen)), effects, [])
        if rule.limit and aimed[1:] and any(not each.pattern.startswith(("waive", "extra")) for each in aimed):
            raise UnclearError(*TOO_MUCH)
        return [
            line for each in aimed for line in self._standing(self._preferred(each, rule), rule.conditions, rule.limit)
        ]

    def _preferred(self, effect: Effect, rule: Rule) -> Effect:
        """Whoever may use one number in place of another uses the higher."""
        swapped = re.fullmatch(rf"use \{{n\}} instead of ([{p.OWN}{p.MINE}]\w+) on \{{what\}}", effect.pattern)
        if swapped and rule.may and effect.amount[0] in p.OWN + p.MINE:
            return replace(effect, conditions=(*effect.conditions, f"{effect.amount} > {swapped[1]}"))
        return effect

    def _rolls(self, effect: Effect) -> bool:
        return effect.what is not None and all(each.words or each.text == "all rolls" for each in effect.what.picks)

    def _aimed(self, effect: Effect, moment: p.Moment | None) -> Effect:
        """With the rolls or values that it changes, once its subject and its moment have had their say."""
        if effect.sort in ("line", "rival"):
            held = under_way(effect.context, self.vocabulary) if effect.context else ()
            if held is None or moment or (held and effect.sort == "rival"):
                raise UnclearError(*(_HOW_LONG if moment else TOO_MUCH))
            return replace(effect, conditions=effect.conditions + held, context=None)
        what, conditions = effect.what, effect.conditions
        if what and what.vague and not what.picks[0].words and not (moment and moment.event and effect.pattern != PLUS):
            raise UnclearError(*_NO_ROLL)
        if moment and not moment.event and not what and (shown := _face(moment)) and effect.pattern in _ON_A_DIE:
            # "When you roll a 1, reroll it" is about that die.
            effect = replace(effect, pattern=_ON_A_DIE[effect.pattern].replace("{}", shown))
            what, moment = moment.rolls or p.Numbers((p.Pick("all rolls"),)), None
            what = self._narrowed(what if what.picks[0].words else None, effect.context) if effect.context else what
        elif effect.context:
            what = self._narrowed(what, effect.context)
        if moment:
            conditions += moment.conditions
            what = self._at_stake(what, moment) if moment.event else what
            what = self._narrowed(what, moment.rolls) if moment.rolls else what
        if what is None:
            raise UnclearError(*_NO_ROLL)
        conditions += what.conditions
        if effect.pattern == OTHER_DIE:
            # Only where the die is all of the roll is it plain what becomes of the rest.
            rolls = (roll for pick in what.picks for roll in self.vocabulary.rolls(pick.words))
            die, *others = {each.line.formula.span.text for each in rolls} or {""}
            if others or not re.fullmatch(r"\d*[dD]\d+", die):
                raise UnclearError("This does not say what the dice replace.", "Add instead of and the usual dice.")
            effect = replace(effect, pattern=OTHER_DIE.replace("{die}", die))
        kinds = {kind for pick in what.picks for kind in self.vocabulary.kinds(pick)}
        if (
            kinds <= self.vocabulary.dealt
            and not (effect.what and effect.what.conditions)
            and (kept := self._kept(moment))
        ):
            conditions = tuple(each.replace(p.ROLLED, f"{kept}'s ") for each in conditions)
        return replace(effect, what=replace(what, conditions=()), conditions=conditions, context=None)

    def _kept(self, moment: p.Moment | None) -> str:
        """The name under which the game keeps the roll that the others follow from."""
        rolls = moment.rolls if moment else None
        kinds = self.vocabulary.kinds(rolls.picks[0]) if rolls else set(self.vocabulary.links["during"])
        return next(filter(None, (self.vocabulary.link("roll", each) for each in sorted(kinds))), "") if moment else ""

    def _at_stake(self, what: p.Numbers | None, moment: p.Moment) -> p.Numbers:
        for stake in self.vocabulary.stakes(moment.event):
            if what is None:
                return stake
            if what.picks == stake.picks or all(
                self.vocabulary.kinds(each) & stake.picks[0].words for each in what.picks
            ):
                return replace(what, conditions=what.conditions + stake.conditions, vague=False)
        raise UnclearError(*_HOW_LONG)

    def _narrowed(self, what: p.Numbers | None, context: p.Numbers) -> p.Numbers:
        if what is None:
            return context
        vocabulary, picks, conditions = self.vocabulary, [], what.conditions + context.conditions
        if not any(each.words for each in what.picks):
            if (held := under_way(context, vocabulary)) is None:
                raise UnclearError(*TOO_MUCH)
            return replace(what, conditions=what.conditions + held, which=context.which)
        for pick, outer in product(what.picks, context.picks):
            found = vocabulary.pick(pick.words | outer.words, outer.using) if pick.words and outer.words else None
            if not found and vocabulary.kinds(pick) <= self.vocabulary.dealt and under_way(context, vocabulary):
                found = vocabulary.pick(pick.words | (outer.words - vocabulary.kinds(outer))) if pick.words else None
            if not found:
                raise UnclearError(*TOO_MUCH)
            picks.append(found)
        which = context.which or what.which
        if which == "first" and not vocabulary.kinds(picks[0]) & vocabulary.kinds(context.picks[0]):
            raise UnclearError(*TOO_MUCH)
        return p.Numbers(tuple(dict.fromkeys(picks)), conditions, which, what.excepted or context.excepted)

    def _standing(self, effect: Effect, conditions: tuple[str, ...], limit: str, ending: str = "") -> list[str]:
        if "first" in (effect.which, effect.what and effect.what.which) and not limit:
            raise UnclearError("This does not say first in what.", "Add each turn, or another span.")
        conditions += effect.conditions
        if effect.what and (self.place.is_status or self.on_other or effect.who not in (None, p.ME)):
            twins = (p.Pick(each.twin) for each in effect.what.picks if each.twin and effect.pattern in (PLUS, MINUS))
            effect = replace(effect, what=replace(effect.what, picks=(*effect.what.picks, *twins)))
        elif effect.what and any(each.text in self.vocabulary.npc_only.values() for each in effect.what.picks):
            raise UnclearError("Only NPCs have that number.", "Name the rolls that a character makes instead.")
        clauses = f"{_when(conditions)}{' ' * bool(limit)}{limit}{ending}"
        what = _selector(effect.what) if effect.what else ""
        text = _filled(effect.pattern, effect.amount, what)
        if effect.sort == "rider":
            lines = block(f"before {what}{clauses}", [text])
        elif effect.sort == "rival":
            lines = block(f"option {self.name('option')} {text}{clauses}", [f"+{effect.amount} to this roll"])
        else:
            head, colon, body = text.partition(": ")
            if head.startswith("for ") and sum("target" in each or "distance" in each for each in conditions) > 1:
                raise UnclearError(*TOO_MUCH)
            lines = block(head + clauses, [body]) if colon and not head.startswith("for ") else [text + clauses]
        if self._rolls(effect) and effect.what:
            lines = [self._as_declared(each, effect.what) for each in lines]
        who = effect.who or p.ME
        # Whoever can aim a roll at the holder is someone else.
        if who == p.ME and "target is me" in conditions and effect.what:
            who = p.Who("others")
        if who.name in ("target", "they") or who.one or who.around:
            raise UnclearError(*_HOW_LONG)
        if who == p.ME:
            return lines
        return block(self._reach(who), [p.written_out(each, theirs="them") for each in lines])

    def _as_declared(self, line: str, rolls: p.Numbers) -> str:
        """Some numbers are spent before the dice are rolled, and the game keeps what they were."""
        vocabulary = self.vocabulary
        if all(vocabulary.kinds(each) <= {*vocabulary.links["during"], *self.vocabulary.dealt} for each in rolls.picks):
            for name, (kept, *_) in vocabulary.links["reading"].items():
                line = re.sub(rf"[{p.OWN}{p.MINE}]{re.escape(name)}\b", kept, line, flags=re.IGNORECASE)
        return line

    def _reach(self, who: p.Who) -> str:
        return f"for {'me and ' * who.with_me}{who.name}{' within ' * bool(who.within)}{who.within}"

    def _on_roll(self, rule: Rule, now: list[Effect], rest: list[Effect]) -> list[str]:
        """Changes that are chosen, paid for or decided as one roll is made."""
        aimed = [self._aimed(each, rule.moment) for each in now]
        if (any(each.takes_time for each in rule.costs) and not rule.moment) or not all(each.what for each in aimed):
            raise UnclearError(*_HOW_LONG)
        whos = {each.who or p.ME for each in aimed}
        numbers = [each.what for each in aimed if each.what]
        shared = tuple(each for each in aimed[0].conditions if all(each in other.conditions for other in aimed))
        conditions = rule.conditions + shared
        picks = list(dict.fromkeys(pick for each in numbers for pick in each.picks))
        leading = [each for each in picks if not self.vocabulary.kinds(each) <= self.vocabulary.dealt]
        alone = all(each.picks == numbers[0].picks for each in numbers) and len(leading) in (0, len(picks))
        if not any(map(self._rolls, aimed)):
            head, steps = self._on_value(aimed, rule)
        else:
            rolls = numbers[0] if alone else p.Numbers(tuple(each for each in leading or picks if each.words))
            late = alone and all(each.pattern.startswith((PLUS[:2], "reroll", "treat", "multiply")) for each in aimed)
            early = rule.moment is not None and rule.moment.word == "before"
            late = (late and not early) or (alone and any(p.ROLLED in each for each in conditions))
            if not alone and any(p.ROLLED in each for each in conditions):
                raise UnclearError(*TOO_MUCH)
            head = f"{'after' if late else 'before'} {_selector(rolls)}"
            what = ["this roll" if each.picks == rolls.picks else _selector(each) for each in numbers]
            steps = [_filled(each.pattern, each.amount, text) for each, text in zip(aimed, what, strict=True)]
        steps = [
            text + _when(tuple(x for x in each.conditions if x not in shared))
            for text, each in zip(steps, aimed, strict=True)
        ]
        # Until the leading roll is judged, nobody knows whether anything reaches the target.
        if leading and any(map(self._rolls, aimed)) and any(each.who in (TARGET, p.Who("they")) for each in rest):
            raise UnclearError(*TOO_MUCH)
        steps += self._steps(rule, rest, asking=True)
        lines = block(self._head(rule, head, conditions), steps)
        if len(whos) > 1 or (who := whos.pop()).name in ("target", "they") or who.around:
            raise UnclearError(*_HOW_LONG)
        if who == p.ME and "target is me" in conditions:
            who = p.Who("others")
        return lines if who == p.ME else block(self._reach(who), [p.written_out(each, theirs="them") for each in lines])

    def _on_value(self, aimed: list[Effect], rule: Rule) -> tuple[str, list[str]]:
        """A value that passes through an event is changed there. Any other is changed for the roll that reads it."""
        vocabulary = self.vocabulary
        for event in vocabulary.links["stake"]:
            routine = vocabulary.rules.routines.get(event, [])
            passes = routine and "amount" in routine[0].parameters
            picks = vocabulary.stakes(event)[0].picks
            if passes and all(x.what and x.what.picks == picks and x.pattern in _AS_FORMULA for x in aimed):
                formulas = (_AS_FORMULA[each.pattern].format(p.bracketed(each.amount, "[-+]")) for each in aimed)
                return f"before {written(event)}", [f"set amount to {each}" for each in formulas]
        raise UnclearError(*_HOW_LONG)

    def _head(self, rule: Rule, moment: str, conditions: tuple[str, ...]) -> str:
        option = f"option {self.name('option')} " if rule.may or rule.costs or rule.used else ""
        return f"{option}{moment}{_when(conditions)}{self._price(rule)}"

    def _price(self, rule: Rule) -> str:
        costs = ", ".join(dict.fromkeys(each.text for each in rule.costs))
        return f"{' costs ' * bool(costs)}{costs}{' ' * bool(rule.limit)}{rule.limit}"

    # Steps

    def _landing(self, effect: Effect) -> p.Moment | None:
        """What "your attacks" do to a target, they do when they land."""
        rolls, vocabulary = effect.context, self.vocabulary
        if not rolls or effect.sort != "step" or rolls.which or effect.who not in (TARGET, p.Who("they")):
            return None
        if effect.pattern.startswith("deal "):
            raise UnclearError("This does not say if that is on top of the usual amount.", "Add extra, or instead of.")
        for event in vocabulary.links["stake"]:
            stake = vocabulary.stakes(event)[0]
            if stake.picks[0].words & self.vocabulary.dealt and stake.conditions == rolls.conditions:
                if stake.conditions:
                    # A critical melee hit is a critical hit during a melee attack.
                    sorts = [each.words - vocabulary.kinds(each) for each in rolls.picks]
                    picks = [vocabulary.pick(x | {kind}) for x in sorts for kind in vocabulary.links["during"]]
                    return p.Moment(event.replace("_", " "), rolls=p.Numbers(tuple(filter(None, picks))))
                return p.Moment(written(event), rolls=rolls) if under_way(rolls, vocabulary) else None
        return None

    def _handler(self, rule: Rule, effects: list[Effect]) -> list[str]:
        moment = rule.moment
        assert moment
        if contexts := {each.context for each in effects if each.context and not lasts(each)}:
            rolls = contexts.pop()
            differs = moment.rolls and moment.rolls != rolls and not rolls.conditions
            if contexts or differs or (rolls.conditions and self._landing(effects[0]) != moment):
                raise UnclearError(*TOO_MUCH)
            moment = moment if rolls.conditions else replace(moment, rolls=rolls)
        if saving := next((each for each in effects if each.pattern == SURVIVE), None):
            name = moment.event.removesuffix(" lost")
            falls = [each for each in moment.conditions if p.written_out(each) in (f"{name} = 0", f"amount >= {name}")]
            if not falls or moment.who or (saving.what and saving.what.picks[0].text != name):
                raise UnclearError(*_NO_WHEN)
            rest = tuple(each for each in moment.conditions if each not in falls)
            moment = replace(moment, word="before", conditions=(f"amount >= {name}", *rest))
            effects = [replace(each, what=p.Numbers((p.Pick(name),))) if each is saving else each for each in effects]
        if moment.event.endswith((" start", " end")) and not moment.who:
            said = [*rule.conditions, *(each.amount for each in effects)]
            if any(each.who in (TARGET, p.Who("they")) for each in effects) or any("target" in each for each in said):
                raise UnclearError("Nobody is the target at that moment.", "Say whom, as in an enemy or each ally.")
        text, conditions = self.moment(moment)
        return block(self._head(rule, text, conditions + rule.conditions), self._steps(rule, effects, asking=True))

    def moment(self, moment: p.Moment) -> tuple[str, tuple[str, ...]]:
        rolls = moment.rolls
        if not moment.event:
            rolls = rolls or p.Numbers((p.Pick("all rolls"),))
            return f"{moment.word} {_selector(rolls)}", moment.conditions + rolls.conditions
        if f"amount >= {(name := moment.event.removesuffix(' lost'))}" in map(p.written_out, moment.conditions):
            # What is at nothing already cannot fall to it.
            moment = replace(moment, conditions=(*moment.conditions, f"{p.THEIRS if moment.who else ''}{name} > 0"))
        if not rolls:
            return f"{moment.word} {moment.event}", moment.conditions
        if held := under_way(rolls, self.vocabulary):
            # An event that follows only from such rolls need not ask whether one is under way.
            follows = any(each.picks[0].words for each in self.vocabulary.stakes(moment.event))
            held = held[1:] if follows and held[0].startswith("exists(") else held
            return f"{moment.word} {moment.event}", held + moment.conditions
        # Only an event that is about no roll of the game's main sort can be told apart by its roll's words.
        if rolls.conditions or self.vocabulary.stakes(moment.event) or moment.event.endswith(("lost", "gained")):
            raise UnclearError(*TOO_MUCH)
        if self.vocabulary.link("roll", moment.event) not in {
            kind for x in rolls.picks for kind in self.vocabulary.kinds(x)
        }:
            raise UnclearError(*TOO_MUCH)
        events = ", ".join(f"{each.text.removesuffix(' rolls')} {moment.event}" for each in rolls.picks)
        return f"{moment.word} {events}", moment.conditions

    def _action(self, rule: Rule, effects: list[Effect]) -> list[str]:
        if (not rule.happens and not rule.limit) or any(each.pattern == SURVIVE for each in effects):
            raise UnclearError(*_NO_WHEN)
        if any(each.context and not lasts(each) for each in effects) or any(p.ROLLED in x for x in rule.conditions):
            raise UnclearError(*TOO_MUCH)
        if not rule.costs and all(re.fullmatch(r"do \S+ for free", each.pattern) for each in effects):
            # That is the usual action with its price waived, and no new one.
            raise UnclearError(*_NO_WHEN)
        chosen = {each.who for each in effects if each.who and each.who.one}
        if len(chosen) > 1:
            raise UnclearError(*TOO_MUCH)
        needs = []
        for who in chosen:
            crowd = crowd_text(replace(who, within="", around="", besides_target=False))
            noun = {"allies": "an ally", "enemies": "an enemy"}.get(who.name, "someone else")
            needs += [f'require {crowd} has target else "Choose {noun}{" or yourself" * who.with_me}."']
            near = "target is me or " * who.with_me + f"distance <= {who.within}"
            needs += [f'require {near} else "{{target}} is too far away."'] if who.within else []
        needs += [f"require {each}" for each in rule.conditions]
        return block(
            f"action {self.name('action')}{self._price(rule)}", needs + self._steps(rule, effects, asking=False)
        )

    def _steps(self, rule: Rule, effects: list[Effect], asking: bool) -> list[str]:
        lines: list[str] = []
        done: list[Effect] = []
        chosen = ""
        for effect in effects:
            if effect in done:
                continue
            who = effect.who or p.ME
            if who.one and asking and not chosen:
                lines += [f'ask chosen from {crowd_text(who)} saying "Whom do you choose?"', "require exists(chosen)"]
            chosen = chosen or ("chosen" if asking else "target") * who.one
            whom = (
                chosen
                if who.one or (who.name == "they" and chosen)
                else "target"
                if who.name == "they"
                else crowd_text(who)
            )
            if p.THEIRS in "".join((effect.amount, *effect.conditions, *rule.conditions)) and whom not in (
                "me",
                "target",
                "them",
            ):
                raise UnclearError(*TOO_MUCH)
            conditions = effect.conditions
            if lasts(effect):
                done += (
                    group := [
                        x
                        for x in effects
                        if lasts(x)
                        and (x.who, x.duration, is_next(x)) == (effect.who, effect.duration, is_next(effect))
                    ]
                )
                name = self._status(group, who != p.ME, rule.stacks)
                text = f"apply {name}"
                if self.beside[-1].endswith(f"remove {name}"):
                    # One that is still held would not count as fresh, and would end with the roll that renewed it.
                    lines.append(f"remove {name}" + f" from {whom}" * (who != p.ME))
                effect, conditions = replace(effect, pattern=text, to_other=text + " to {whom}"), ()
            if who != p.ME and not effect.to_other:
                raise UnclearError(*TOO_MUCH)
            what = effect.what.picks[0].text if effect.what else ""
            text = _filled(effect.pattern if who == p.ME else effect.to_other, effect.amount, what, whom)
            lines += (text + self._lasting(effect.duration, who) + _when(conditions)).split("\n")
        return lines

    def _lasting(self, duration: p.Duration | None, who: p.Who) -> str:
        if duration is None:
            return ""
        # A status says "your" of its holder and "my" of its giver.
        return " " + duration.pattern.replace("{}", "my" if duration.whose == p.ME and who != p.ME else "your")

    def _status(self, effects: list[Effect], on_other: bool, stacks: str) -> str:
        name = self.name("status", " Effect")
        own = [replace(each, who=None, duration=None) for each in effects]
        if stacks:
            if any(each.pattern not in (PLUS, MINUS) or is_next(each) for each in own):
                raise UnclearError(*TOO_MUCH)
            own = [replace(each, amount=times(each.amount, "stacks")) for each in own]
        if on_other:
            own = [
                replace(x, conditions=tuple(y.replace("target is me", "target is giver") for y in x.conditions))
                for x in own
            ]
        self.on_other = on_other
        lines = [f"stacks up to {stacks}"] * bool(stacks) + self._used_up(own, name)
        self.on_other = False
        if on_other:
            lines = [p.written_out(each, "giver", "me") for each in lines]
        self.beside += block(f"status {name}", lines)
        return name

    def _used_up(self, effects: list[Effect], name: str) -> list[str]:
        """The lines of a status, and what ends it if it is for the next roll."""
        if not any(map(is_next, effects)):
            return self._changes(Rule(), effects)
        rolls = next((x for each in effects for x in (each.context, each.what) if x and x.which == "next"), None)
        plain = [replace(each, context=each.context and replace(each.context, which="")) for each in effects]
        if len(effects) == 1 and effects[0].sort != "step":
            aimed = self._aimed(plain[0], None)
            same = aimed.what is None or rolls is None or (aimed.what.picks == rolls.picks and not self._mixed(rolls))
            if same and aimed.sort != "rider" and not any(p.ROLLED in each for each in aimed.conditions):
                return self._standing(aimed, (), "", " then ends")
        leading = [x for x in (rolls.picks if rolls else ()) if not self.vocabulary.kinds(x) <= self.vocabulary.dealt]
        over = self.vocabulary.link("over", next(iter(self.vocabulary.kinds(leading[0])), "")) if leading else ""
        if not over:
            raise UnclearError(*TOO_MUCH)
        during = p.Numbers(tuple(leading))
        lines = self._mine(Rule(effects=[replace(x, what=x.what and replace(x.what, which="")) for x in plain]))
        text, conditions = self.moment(p.Moment(over, rolls=during))
        return lines + block(f"{text}{_when((*conditions, 'not fresh'))}", [f"remove {name}"])

    def _mixed(self, rolls: p.Numbers | None) -> bool:
        return (
            rolls is not None
            and len({self.vocabulary.kinds(each) <= self.vocabulary.dealt for each in rolls.picks}) > 1
        )

    def _own_life(self, rule: Rule) -> list[str]:
        """Under a status, how long is how long the status lasts."""
        durations = {each.duration for each in rule.effects if each.duration}
        if len(durations) > 1 or any(each.sort == "step" and not is_next(each) for each in rule.effects):
            raise UnclearError(*TOO_MUCH)
        lines = [f"lasts{self._lasting(each, p.ME)}".replace("lasts for", "lasts") for each in durations]
        effects = [replace(each, duration=None, conditions=rule.conditions + each.conditions) for each in rule.effects]
        if len(set(map(is_next, effects))) > 1:
            raise UnclearError(*TOO_MUCH)
        return lines + self._used_up(effects, written(self.place.feature))

    def _among_steps(self, rule: Rule) -> list[str]:
        if rule.moment or rule.limit or rule.may or rule.used:
            raise UnclearError("Only steps can stand here.", "For a rule of its own, take away one indent.")
        lines, here = [f"spend {each.text}" for each in rule.costs], self.place.in_hand
        for effect in (each for each in rule.effects if each.sort != "step" and not lasts(each)):
            rolls = here.rolls if here and here.word != "on" else None
            aimed = self._aimed(effect, p.Moment(rolls=rolls) if rolls else None)
            same = rolls and aimed.what and aimed.what.picks == rolls.picks
            if not aimed.what or aimed.who not in (None, p.ME) or not (same or not here or here.word == "before"):
                raise UnclearError(*_HOW_LONG)
            text = _filled(aimed.pattern, aimed.amount, "this roll" if same else _selector(aimed.what))
            lines.append(text + _when(aimed.conditions))
        steps = [each for each in rule.effects if each.sort == "step" or lasts(each)]
        if any(each.pattern == SURVIVE or (each.context and not lasts(each)) for each in steps):
            raise UnclearError(*TOO_MUCH)
        lines += self._steps(rule, steps, asking=True)
        if rule.conditions and lines[1:]:
            return block(f"if {p.all_of(rule.conditions)}", lines)
        return [each + _when(rule.conditions) for each in lines]

    def heading(self, parts: p.Parts) -> Draft:
        """The line that opens a block."""
        moment, conditions = first(parts, p.Moment), p.conditions(parts)
        limit = next((each.text for each in every(parts, p.Limit)), "")
        rule = Rule(costs=every(parts, p.Cost), limit=limit, may=bool(marked(parts, "may")))
        if first(parts, p.Duration) or first(parts, p.Context) or every(parts, p.Moment)[1:] or (moment and moment.who):
            raise UnclearError(*TOO_MUCH)
        if moment:
            text, own = self.moment(moment)
            head = self._head(rule, text, own + conditions)
        elif rule.costs:
            head = f"action {self.name('action')}{_when(conditions)}{self._price(rule)}"
        else:
            head = (
                f"if {p.all_of(conditions)}"
                if self.place.sort == "steps" and not limit
                else f"{_when(conditions)} {limit}".strip()
            )
        return self.finish([f"{head}:"])
