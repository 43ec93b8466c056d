"""Finds values and functions that depend on themselves."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from rulebridge.dsl import model as m
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax import formulas as f
from rulebridge.dsl.syntax import statements as s


def check_cycles(rules: m.Rules, errors: list[RuleError], things: list[m.Named], hooks: list[m.Hook]) -> None:
    """Any cycle is among the `things` and `hooks` that are new. How it is told must not hang on which those are."""
    graph = _graph([*rules.functions.all(), *rules.values.all()] if _cycle(_graph(things)) else [])
    while cycle := _cycle(graph):
        message = f"{cycle[0].name} depends on itself: {' needs '.join(each.name for each in reversed(cycle))}."
        errors.append(RuleError("cycle", message, cycle[0].span, "Work one of them out from something else."))
        for each in cycle:
            graph[each] = []
    for hook in hooks:
        if isinstance(hook.line, s.Effect) and hook.reach is None:
            read = dict.fromkeys(each for formula in (hook.line.amount, *hook.conditions) for each in reads(formula))
            for changed in [each for each in read if any(aim.target is each and not aim.guards for aim in hook.aims)]:
                hint = f"In its formula, use base({changed.name.replace(' ', '_')}) for its value before effects."
                errors.append(RuleError("cycle", f"This both reads and changes {changed.name}.", hook.line.span, hint))


def _graph(things: list[m.Named]) -> dict[m.Named, list[m.Named]]:
    graph: dict[m.Named, list[m.Named]] = {}
    for thing in things:
        if isinstance(thing, m.Function):
            graph[thing] = list(reads(thing.line.formula))
        elif isinstance(thing, m.Value):
            formulas = (formula for each in thing.variants for formula in (each.line.formula, each.line.starts))
            graph[thing] = [each for formula in formulas for each in reads(formula)]
            graph[thing] += [thing.cap] if thing.cap else []
    return graph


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
