"""Tries a change of packs in a process of its own, with a deadline, so that no file can hold up a table."""

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from rulebridge.bridge.table.scratch import State
from rulebridge.bridge.table.scripts import run_test
from rulebridge.bridge.table.sharing import differences
from rulebridge.dsl.checker import model as m
from rulebridge.dsl.checker.warnings import warnings
from rulebridge.dsl.errors import BadRules, RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.source import Source, Span

SECONDS = 120
Report = dict[str, Any]


def trial(
    key: str, before: Sequence[Source], after: Sequence[Source], state: State, seconds: float = SECONDS
) -> Report:
    """What comes of going from `before` to `after`, for the pack with this key. Raises `BadRules` if it cannot be."""
    sides = [[[each.name, each.text, each.pack] for each in side] for side in (before, after)]
    # -P keeps a stray .py file in the working folder from being imported.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(
            command, input=json.dumps([key, *sides, state]).encode(), capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        message = f"Checking these rules and running their tests took more than {seconds:g} seconds."
        raise RuleError("limit", message, hint="Nothing was changed. Tell the pack's author.") from None
    if done.returncode:
        reason = (done.stderr.decode(errors="replace").strip().splitlines() or ["it was stopped"])[-1]
        raise RuleError("internal", f"These rules could not be tried: {reason}", hint="Nothing was changed.")
    report: Report = json.loads(done.stdout)
    if "errors" in report:
        raise BadRules([_rebuilt(each, after) for each in report["errors"]])
    return report


def _rebuilt(data: dict[str, Any], sources: Sequence[Source]) -> RuleError:
    span = Span(sources[data["at"][0]], *data["at"][1:]) if data["at"] else None
    return RuleError(data["code"], data["message"], span, data.get("hint", ""))


def _report(key: str, before: list[Source], after: list[Source], state: State) -> Report:
    old, old_errors = _loaded(before)
    new, errors = _loaded(after)
    report: Report = {"adds": [], "removes": [], "changes": [], "also": [], "overrides": [], "characters": []}
    report |= {"warnings": [], "tests": {"passed": 0, "failed": []}, "compared": bool(old and new)}
    if new is None:
        # A pack may be taken from a table that was broken anyway, if that breaks no more.
        known = {each.message for each in old_errors}
        if len(after) < len(before) and all(each.message in known for each in errors):
            return report
        places = [each.span and [after.index(each.span.source), *each.span[1:]] for each in errors]
        return {"errors": [each.to_json() | {"at": at} for each, at in zip(errors, places, strict=True)]}
    if old:
        report |= differences.of_rules(old, new) | {"characters": differences.of_characters(old, new, state)}
    if pack := next((each for each in new.packs if each.key == key), None):
        report["overrides"] = differences.overridden(new, pack)
        report["warnings"] = [_told(each) for each in warnings(new, pack.sources.__contains__)]
        report["tests"] = _tests(new, pack)
    return report


def _loaded(sources: list[Source]) -> tuple[m.Rules | None, Sequence[RuleError]]:
    try:
        return load(*sources), []
    except BadRules as error:
        return None, error.diagnostics


def _tests(rules: m.Rules, pack: m.Pack) -> dict[str, Any]:
    """A pack's tests are a promise about it and what it needs, so the table's other rules are left out."""
    if any(each not in pack.sees for each in rules.packs) and any(each.pack is pack for each in rules.tests):
        rules = load(*(source for each in rules.packs if each in pack.sees for source in each.sources))
    tests = [each for each in rules.tests if each.pack.key == pack.key]
    failures = [(test, failure) for test in tests if (failure := run_test(rules, test))]
    failed = [_told(failure) | {"test": test.name, "trace": failure.trace} for test, failure in failures]
    return {"passed": len(tests) - len(failed), "failed": failed}


def _told(error: RuleError) -> dict[str, Any]:
    return error.to_json() | {"text": error.render()}


if __name__ == "__main__":
    _key, *_sides, _state = json.load(sys.stdin)
    _before, _after = ([Source(*each) for each in side] for side in _sides)
    json.dump(_report(_key, _before, _after, _state), sys.stdout)
