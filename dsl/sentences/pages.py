"""Paragraphs as they come out of a book or a chat: wrapped, hyphenated, and part story."""

import re
from collections.abc import Sequence

from rulebridge.dsl.sentences.reading import is_known
from rulebridge.dsl.sentences.vocabulary import Vocabulary
from rulebridge.dsl.sentences.words import sentence_words, words_of

HEADING = re.compile(r"(?:[*•–-]\s+)?[*_]*(?P<name>[^\W\d_][^:.,;!?*\n\"]{0,58}?)[*_]*\s*:[*_]*(?:\s+|$)")
_STOP = re.compile(r"(?<=[.!?])(?<!\bft\.)\s+|(?<=\bft\.)\s+(?=[A-Z])")
_SMALL = frozenset(["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"])
# A sentence with one of these may narrow what the others say.
_NARROWING = frozenset(
    [
        "only",
        "unless",
        "if",
        "when",
        "whenever",
        "while",
        "until",
        "once",
        "twice",
        "must",
        "not",
        "never",
        "no",
        "can",
        "may",
        "except",
        "instead",
        "however",
        "but",
        "this",
        "that",
        "these",
        "it",
        "its",
        "they",
        "their",
        "so",
        "otherwise",
        "require",
        "need",
        "cost",
        "spend",
        "per",
        "after",
        "before",
        "during",
    ]
)


def is_heading(text: str) -> bool:
    found = HEADING.match(text)
    words = found["name"].split() if found else []
    return (
        0 < len(words) <= 6
        and words[0][0].isupper()
        and (len(words) < 4 or all(x[0].isupper() or x in _SMALL for x in words))
    )


def unwrapped(lines: Sequence[str], vocabulary: Vocabulary) -> str:
    text = ""
    for line in (" ".join(each.split()) for each in lines):
        if broken := re.search(r"([^\W\d_]+)([-\u00ad‐])$", text):
            rest = re.match(r"[^\W\d_]*", line)
            halves = words_of(f"{broken[1]} {rest[0] if rest else ''}")
            whole = words_of(broken[1] + (rest[0] if rest else ""))
            apart = all(is_known(each, vocabulary) for each in halves) and not all(
                is_known(x, vocabulary) for x in whole
            )
            text = (text if broken[2] == "-" and (apart or not line[:1].islower()) else text[:-1]) + line
        else:
            text = f"{text} {line}".lstrip()
    return text


def sentences_of(text: str) -> list[str]:
    return [each for each in _STOP.split(text) if each]


def is_story(sentence: str, vocabulary: Vocabulary) -> bool:
    """Whether it is plainly colour: a whole sentence with no number, none of the game's words, and no proviso."""
    words = sentence_words(sentence)
    plain = not any(each.sort or each.forms & vocabulary.terms or each.forms & _NARROWING for each in words)
    return (
        plain and len(words) > 4 and sentence.endswith((".", "!")) and not all(is_known(x, vocabulary) for x in words)
    )


def may_narrow(sentence: str) -> bool:
    words = sentence_words(sentence)
    return any(each.forms & _NARROWING for each in words) or len(words) < 6
