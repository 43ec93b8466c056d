from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from rulebridge.dsl.syntax.highlight import KINDS, highlight
from rulebridge.dsl.syntax.source import Source


def marked(text):
    return " ".join(f"{kind}<{text[start:end]}>" for start, end, kind in highlight(Source("", text)))


def test_each_kind_of_piece():
    assert marked('feat "A #1": # why\n    +2d6kh1[fire] to END\n> roll # all') == (
        'keyword<feat> title<"A #1"> sign<:> comment<# why> sign<+> dice<2> dice<d> dice<6> dice<kh> dice<1> '
        "label<[fire]> keyword<to> name<END> command<> roll # all>"
    )


def test_a_word_is_a_keyword_only_where_the_parser_takes_it_as_one():
    assert marked("gain note gain") == "keyword<gain> name<note> name<gain>"


def test_a_broken_line_is_marked_as_far_as_it_was_read():
    assert marked('+2 stealth "x" # y\nstop') == 'sign<+> number<2> string<"x"> comment<# y> keyword<stop>'


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from([*'"“#>:,(+ \n\t', "once", "per", "d6", "feat", "say ", '"{a}"', "é", "\n  "])).map(
        "".join
    )
)
def test_marks_are_in_order_and_stay_on_their_line(text):
    marks = highlight(Source("", text))
    assert all(one.end <= other.start for one, other in pairwise(marks))
    assert all(
        each.start < each.end and "\n" not in text[each.start : each.end] and each.kind in KINDS for each in marks
    )
