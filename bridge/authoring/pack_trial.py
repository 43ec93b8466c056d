"""Tries a change of packs as a job, so that no file can hold up a table."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rulebridge.bridge import jobs
from rulebridge.bridge.authoring import differences, saving
from rulebridge.bridge.table.scripts import run_test
from rulebridge.bridge.table.table import Table
from rulebridge.bridge.table.verbs import Commands
from rulebridge.dsl import model as m
from rulebridge.dsl.checker.warnings import warnings
from rulebridge.dsl.errors import BadRules, RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.source import Source

SECONDS = 120
Report = dict[str, Any]


def trial(
    key: str, before: Sequence[Source], after: Sequence[Source], table: Table, seconds: float = SECONDS
) -> Report:
    """What comes of going from `before` to `after`, for the pack with this key. Raises `BadRules` if it cannot be."""
    work = partial(_report, key, list(before), list(after), table.fork(m.Rules()))
    return jobs.run(work, seconds, "Checking these rules and running their tests")


def _report(key: str, before: list[Source], after: list[Source], table: Table) -> Report:
    old, old_errors = _loaded(before)
    new, errors = _loaded(after)
    report: Report = {"adds": [], "removes": [], "changes": [], "also": [], "overrides": [], "characters": []}
    report |= {"wronged": saving.wronged(old, new, table.state()) if old and new else []}
    report |= {"warnings": [], "tests": {"passed": 0, "failed": []}, "compared": bool(old and new)}
    if new is None:
        # A pack may be taken from a table that was broken anyway, if that breaks no more.
        known = {each.message for each in old_errors}
        if len(after) < len(before) and all(each.message in known for each in errors):
            return report
        raise BadRules(errors)
    if old:
        report |= differences.of_rules(old, new) | {"characters": differences.of_characters(old, new, table.state())}
    if pack := next((each for each in new.packs if each.key == key), None):
        # What an earlier version of it overrode has been agreed to.
        known = {
            row
            for each in (old.packs if old else ())
            if old and each.key == key
            for row in differences.overridden(old, each)
        }
        report["overrides"] = [each for each in differences.overridden(new, pack) if each not in known]
        report["warnings"] = [_told(each) for each in warnings(new, pack.sources.__contains__)]
        report["tests"] = _tests(new, pack, table.commands)
    return report


def _loaded(sources: list[Source]) -> tuple[m.Rules | None, Sequence[RuleError]]:
    try:
        return load(*sources), []
    except BadRules as error:
        return None, error.diagnostics


def _tests(rules: m.Rules, pack: m.Pack, commands: Commands) -> dict[str, Any]:
    """A pack's tests are a promise about it and what it needs, so the table's other rules are left out."""
    if any(each not in pack.sees for each in rules.packs) and any(each.pack is pack for each in rules.tests):
        rules = load(*(source for each in rules.packs if each in pack.sees for source in each.sources))
    tests = [each for each in rules.tests if each.pack.key == pack.key]
    failures = [(test, failure) for test in tests if (failure := run_test(rules, test, commands))]
    failed = [_told(failure) | {"test": test.name, "trace": failure.trace} for test, failure in failures]
    return {"passed": len(tests) - len(failed), "failed": failed}


def _told(error: RuleError) -> dict[str, Any]:
    return error.to_json() | {"text": error.render()}
