import re
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulebridge.bridge.packs import finding
from rulebridge.dsl.errors import BadRules
from rulebridge.dsl.syntax.formatter import formatted
from rulebridge.dsl.syntax.highlight import highlight
from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.source import Source

SHIPPED = finding.read_folder(finding.SHIPPED, tests=True)
BLOCKS = [block for each in SHIPPED for block in re.findall(r"^[a-z].*(?:\n(?:[ )\]].*)?)*", each.text, re.MULTILINE)]


def tidy(text):
    return formatted(Source("own.rules", text))


def meaning(text):
    file = parse_file(Source("own.rules", text))
    assert file.errors == []
    return file.lines


def comments(text):
    return [text[start:end].rstrip() for start, end, kind in highlight(Source("", text)) if kind == "comment"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("+ 2   TO stealth,parry WHEN AGI≥3", "+2 to stealth, parry when AGI >= 3"),
        ("− 2D10KH1×3 to attack", "-2D10kh1*3 to attack"),
        ("+DIS/2 to attack", "+DIS/2 to attack"),
        ("+DIS /2 to attack", "+DIS / 2 to attack"),
        ("let n=max( 1,-AGI )-( n )d4[fire]+target’s  HP", "let n = max(1, -AGI) - (n)d4[fire] + target's HP"),
        ("let n = { 2d6 , 4dF }kh1 + 3d10cs>=( T+1 )", "let n = {2d6, 4dF}kh1 + 3d10cs>=(T + 1)"),
        ("note “It’s  #1”", 'note "It’s  #1"'),
        ('say "{ a+b } ""quoted"""', 'say "{ a+b } ""quoted"""'),
        (
            "apply “Ember Tricks”.Pinned  Until  The End  Of the round",
            'apply "Ember Tricks".Pinned until the end of the round',
        ),
        ("on damaged :gain 1 Luck#why", "on damaged: gain 1 Luck  #why"),
        ("stop      # lined up", "stop      # lined up"),
        (">new  Ann   ", "> new  Ann"),
    ],
)
def test_one_line(line, expected):
    assert tidy(line) == expected + "\n"


def test_a_file_from_a_chat():
    text = (
        "\n```rules\n  # top\n  feat A:\n\t+1 to stealth,\n\t\t# why\n\t\t  parry\n\t# end of A\n\n\n\n"
        "  # about B\n  feat B:\n# inside\n    when x and\n       y:\n      +1 to lore\n```"
    )
    assert tidy(text) == dedent("""\
        # top
        feat A:
            +1 to stealth,
                # why
                parry
            # end of A

        # about B
        feat B:
            # inside
            when x and
                    y:
                +1 to lore
        """)


@pytest.mark.parametrize(("text", "expected"), [("", ""), ("\n \n", ""), ("   # only", "# only\n")])
def test_no_statements(text, expected):
    assert tidy(text) == expected


@pytest.mark.parametrize("text", ["feat A\n    +1 to stealth", "feat A:\n    +1 stealth", 'note "open', "PK\x03\x04"])
def test_what_cannot_be_parsed_is_refused(text):
    with pytest.raises(BadRules):
        tidy(text)


def test_a_layout_that_would_change_the_meaning_is_refused(monkeypatch):
    monkeypatch.setattr("rulebridge.dsl.syntax.formatter._spelled", lambda token: token.span.text.replace("2", "3"))
    with pytest.raises(BadRules) as caught:
        tidy("+2 to stealth")
    assert caught.value.code == "unformattable"


def test_shipped_rules_keep_their_meaning_and_comments():
    for source in (each for each in SHIPPED if "tests" not in Path(each.name).parent.name):
        once = formatted(source)
        assert comments(once) == comments(source.text)
        assert "".join(once.split()).lower() == "".join(source.text.split()).lower()


@st.composite
def untidy(draw):
    """A shipped rule, and the same with other indents, gaps, cases, quotes and comments."""
    block, dice = draw(st.sampled_from(BLOCKS)), draw(st.randoms(use_true_random=True))
    unit, margin = draw(st.sampled_from([" ", "  ", "\t", "      ", "\xa0\xa0"])), draw(st.sampled_from(["", "  "]))
    text = block
    for start, end, kind in reversed(highlight(Source("", block))):
        piece = block[start:end]
        if kind == "keyword" and dice.random() < 0.3:
            piece = piece.upper()
        elif kind == "string" and not set(piece[1:-1]) & set('"“”«»') and dice.random() < 0.5:
            piece = f"“{piece[1:-1]}”"
        elif kind == "sign" and piece in ("-", ">=", "'s") and block[start - 1 : start] in (" ", "t"):
            piece = dice.choice([piece, {"-": "−", ">=": "≥", "'s": "’s"}[piece]])
        text = text[:start] + piece + " " * dice.choice([0, 0, 2]) * (block[end : end + 1] == " ") + text[end:]
    rows = []
    for at, row in enumerate(text.split("\n")):
        depth = len(row) - len(row.lstrip(" "))
        rows += [
            dice.choice(["", " \t", f"{' ' * dice.randrange(12)}# aside {at}"]) for _ in range(dice.choice([0, 0, 2]))
        ]
        remark = dice.choice(["", "  ", f' # "beside" {at}']) if ">" not in row and "#" not in row else ""
        rows.append(margin * (unit != "\t") + unit * depth + row.lstrip(" ") + remark)
    return block, "\n".join(rows)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(untidy())
def test_meaning_and_comments_are_kept_and_a_second_run_changes_nothing(pair):
    block, text = pair
    once = tidy(text)
    assert meaning(once) == meaning(block)
    assert comments(once) == comments(text)
    assert tidy(once) == once


PIECES = ["1", "2d6", "d4", "kh1", "!", "a", "max", "(", ")", "[", "]", "{", "}", ",", "+", "-", "*", "/", "**", "'s"]


@settings(max_examples=600, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from([*PIECES, "=", "<", "not", '"b"']), st.sampled_from(["", " "])), max_size=6))
def test_any_formula_that_parses_can_be_laid_out(pieces):
    text = "let n = " + "".join(piece + gap for piece, gap in pieces)
    if not parse_file(Source("", text)).errors:
        once = tidy(text)
        assert (meaning(once), tidy(once)) == (meaning(text), once)
