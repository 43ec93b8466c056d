"""Finds values and functions that depend on themselves."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from rulebridge.dsl import model as m
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s


def check_cycles(rules: m.Rules, errors: list[RuleError]) -> None:
    graph: dict[m.Named, list[m.Named]] = {each: list(reads(each.line.formula)) for each in rules.functions.all()}
    for value in rules.values.all():
        lines = [variant.line for variant in value.variants]
        graph[value] = [each for line in lines for formula in (line.formula, line.starts) for each in reads(formula)]
        graph[value] += [value.cap] if value.cap else []
    while cycle := _cycle(graph):
        message = f"{cycle[0].name} depends on itself: {' needs '.join(each.name for each in reversed(cycle))}."
        errors.append(RuleError("cycle", message, cycle[0].span, "Work one of them out from something else."))
        for each in cycle:
            graph[each] = []
    for hook in rules.hooks:
        if isinstance(hook.line, s.Effect) and hook.reach is None:
            read = dict.fromkeys(each for formula in (hook.line.amount, *hook.conditions) for each in reads(formula))
            for changed in [each for each in read if any(aim.target is each and not aim.guards for aim in hook.aims)]:
                hint = f"Write base({changed.name.replace(' ', '_')}) for its value before effects."
                errors.append(RuleError("cycle", f"This both reads and changes {changed.name}.", hook.line.span, hint))


def reads(node: f.Expr | None) -> Iterator[m.Named]:
    """The owner's own values and the functions that a formula reads."""
    match node:
        case f.Name() if isinstance(node.meaning, m.Value):
            yield node.meaning
        case f.Cap(name) if isinstance(name.meaning, m.Value) and name.meaning.cap:
            yield name.meaning.cap
        case f.Belonging(owner):
            yield from reads(owner)
        case f.Call(function) if function.meaning == m.Slot("builtin", "base"):
            pass
        case f.Expr():
            if isinstance(node, f.Call) and isinstance(node.function.meaning, m.Function):
                yield node.function.meaning
            for child in node.children():
                yield from reads(child)


def _cycle(graph: dict[m.Named, list[m.Named]]) -> list[m.Named]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
