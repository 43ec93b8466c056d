"""Exact odds beside the faster of icepool and dyce.

Each question is timed on its first asking in a new process, since both libraries remember their answers. Imports and
one other, small question come before the clock starts. The libraries have no notation to parse, so the goals are
for a formula that is already compiled. The same is given again with parsing, checking and compiling included.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from statistics import geometric_mean
from typing import Any

Row = tuple[str, float, float, str, float | None]
ROUNDS = 7
QUESTIONS = {
    "2d10+7, best of 4": "best(4, 2d10+7)",
    "4d6kh3": "4d6kh3",
    "20d10kh5": "20d10kh5",
    "100d6": "100d6",
    "15d10, 7+ succeeds, with botches": "pool(15d10cs=1)",
    "attack at +7, then damage": "strike(2d10+7)",
    "attack at +17, then damage": "strike(2d10+17)",
}
# A function reads its argument many times, and rolls it once. A die that is not a 1 succeeds four times in nine.
RULES = """
game benchmark
rounding half up
function judged(ones, hits) = if ones > hits then -1 else hits
function pool(ones) = judged(ones, (15 - ones)d9cs>=6)
function strike(made) = if made < 15 then 0 else 1d6 + 4 + (if made >= 30 then (made / 10)d6 else 0)
"""


def _compiled() -> list[Callable[[], Any]]:
    from rulebridge.dsl import Formula, load
    from rulebridge.dsl.odds import odds_of

    rules = load(RULES)
    odds_of(Formula("2d4kh1 + 1", rules=rules))
    formulas = [Formula(text, rules=rules) for text in QUESTIONS.values()]
    return [partial(lambda formula: odds_of(formula).mean, each) for each in formulas]


def _from_text() -> list[Callable[[], Any]]:
    from rulebridge.dsl import load
    from rulebridge.dsl.odds import odds

    rules = load(RULES)
    odds("2d4kh1 + 1", rules=rules)
    return [partial(lambda text: odds(text, rules=rules).mean, each) for each in QUESTIONS.values()]


def _botch(packed: int) -> int:
    """For the libraries, whose fastest way is to count ones in the hundreds and successes in the units."""
    ones, hits = divmod(packed, 100)
    return -1 if ones > hits else hits


def _packed(face: int) -> int:
    return 100 if face == 1 else int(face >= 7)


def _damage(made: int, d6: Any) -> Any:
    return 0 if made < 15 else d6 + 4 + ((made + 5) // 10) @ d6 if made >= 30 else d6 + 4


def _icepool() -> list[Callable[[], Any]]:
    from icepool import d  # type: ignore[import-untyped]

    (d(4).highest(2, 1) + 1).mean()
    return [
        lambda: (2 @ d(10) + 7).highest(4, 1).mean(),
        lambda: d(6).highest(4, 3).mean(),
        lambda: d(10).highest(20, 5).mean(),
        lambda: (100 @ d(6)).mean(),
        lambda: (15 @ d(10).map(_packed)).map(_botch).mean(),
        lambda: (2 @ d(10) + 7).map(lambda made: _damage(made, d(6))).mean(),
        lambda: (2 @ d(10) + 17).map(lambda made: _damage(made, d(6))).mean(),
    ]


def _dyce() -> list[Callable[[], Any]]:
    import warnings

    from dyce import H, P, expand

    # dyce marks `expand` as experimental.
    warnings.simplefilter("ignore")

    def mean(found: Any) -> Fraction:
        return Fraction(sum(total * count for total, count in found.items()), found.total)

    mean(expand(lambda each: each.outcome, (2 @ P(4)).at(-1) + 1))
    return [
        lambda: mean((4 @ P(2 @ H(10) + 7)).at(-1)),
        lambda: mean((4 @ P(6)).at(slice(-3, None))),
        lambda: mean((20 @ P(10)).at(slice(-5, None))),
        lambda: mean(100 @ H(6)),
        lambda: mean((15 @ H(10).apply(_packed)).apply(_botch)),
        lambda: mean(expand(lambda made: _damage(made.outcome, H(6)), 2 @ H(10) + 7)),
        lambda: mean(expand(lambda made: _damage(made.outcome, H(6)), 2 @ H(10) + 17)),
    ]


SOLVERS = {"compiled": _compiled, "from text": _from_text, "icepool": _icepool, "dyce": _dyce}


def _timed(solver: str, at: int) -> tuple[float, Fraction]:
    done = subprocess.run([sys.executable, "-P", __file__, solver, str(at)], capture_output=True, text=True, check=True)
    seconds, mean = done.stdout.split()
    return float(seconds), Fraction(mean)


def _best_times(at: int) -> dict[str, float]:
    rounds = [{solver: _timed(solver, at) for solver in SOLVERS} for _ in range(ROUNDS)]
    if len({mean for _, mean in rounds[0].values()}) != 1:
        raise RuntimeError(f"The answers to {list(QUESTIONS)[at]} differ: {rounds[0]}")
    return {solver: min(each[solver][0] for each in rounds) for solver in SOLVERS}


def measure() -> Iterator[Row]:
    times = [_best_times(at) for at in range(len(QUESTIONS))]
    rivals = [min(("icepool", "dyce"), key=each.__getitem__) for each in times]
    theirs = [each[rival] for each, rival in zip(times, rivals, strict=True)]
    for ours, title, goals in (("compiled", "odds", (3, 1)), ("from text", "odds with parsing", (None, None))):
        for name, each, rival in zip(QUESTIONS, times, rivals, strict=True):
            yield f"{title}: {name} (ms)", each[ours] * 1e3, each[rival] * 1e3, rival, goals[0]
        mean = geometric_mean(each[ours] for each in times)
        yield (
            f"{title}: geometric mean (ms)",
            mean * 1e3,
            geometric_mean(theirs) * 1e3,
            "the faster of the two",
            goals[1],
        )


if __name__ == "__main__":
    question = SOLVERS[sys.argv[1]]()[int(sys.argv[2])]
    start = time.perf_counter()
    answer = question()
    print(time.perf_counter() - start, answer)
