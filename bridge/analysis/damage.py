"""Which resources measure damage in a game, found from what its `deal` does."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from rulebridge.dsl import model as m
from rulebridge.dsl.syntax import statements as s

_known: WeakKeyDictionary[m.Rules, dict[str, int]] = WeakKeyDictionary()


def harm_signs(rules: m.Rules) -> dict[str, int]:
    """-1 by the name of each resource that damage takes away or, if it takes none, 1 for each that it adds to."""
    if rules not in _known:
        lines = (line for pack in rules.packs for top in pack.lines for line in top.walk())
        dealt = [line.action.means(m.Routine) for line in lines if isinstance(line, s.Deal)] or rules.routines.all()
        reached = list(dict.fromkeys(dealt))
        for routine in reached:
            reached += [each for each in dict.fromkeys(_called(routine)) if each not in reached]
        lost = dict.fromkeys(_changed(reached, ("lose", "drain")), -1)
        _known[rules] = lost or dict.fromkeys(_changed(dealt, ("gain", "give")), 1)
    return _known[rules]


def _steps(routine: m.Routine) -> Iterator[s.Statement]:
    for variant in routine.variants:
        yield from variant.line.steps()


def _called(routine: m.Routine) -> Iterator[m.Routine]:
    return (line.routine for line in _steps(routine) if isinstance(line, s.DoStep) and line.routine)


def _changed(routines: list[m.Routine], words: tuple[str, ...]) -> Iterator[str]:
    for line in (line for each in routines for line in _steps(each)):
        if isinstance(line, s.Change) and line.word in words and isinstance(line.resource.meaning, m.Value):
            yield line.resource.meaning.name
