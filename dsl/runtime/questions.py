"""Questions that stop an action until someone answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rulebridge.dsl import keys, limits
from rulebridge.dsl.errors import RuleError, listed, nearest
from rulebridge.dsl.model import Feature
from rulebridge.dsl.runtime.roll import Roll
from rulebridge.dsl.runtime.run import Probed, Run
from rulebridge.dsl.runtime.secrecy import Line, Secret, plain
from rulebridge.dsl.runtime.tape import Stale
from rulebridge.dsl.runtime.things import Number, label
from rulebridge.dsl.runtime.world import Entity
from rulebridge.dsl.syntax.names import key_of

PASS = "pass"
NONE = "none"
YES_NO = ["yes", "no"]
_ALSO = {"on": "yes", "true": "yes", "y": "yes", "off": "no", "false": "no", "n": "no"}


@dataclass
class Question(Exception):
    """`kind` is offer, choice, number or several. `most` is how many may be picked."""

    who: Entity
    name: str
    kind: str
    prompt: str
    options: list[str]
    default: list[str]
    most: int = 1
    details: dict[str, str] = field(default_factory=dict)


def ask(run: Run, question: Question) -> list[str] | None:
    """The options picked, or None where the default was taken unasked."""
    if run.probing:
        raise Probed
    run.questions += 1
    if run.questions > limits.QUESTIONS:
        raise RuleError("limit", f"One command may ask at most {limits.QUESTIONS} questions.").open()
    who = question.who
    if entry := run.dice.recall(question.name, who.id):
        answer: list[str] | None = entry["answer"]
        if not set(answer or ()) <= set(question.options):
            raise Stale
        if entry.get("adjust"):
            run.adjust[who] = entry["adjust"]
        return answer
    speaks = run.orders.speaks_for(who)
    try:
        answer = _ready_answer(question, run.orders.answers if speaks else {})
    except RuleError as error:
        # The choices of a question to a player are open to players.
        error.opened = bool(who.id) and not who.is_npc
        # Once dice are shown, an answer sent in advance that does not fit must not jam the action.
        if not run.dice.resumed:
            raise
        answer = None
    waved_on = run.orders.defaults_for and run.orders.defaults_for(who)
    if answer is None and not (run.orders.take_defaults and speaks) and not waved_on:
        raise question
    run.dice.remember(question.name, who.id, answer)
    return answer


def would_pass(run: Run, who: Entity, option: str) -> bool:
    """With ask=no and no wish about this option, there is no need to work out whether it is on offer."""
    orders = run.orders
    return (
        orders.take_defaults
        and option not in orders.answers
        and keys.ALWAYS(option) not in who.fields
        and orders.speaks_for(who)
    )


def _ready_answer(question: Question, sent: dict[str, list[str]]) -> list[str] | None:
    """An answer that came with the command, or else a standing one."""
    standing = question.who.fields
    if question.kind == "offer":
        wishes = {
            each: sent.get(key_of(each)) or standing.get(keys.ALWAYS(key_of(each))) for each in question.options[:-1]
        }
        wanted = {each: pick(YES_NO, words) == ["yes"] for each, words in wishes.items() if words}
        taken = [each for each in wanted if wanted[each]]
        return taken[:1] or ([PASS] if len(wanted) == len(wishes) else None)
    if question.name in sent:
        return pick(question.options, sent[question.name], question.most)
    for words in standing.get(keys.ALWAYS(question.name), ()):
        # Standing answers are in order of preference, and one that is not on offer is no error.
        if found := _matching(question.options, words):
            return found[:1]
    return None


def pick(options: Sequence[str], words: Sequence[str], most: int = 1) -> list[str]:
    """The options that typed words mean. A word that only one option has is enough."""
    if len(whole := _matching(options, " ".join(words))) == 1:
        return whole
    picked = []
    for word in words if most > 1 else [" ".join(words)]:
        found = _matching(options, word)
        if len(found) != 1:
            guess = None if found else nearest(word, options)
            hint = f"Answer {listed(found or options)}."
            raise RuleError(
                "bad_answer",
                f"{word}: did you mean {guess}?" if guess else f"{word} is not one choice here.",
                hint=hint,
            )
        picked += found
    if len(picked := list(dict.fromkeys(picked))) > most:
        raise RuleError("bad_answer", f"Pick at most {most}.")
    return picked


def _matching(options: Sequence[str], text: str) -> list[str]:
    key = key_of(text)
    exact = [each for each in options if each == text] or [
        each for each in options if key_of(each) == key and each[0] != "-" != text[:1]
    ]
    exact = exact or [each for each in options if each == _ALSO.get(key)]
    return exact or [each for each in options if not each[-1].isdigit() and f"_{key}_" in f"_{key_of(each)}_"]


def choose(
    run: Run, who: Entity, name: str, prompt: Line, items: list[Any] | Secret, most: int | Secret | None = None
) -> Any:
    """One of `items`, or with `most` a list of them. Nobody is asked where there is no choice.

    Where the choices would give a hidden number away, the GM chooses, and the answer is sealed.
    """
    secret = isinstance(items, Secret) and any(isinstance(each, Number | Roll) for each in items.value)
    secret = secret or any(isinstance(each, Roll) and each.unseen for each in plain(items))
    if (secret or isinstance(most, Secret)) and who.id and not who.is_npc:
        who, prompt = run.world.table, Line(f"For {who.name}: {prompt.text}")
    found = _choose(run, who, name, _worded(prompt, who), plain(items), plain(most))
    return Secret(found) if secret else found


def _worded(prompt: Line, who: Entity) -> str:
    """Every player reads a question that is put to one of them."""
    return prompt.text if who.is_npc or not who.id else prompt.public or "Choose."


def _choose(run: Run, who: Entity, name: str, prompt: str, items: list[Any], most: int | None) -> Any:
    by_label: dict[str, Any] = {}
    names = Counter(each.name for each in dict.fromkeys(each for each in items if isinstance(each, Feature)))
    for item in items:
        twin = isinstance(item, Feature) and names[item.name] > 1
        by_label.setdefault(f"{item.name} ({item.kind.name} of {item.pack.name})" if twin else label(item), item)
    options = list(by_label)
    if most is not None:
        question = Question(who, name, "several", prompt, [*options, NONE], [NONE], most)
        picked = (ask(run, question) or []) if options and most > 0 else []
        return [by_label[each] for each in picked if each in by_label]
    if len(options) < 2:
        if options and name in run.orders.answers and run.orders.speaks_for(who) and not run.dice.resumed:
            pick(options, run.orders.answers[name])
        return items[0] if items else None
    kind = "number" if all(type(item) is int for item in items) else "choice"
    return by_label[(ask(run, Question(who, name, kind, prompt, options, options[:1])) or options)[0]]


def confirm(run: Run, who: Entity, name: str, prompt: Line) -> bool | None:
    answer = ask(run, Question(who, name, "choice", _worded(prompt, who), YES_NO, ["no"]))
    return None if answer is None else answer == ["yes"]
