"""Paragraphs as they come out of a book or a chat: wrapped, hyphenated, and part story."""

import re
from collections.abc import Sequence

from rulebridge.dsl.sentences.reading import is_known
from rulebridge.dsl.sentences.vocabulary import Vocabulary
from rulebridge.dsl.sentences.words import sentence_words, word_set, words_of

HEADING = re.compile(r"(?:[*•–-]\s+)?[*_]*(?P<name>[^\W\d_][^:.,;!?*\n\"]{0,58}?)[*_]*\s*:[*_]*(?:\s+|$)")
_STOP = re.compile(r"(?<=[.!?])(?<!\bft\.)\s+|(?<=\bft\.)\s+(?=[A-Z])")
_PAUSE = re.compile(r"[.!,:]\s+(?:so\s+)?|\s+(?:so|-|—)\s+")
_MECHANICAL = word_set(
    """target enemy foe opponent ally creature gain get lose take deal roll immune ignore hold wield wear"""
)
_SMALL = frozenset(["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"])
# A sentence with one of these may narrow what the others say.
_NARROWING = word_set(
    """only unless if when whenever while until once twice must not never no can may except instead however but
    this that these it its they their so otherwise require need cost spend per after before during"""
)


def is_heading(text: str) -> bool:
    found = HEADING.match(text)
    words = found["name"].split() if found else []
    return (
        0 < len(words) <= 6
        and words[0][0].isupper()
        and (len(words) < 4 or all(x[0].isupper() or x in _SMALL for x in words))
    )


def title(text: str) -> str:
    """The name in a heading that has no colon, or nothing. Its capitals tell it from a short sentence."""
    found = HEADING.fullmatch(f"{text}:")
    if not found or not is_heading(found[0]) or re.search(r"[^\w '’&-]", found["name"]):
        return ""
    words = found["name"].split()
    return found["name"] if all(each[0].isupper() or each in _SMALL for each in words) else ""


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


def story_end(text: str, vocabulary: Vocabulary) -> int:
    """How much of its start is plainly colour, and no part of the rule."""
    end = 0
    for found in _PAUSE.finditer(text):
        if not _is_story(text[end : found.start()], vocabulary):
            break
        end = found.end()
    glosses = (
        x.end()
        for x in _PAUSE.finditer(text, end, end + 200)
        if _is_gloss(text[end : x.start()], text[x.end() :], vocabulary)
    )
    return next(glosses, end)


def _is_story(text: str, vocabulary: Vocabulary) -> bool:
    """It tells of the holder, with no number, nothing of the game's, nobody else and no proviso."""
    words = sentence_words(text)
    plain = not any(each.sort or each.forms & (vocabulary.nouns | _NARROWING | _MECHANICAL) for each in words)
    told = any(each.text in ("you", "your") for each in words) and words[0].text not in _SMALL - {"a", "the"}
    return plain and told and len(words) > 2 and not all(is_known(each, vocabulary) for each in words)


def _is_gloss(text: str, rest: str, vocabulary: Vocabulary) -> bool:
    """ "She gets faster as she tires" says loosely what the "+1 for every ..." after it says exactly."""
    words = sentence_words(text)
    scales = re.search(
        r"\b(\w{3,}er|more \w+) as\b|\w+er the (more|less|\w+er)\b|(the (more|less|\w+er)\b.*){2}", text, re.IGNORECASE
    )
    plain = not any(each.sort or each.forms & (_NARROWING - {"so"}) for each in words)
    again = {form for each in sentence_words(rest) for form in each.forms}
    repeated = all(each.forms & again for each in words if each.forms & vocabulary.nouns)
    return bool(scales and plain and repeated and re.search(r"\b(per|each|every|equal)\b", rest))


def may_narrow(sentence: str) -> bool:
    words = sentence_words(sentence)
    return any(each.forms & _NARROWING for each in words) or len(words) < 6
