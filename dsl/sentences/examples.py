"""Sentences that work, in a game's own words."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from rulebridge.dsl.sentences import parts as p
from rulebridge.dsl.sentences.vocabulary import Vocabulary
from rulebridge.dsl.sentences.words import words_of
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
    words = words_of(text)
    forms = {form for each in words for form in each.forms}
    names: dict[str, str] = {}
    for sort, entries in vocabulary.entries.items():
        sayings = [each.words.words for group in entries.values() for each in group if len(each.words.words) > 0]
        if sayings:
            said = next((each & forms for each in sayings if each & forms), sayings[-1 if sort == "SPAN" else 0])
            names[sort] = _as_declared(min(said), sort, vocabulary)
    found = []
    for example in _EXAMPLES:
        try:
            found.append(example.format_map(names))
        except KeyError:
            continue
    said_words = [each.text for each in words]
    yield from sorted(
        found, key=lambda each: -SequenceMatcher(None, said_words, [x.text for x in words_of(each)]).ratio()
    )


def _as_declared(word: str, sort: str, vocabulary: Vocabulary) -> str:
    parts = (
        part for own, part in vocabulary.names.get(word, []) if own == sort and isinstance(part, p.Name | p.Amount)
    )
    return next((spoken(p.written_out(each.text)).strip('"') for each in parts), word)
