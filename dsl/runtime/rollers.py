"""Where dice come from: every die is drawn from a `Roller`."""

import os
from typing import Protocol

from rulebridge.dsl.errors import RuleError

_BATCH = 4096


class Roller(Protocol):
    def roll(self, sides: int, count: int) -> list[int]:
        """`count` faces, each from 1 to `sides`."""


class SystemDice:
    """Unbiased dice from the operating system. Bytes that would favour the low faces are thrown away."""

    def __init__(self) -> None:
        self._ready: dict[int, list[int]] = {}

    def roll(self, sides: int, count: int) -> list[int]:
        ready = self._ready.get(sides)
        if ready is None or len(ready) < count:
            if sides > 255:
                return [self._large(sides) for _ in range(count)]
            ready = self._ready[sides] = self._small(sides, count)
        at = len(ready) - count
        faces = ready[at:]
        del ready[at:]
        return faces

    def random_bytes(self, count: int) -> bytes:
        return os.urandom(count)

    def _small(self, sides: int, count: int) -> list[int]:
        table = bytes(byte % sides + 1 for byte in range(256))
        biased = bytes(range(256 - 256 % sides, 256))
        faces: list[int] = []
        while len(faces) <= count:
            faces += self.random_bytes(_BATCH).translate(table, biased)
        return faces

    def _large(self, sides: int) -> int:
        fair = 2**32 - 2**32 % sides
        while (number := int.from_bytes(self.random_bytes(4))) >= fair:
            pass
        return number % sides + 1


class Entered(int):
    """A face that a person typed in."""

    __slots__ = ()


class HandDice:
    """Faces read from real dice, in the order drawn."""

    def __init__(self, faces: list[int]) -> None:
        self.faces = faces
        self.used = 0

    def roll(self, sides: int, count: int, lowest: int = 1) -> list[int]:
        faces = self.faces[self.used : self.used + count]
        die = f"d{sides}" if lowest == 1 else "dF"
        if len(faces) < count:
            message = (
                f"Too few dice: after the {len(self.faces)} given, {count - len(faces)}{die} must still be rolled."
            )
            raise RuleError("bad_dice", message, hint="Give one face for each die, in the order that they are rolled.")
        for face in faces:
            if not lowest <= face < lowest + sides:
                raise RuleError("bad_dice", f"A {die} cannot show {face}.", hint="Give faces in the order rolled.")
        self.used += count
        return [Entered(face - lowest + 1) for face in faces]

    def finish(self) -> None:
        if self.used < len(self.faces):
            message = f"Too many dice: {len(self.faces)} were given, and {self.used} rolled."
            raise RuleError("bad_dice", message, hint="Give the dice up to the next question; answer takes its own.")
