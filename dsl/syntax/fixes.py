"""Mends the slips that people make most. A fix is offered only if the mended line can be read."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.lexer import SPACE, STRING
from rulebridge.dsl.syntax.line_parser import parse_line
from rulebridge.dsl.syntax.names import quoted
from rulebridge.dsl.syntax.source import Source, Span

_LONGEST = 240
_MOST_SLIPS = 2
_CODE = re.compile(rf"(?:{STRING.pattern}|[^#\n])*")
_THEN = re.compile(r"(else )?if .* then", re.IGNORECASE)
_TIMED = re.compile(r"(?:[+-]|(?:dis)?advantage\b).* (for \d+ \w+|until [\w ]+)\.?$", re.IGNORECASE)
_AMOUNT = r"[\w.]+(?:/\d+)?"
_COMPARISONS = {"at least": ">=", "at most": "<=", "more than": ">", "greater than": ">", "less than": "<"}


class Edit(NamedTuple):
    """`text` is what should stand at `span`."""

    span: Span
    text: str


class Fix(NamedTuple):
    """One way to mend a mistake, with what the rule would then say."""

    title: str
    edits: tuple[Edit, ...]
    readback: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        edits = [{"start": span.start, "end": span.end, "text": text} for span, text in self.edits]
        return {"title": self.title, "edits": edits, "readback": list(self.readback)}


class Mend(NamedTuple):
    """A slip, and the line without it. It is not `sure` if a word had to be supplied."""

    code: str
    message: str
    span: Span
    text: str
    sure: bool


def applied(text: str, edits: Iterable[Edit]) -> str:
    for span, new in sorted(edits, key=lambda each: each.span[1:], reverse=True):
        text = text[: span.start] + new + text[span.end :]
    return text


def code_of(line: Span) -> Span:
    """Without the comment at its end."""
    start = line.source.text.rfind("\n", line.start, line.end) + 1 or line.start
    found = _CODE.match(line.source.text, start, line.end)
    return Span(line.source, line.start, start + len(found[0].rstrip()) if found else line.end)


class _Slip(NamedTuple):
    pattern: str
    mended: str | Callable[[re.Match[str]], str]
    message: str
    code: str = "syntax"


_SLIPS = (
    _Slip(r"^[*•·◦▪–-]\s+(?=[+\-a-z])", "", "A rule needs no bullet."),
    _Slip(r"^(?://|--|;)+\s*", "# ", "A comment starts with #."),
    _Slip(r"\s*[.;,]$", "", "A rule needs no mark at its end."),
    _Slip(r",\s*(when|unless|once|twice|costs)\b", r" \1", "No comma goes before a condition or a limit."),
    _Slip(r"\(((?:when|unless|if|once|twice)\b.*)\)$", r"\1", "A condition or a limit needs no brackets."),
    _Slip(r"(?<=\w),? (?:only )?(?:if|while|whenever)\b", " when", "A condition starts with when.", "use_when"),
    _Slip(
        rf"^([+-]\s*{_AMOUNT})\s+(?:bonus |penalty )?(?:(?:on|for|from|in|to)\s+)?(?=[\w\"])",
        r"\1 to ",
        "A bonus needs the word to before what it changes.",
        "missing_to",
    ),
    _Slip(r"^(?:you|i) (?:get|gain|have|take|add) (?=[+-]|(?:dis)?advantage)", "", "A rule starts with what it gives."),
    _Slip(
        r"^((?:(?!when|unless).)*?) against (?:an? |the )?(.+?)( when |$)",
        lambda found: f"{found[1]} when target is {found[2]}{found[3] and ' and '}",
        "Whom it is against is a condition.",
    ),
    _Slip(
        r"^(double|triple) (.+?)(?= when| unless|$)",
        lambda found: f"multiply {found[2]} by {2 if found[1].lower() == 'double' else 3}",
        "This is written with multiply.",
    ),
    _Slip(
        r"^when(?:ever)? (?:i|you) (?:am |are |get )?(?!ha(?:ve|s) )(\w+)[\w ]*:", r"on \1:", "An event starts with on."
    ),
    _Slip(rf"^(\w+) takes? ({_AMOUNT} \w+)", r"deal \2 to \1", "This is written with deal."),
    _Slip(rf"^(targets?) (?:gains?|gets?) ({_AMOUNT} \w+)", r"give \2 to \1", "Another gains with give."),
    _Slip(rf"^(targets?) loses? ({_AMOUNT} \w+)", r"drain \2 from \1", "Another loses with drain."),
    _Slip(rf"^lose ({_AMOUNT}) (\w+)['’]s (\w+)", r"drain \1 \3 from \2", "Another loses with drain."),
    _Slip(
        rf"^([+-]{_AMOUNT}) to (?:the )?target['’]s (\w+)$",
        r"for enemies: \1 to \2 value when target is me",
        "An effect changes its holder's numbers, unless a for block makes it reach others.",
    ),
    _Slip(r"\b(every \w+) (?!where|default|when|unless|within)(\w+)", r"\1_\2", "After every comes one name."),
    _Slip(r"^(?:heal|regain|recover|restore) ", "gain ", "A resource goes up with gain."),
    _Slip(r"^give (targets?|me|allies|enemies) (\w+|\".+\")$", r"apply \2 to \1", "A status is given with apply."),
    _Slip(
        r"\b(?:my |your )?(\w+) is (below|under|above|over) half\b",
        lambda found: f"{found[1]} {'<' if found[2].lower() in ('below', 'under') else '>'} max {found[1]} / 2",
        "A comparison is written with a sign.",
    ),
    _Slip(r"(?<!['’]s )\b(\w+) ?([<>]=?) ?(\d+)%", r"100 * \1 \2 \3 * max \1", "There are no percentages."),
    _Slip(r"(?<=[ (])(?:my|your) (?=\w+ ?[<>=])", "", "A plain name is already the holder's own."),
    _Slip(r"^(?:add|gain|get|plus)\s+\+?(.+ to )", r"+\1", "A bonus starts with its sign."),
    _Slip(r"^(?:subtract|minus)\s+(.+) (?:from|to) ", r"-\1 to ", "A penalty starts with its sign."),
    _Slip(r"^(\d\w* to )", r"+\1", "A bonus starts with its sign."),
    _Slip(rf"^([^\W\d][\w ]*?)\s*([+-]\s*{_AMOUNT})$", r"\2 to \1", "A bonus comes before what it changes."),
    _Slip(
        r"^([+-])\s*(\d{1,3})% to (.+?)(?= when| unless|$)",
        lambda found: f"multiply {found[3]} by {100 + int(found[1] + found[2])}/100",
        "There are no percentages, but a multiplier does the same.",
    ),
    _Slip(
        r"^(?:gains? |gets? |have |has )?((?:dis)?advantage)s?\s+(?:(?:on|to|for|in|with)\s+)?",
        r"\1 on ",
        "This is written advantage on, or disadvantage on.",
    ),
    _Slip(
        r"^((?:(?!when|unless).)* (?:to|on) (?:(?!when|unless).)*?),? (?:and|or) ", r"\1, ", "List rolls with commas."
    ),
    _Slip(r"(?<=\d)'?s\b", "", "Write the face as a plain number."),
    _Slip(r"=([<>])", r"\1=", "The = comes second in a comparison."),
    _Slip(
        rf"\b(?:is |of )?({'|'.join(_COMPARISONS)})\b",
        lambda found: _COMPARISONS[found[1].lower()],
        "A comparison is written with a sign.",
    ),
    _Slip(r"^(requires? \w+) (\d+)(?:\+| or more| or higher)?$", r"\1 >= \2", "A requirement needs a comparison."),
    _Slip(r"^(note|requires?|excludes|grants|lasts|author|licen[cs]e|about|needs):\s*", r"\1 ", "No colon goes here."),
    _Slip(
        r"^(note|say|warn|author|licen[cs]e|about|title):? ([^\"“]+)$",
        lambda found: f"{found[1]} {quoted(found[2])}",
        "Text goes in double quotes.",
    ),
    _Slip(r"\b(version|edition) (\d[\w.]*)", r'\1 "\2"', "A version goes in double quotes."),
    _Slip(r"\b(once|twice|times) (?:an?|each|every) ", r"\1 per ", "A limit is written with per."),
    _Slip(r"^((?:on|before|after) [\w ]+), ", r"\1: ", "A colon goes before what happens.", "missing_colon"),
    _Slip(r"^(gain|lose|spend) (\w+)$", r"\1 1 \2", "This does not say how much."),
    _Slip(r"^(\w+)\s*\+=\s*(.+)", r"gain \2 \1", "A resource goes up with gain."),
    _Slip(r"^(\w+)\s*-=\s*(.+)", r"lose \2 \1", "A resource goes down with lose."),
    _Slip(r"^set (.+?)\s*=\s*", r"set \1 to ", "In a rule, set takes the word to."),
    _Slip(r"^(\w+)\s*=\s*", r"set \1 to ", "A step uses set. To declare a name, start with value, stat or setting."),
    _Slip(r"^((?:apply|deal|give) .+?) (?:on|at) ", r"\1 to ", "The word to goes before who gets it."),
    _Slip(r"^(deal .+)", r"\1 to target", "This does not say to whom."),
    _Slip(r"^((?:else )?if .+?),? then:?$", r"\1:", "A colon opens the block, not then.", "missing_colon"),
    _Slip(r"^(?:elif|elseif|elsif) ", "else if ", "This is written else if."),
    _Slip(r"\btargets (?=\w)", "target's ", "An apostrophe is missing."),
    _Slip(r"^lasts (?:for )?(\d+)$", r"lasts \1 turns", "This does not say how long: turns, rounds or another span."),
    _Slip(r"^lasts for ", "lasts ", "lasts needs no for."),
    _Slip(
        r"^(?!(?:when|unless|if|else|on|before|after|for|as|at|option) )((?:extend )?\w+) ([^\":<>=]+):$",
        lambda found: f"{found[1]} {quoted(found[2].strip())}:",
        "A name with a sign or a reserved word in it goes in double quotes.",
        "reserved_word",
    ),
)


def fix_for(line: Span) -> Mend | None:
    """For one line that cannot be read."""
    found = _CODE.match(line.source.text, line.start, line.end)
    text = found[0].rstrip() if found else ""
    # A stray `then` makes the next line look like the rest of this one.
    whole = SPACE.fullmatch(line.source.text, line.start + len(text), line.end) or _THEN.fullmatch(text)
    if len(text) > _LONGEST or not whole:
        return None
    attempts: list[tuple[_Slip | None, str]] = [(None, text)]
    for _ in range(_MOST_SLIPS):
        attempts = [
            (first or slip, mended)
            for first, earlier in attempts
            for slip in _SLIPS
            if slip is not first and (mended := _mend(slip, earlier)) != earlier
        ]
        for slip, mended in attempts:
            if slip and _is_a_rule(mended):
                span = Span(line.source, line.start, line.start + len(text))
                return Mend(slip.code, slip.message, span, mended, False)
    return None


def with_fix(error: RuleError, line: Span) -> RuleError:
    if error.code not in ("syntax", "reserved_word", "missing_colon", "missing_to", "use_when"):
        return error
    if timed := _TIMED.match(line.text[:_LONGEST]):
        hint = f"Put it in a status that has the line lasts {timed[1].removeprefix('for ')}, and apply that status."
        return RuleError("syntax", "Only a status lasts for a time.", error.span, hint)
    fix = fix_for(line)
    return RuleError(fix.code, fix.message, error.span, f"Write {fix.text}") if fix else error


def _mend(slip: _Slip, text: str) -> str:
    quotes = [found.span() for found in STRING.finditer(text)]

    def outside_quotes(found: re.Match[str]) -> str:
        if any(start < found.start() < end for start, end in quotes):
            return found[0]
        return slip.mended(found) if callable(slip.mended) else found.expand(slip.mended)

    return re.sub(slip.pattern, outside_quotes, text, flags=re.IGNORECASE)


def _is_a_rule(text: str) -> bool:
    if text.startswith("#"):
        return True
    try:
        line = parse_line(Span(Source("", text), 0, len(text)))
    except RuleError:
        return False
    # Any run of plain words parses, as the name of a feature.
    return not isinstance(line, s.FeatureLine) or (line.opens_block and line.words[0].key not in ("elif", "elsif"))
