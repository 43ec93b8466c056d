"""The slow and obvious way to get odds: throw the real dice with every list of faces, likeliest first."""

import heapq
from collections import Counter
from fractions import Fraction

from rulebridge.dsl import Formula
from rulebridge.dsl.runtime import rolling


class OneMore(BaseException):
    """Passes through a table, which would turn any ordinary exception into an error result."""


class Listed:
    def __init__(self, faces):
        self.faces = list(faces)

    def roll(self, sides, count):
        if len(self.faces) < count:
            raise OneMore(sides)
        drawn, self.faces = self.faces[:count], self.faces[count:]
        return drawn


def every_result(play, most=6000):
    """The chance of each result of `play(roller)`. They fall short of one if there are more than `most` lists."""
    found, pending = Counter(), [(1, ())]
    for _ in range(most):
        if not pending or pending[0][0] > 10**9:
            break
        ways, faces = heapq.heappop(pending)
        try:
            found[play(Listed(faces))] += Fraction(1, ways)
        except OneMore as more:
            (sides,) = more.args
            for face in range(1, sides + 1):
                heapq.heappush(pending, (ways * sides, (*faces, face)))
    return found


def every_way(text, most=6000):
    formula = Formula(text)

    def play(roller):
        thrown = rolling.of_formula(formula.frame(roller), formula.tree, text)
        rolling.throw(thrown)
        return thrown.total

    return every_result(play, most)


def assert_agrees(odds, plain, enough=0.98):
    unseen = 1 - sum(plain.values())
    if not unseen:
        assert odds.distribution == plain
        assert (odds.min, odds.max, odds.mean) == (min(plain), max(plain), sum(v * p for v, p in plain.items()))
        return
    assert 1 - unseen >= enough
    assert odds.tail < 1e-9
    for total in {*plain, *odds.distribution}:
        assert -odds.tail <= odds.distribution.get(total, 0) - plain[total] <= unseen, total
        assert (odds.min is None or odds.min <= total) and (odds.max is None or total <= odds.max)
    if odds.mean_is_exact:
        assert abs(odds.mean - sum(v * p for v, p in odds.distribution.items())) < 1e-4
