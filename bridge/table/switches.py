"""What the GM can switch off: a named rule, an action, or the lines that one file adds to something."""

from collections.abc import Iterator
from typing import NamedTuple

from rulebridge.dsl import model as m
from rulebridge.dsl.runtime.secrecy import is_for_gm
from rulebridge.dsl.runtime.world import action_field, lines_field, switch_field
from rulebridge.dsl.syntax import statements as s
from rulebridge.dsl.syntax.names import quoted


class Switch(NamedTuple):
    """`field` is stored while it is off, and `ref` is how `disable` names it."""

    field: str
    name: str
    ref: str
    secret: bool


def switch_of(rules: m.Rules, pack: m.Pack, line: s.Statement) -> Switch | None:
    """For a line at the top of a file. Values, rolls and the like have none, since other rules count on them."""
    if isinstance(line, s.RoutineLine) and line.routine and line.variant and line.word == "action":
        ref = f"{quoted(pack.name)}.{quoted(f'action {line.routine.name}')}"
        return Switch(action_field(line.variant), line.routine.name, ref, "gm only" in line.variant.flags)
    feature = feature_of(rules, line)
    if feature is None:
        return None
    title = feature.name if feature.kind.key == "sort" else f"{feature.kind.name} {feature.name}"
    if feature.kind.key != "sort" and not (isinstance(line, s.FeatureLine) and line.extends):
        return Switch(switch_field(feature), feature.name, f"{quoted(pack.name)}.{quoted(title)}", is_for_gm(feature))
    if pack.is_game or feature.span.source is line.span.source:
        return None
    file = line.span.source.short_name
    name = f"What {file} adds to {'every ' * (feature.kind.key == 'sort')}{feature.name}"
    return Switch(lines_field(feature, pack, line), name, f"{quoted(title)} file={quoted(file)}", True)


def feature_of(rules: m.Rules, line: s.Statement) -> m.Feature | None:
    """The one that a line at the top of a file declares or adds to."""
    if isinstance(line, s.Option | s.RivalOption):
        return next((each for each in rules.features.get(line.name.key, ()) if each.span == line.name.span), None)
    return line.feature if isinstance(line, s.FeatureLine) else None


def switches(rules: m.Rules) -> Iterator[tuple[m.Pack, s.Statement, Switch]]:
    for pack in rules.packs:
        for line in pack.lines:
            if switch := switch_of(rules, pack, line):
                yield pack, line, switch
