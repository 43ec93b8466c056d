"""Plays a command once for each way that its dice can fall or, if those are too many, many times at random."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.scripts import SeededDice
from rulebridge.bridge.table.weighing.stage import Stage
from rulebridge.bridge.table.weighing.tally import Tally
from rulebridge.dsl.odds import paths
from rulebridge.dsl.odds.paths import Paths
from rulebridge.dsl.odds.readings import Reading, reading_of
from rulebridge.dsl.odds.throws import THROWS, Throw, kept_of, minds_order
from rulebridge.dsl.odds.work import TooMuch
from rulebridge.dsl.runtime.roll import Roll
from rulebridge.dsl.runtime.tape import Entry

# Fewer than this say too little to be worth giving.
_FEWEST_SAMPLES = 100


@dataclass(frozen=True)
class Effort:
    """`runs` bounds an exact answer. Half of `seconds` may go on that, and the rest on simulating."""

    runs: int = 5_000
    samples: int = 2_000
    seconds: float = float("inf")
    progress: Callable[[str, float], None] = lambda label, part: None


def explore(stage: Stage, request: Request, effort: Effort, tape: Sequence[Entry] = ()) -> Tally:
    """`tape` holds the dice and answers so far, for an action that is under way."""
    end = time.monotonic() + effort.seconds
    try:
        return _exactly(stage, request, effort, tape)
    except TooMuch:
        return _at_random(stage, request, effort, tape, end)


class _LookedCloser(Exception):
    """A rule has told apart throws that were taken as one."""


def _exactly(stage: Stage, request: Request, effort: Effort, tape: Sequence[Entry]) -> Tally:
    start, runs = time.monotonic(), effort.runs
    while True:
        gate, tally = _Chooser(stage, runs), Tally(stage.rules)

        def play(gate: _Chooser = gate) -> Any:
            spent = (time.monotonic() - start) / (effort.seconds / 2)
            # Time that cannot be enough is better spent on samples.
            if spent > 1 or spent > max(0.25, 4 * gate.paths.done):
                raise TooMuch
            effort.progress("Counting", gate.paths.done)
            gate.begin()
            with stage.trying():
                try:
                    return stage.play(request, gate, tape, gate.before_throw)
                finally:
                    # Even a refusal may rest on dice that stood for others.
                    gate.check()

        try:
            for chance, run in gate.paths.walk(play):
                tally.add(run, chance)
        except _LookedCloser:
            runs -= gate.paths.runs
        else:
            return tally


def _at_random(stage: Stage, request: Request, effort: Effort, tape: Sequence[Entry], end: float) -> Tally:
    gate, tally = SeededDice(), Tally(stage.rules)
    while tally.samples < effort.samples and (tally.samples < _FEWEST_SAMPLES or time.monotonic() < end):
        effort.progress("Simulating", tally.samples / effort.samples)
        with stage.trying():
            tally.add(stage.play(request, gate, tape, None), Fraction(1))
        tally.samples += 1
    return tally


class _Chooser:
    """A gate that picks the faces of a whole roll before it is thrown."""

    def __init__(self, stage: Stage, runs: int) -> None:
        self.stage, self.paths = stage, Paths(runs)
        self.faces: list[int] = []
        self.rolls: list[Roll] = []

    def begin(self) -> None:
        self.faces, self.rolls = [], []

    def before_throw(self, roll: Roll) -> None:
        tape = roll.frame.run.dice
        if any("faces" in each for each in tape.entries[tape.at :]):
            return
        self.rolls.append(roll)
        reading, throws = self._reading(roll), self.stage.throws
        if reading.tries:
            picks: list[Throw] = [
                self.paths.pick(lambda: throws.of_try(roll, reading)) for _ in range(abs(roll.advantage) + 1)
            ]
        else:
            picks = [self.paths.pick(lambda: kept_of(roll, throws.of_try(roll, reading)))]
        self.faces = [face for each in picks for face in each.faces]

    def roll(self, sides: int, count: int) -> list[int]:
        if self.faces:
            drawn, self.faces = self.faces[:count], self.faces[count:]
            return drawn
        # Dice that are added to a roll once it is seen.
        if any(minds_order(each.die_effects) for each in self.rolls) or sides > THROWS:
            return self.paths.roll(sides, count)
        return list(self.paths.pick(lambda: paths.handfuls(dict.fromkeys(range(1, sides + 1), 1), count, THROWS)))

    def check(self) -> None:
        closer = False
        for roll in (each for each in self.rolls if each.read_at or each.dice_changed):
            known = self._reading(roll)
            if (now := reading_of(roll, known)) != known:
                self.stage.readings[roll.name], closer = now, True
        if closer:
            raise _LookedCloser

    def _reading(self, roll: Roll) -> Reading:
        return self.stage.readings.get(roll.name) or Reading()
