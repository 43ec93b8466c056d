"""Sentences that work, in a game's own words."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher

from rulebridge.dsl.sentences import parts as p
from rulebridge.dsl.sentences.vocabulary import Vocabulary
from rulebridge.dsl.sentences.words import sentence_words
from rulebridge.dsl.syntax.names import spoken

_EXAMPLES = (
    "You get +2 to {ROLL_WORD} rolls.",
    "You have advantage on {ROLL_WORD} rolls in the dark.",
    "You get +1 to {ROLL_WORD} rolls while your {RESOURCE} is below half.",
    "You get +2 to {ROLL_WORD} rolls against a target that is {STATUS}.",
    "Allies within 10 {UNIT} get +1 to {ROLL_WORD} rolls.",
    "Reroll 1s on {ROLL_WORD} rolls.",
    "Once per {SPAN}, you can reroll a {ROLL_WORD} roll.",
    "You can spend 1 {RESOURCE} to add 2 to a {ROLL_WORD} roll.",
    "Increase your {STAT} by 1.",
    "Increase your maximum {RESOURCE} by 2.",
    "You are immune to {STATUS}.",
    "Reduce {SUFFERED} you take by 1.",
    "At the start of your turn, regain 1 {RESOURCE}.",
    "When you {MOMENT_YOU}, gain 1 {RESOURCE}.",
    "When you {MOMENT_YOU}, the target becomes {STATUS}.",
    "When you {MOMENT_YOU}, you get +2 to your next {ROLL_WORD} roll.",
    "Once per {SPAN}, you can spend 1 {COST} to regain 2 {RESOURCE}.",
    "Spend 1 {RESOURCE} to gain +2 to {ROLL_WORD} rolls until the end of your next turn.",
    "Spend 1 {COST} to give an ally 2 {RESOURCE}.",
)


def examples(text: str, vocabulary: Vocabulary) -> Iterator[str]:
    """The nearest to `text` first, with its own names in them where it has any. Not all fit every game."""
    words = sentence_words(text)
    meanings = " ".join(line.meaning for _, line in vocabulary.rules.phrases)
    mentions = Counter(re.findall(r"\w+", meanings.casefold()))
    names: dict[str, str] = {}
    own: list[str] = []
    for sort, entries in vocabulary.entries.items():
        known = dict.fromkeys(x for group in entries.values() for each in group for x in sorted(each.words.words))
        said = [
            form
            for at, word in enumerate(words)
            for form in sorted(word.forms)
            if form in known and (sort != "MOMENT_YOU" or (at and words[at - 1].text == "you"))
        ]
        own += [f"{{{sort}}}"] * bool(said)
        counts = mentions if sort in ("ROLL_WORD", "STATUS", "RESOURCE") else Counter()
        if chosen := said or sorted(known, key=lambda each: (-_ordinary(each, sort, vocabulary), -counts[each])):
            names[sort] = _as_declared(chosen[0], sort, vocabulary) or chosen[0]
    found: dict[str, float] = {}
    for example in _EXAMPLES:
        with suppress(KeyError):
            filled = re.sub(r"\ba (?=[aeiou])", "an ", example.format_map(names))
            alike = SequenceMatcher(None, [x.text for x in words], [x.text for x in sentence_words(filled)]).ratio()
            found[filled] = alike + sum(each in example for each in own) / 10
    yield from sorted(found, key=lambda each: -found[each])


def _ordinary(word: str, sort: str, vocabulary: Vocabulary) -> int:
    """How well it stands for its sort. What the game's phrases mention most settles a tie."""
    rules = vocabulary.rules
    if sort == "ROLL_WORD":
        rolls = [each for each in vocabulary.rolls([word]) if each.kind not in vocabulary.dealt]
        named = any(word in (each.kind, each.line.words[0].key) for each in rolls)
        return named * (1 + (len(rolls) > 1) + any(x.outcomes for x in rolls) + (word in vocabulary.links["during"]))
    if sort == "SPAN":
        return word in vocabulary.entries.get("FIGHT", ())
    if sort == "STATUS":
        statuses = (each for each in rules.features.get(word, []) if not each.flags)
        return max((sum(x.kind is each.kind for x in rules.features.all()) for each in statuses), default=0)
    if sort in ("STAT", "RESOURCE"):
        values = rules.values.get(word, [])
        return sum((each.sort == sort.lower()) + bool(each.cap) for each in values[:1])
    return 0


def _as_declared(word: str, sort: str, vocabulary: Vocabulary) -> str:
    parts = (
        part for own, part in vocabulary.names.get(word, []) if own == sort and isinstance(part, p.Name | p.Amount)
    )
    return next((spoken(p.written_out(each.text)).strip('"') for each in parts), word)
