import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.cli._terminal import counted, say
from rulebridge.bridge.storage import surroundings
from rulebridge.dsl.checker.warnings import diagnose
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.lines import parse_file


@click.command()
@_options.files
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@_options.system
@_options.rules
@_options.as_json
def command(files: Sequence[Path], strict: bool, system: str | None, rule_files: Sequence[Path], as_json: bool) -> None:
    """Find every mistake in rule files, and warn of likely slips."""
    with _options.json_errors(as_json):
        sources = surroundings.of_files(files, rule_files, system)
    asked = {each for each in sources if _options.is_among(each, files)}
    _, found = diagnose([parse_file(each) for each in sources], asked.__contains__)
    warnings = sum(each.warning for each in found)
    failed = len(found) > warnings or (strict and bool(found))
    if as_json:
        _options.print_json({"ok": not failed, "diagnostics": list(map(_as_json, found))})
    elif found:
        say("\n".join(each.render() for each in found))
        say(
            f"No mistakes found, but {counted(warnings, 'warning')}."
            if warnings
            else f"{counted(len(found), 'mistake')}."
        )
    else:
        say("No mistakes found.")
    sys.exit(failed)


def _as_json(found: RuleError) -> dict[str, object]:
    place = {"file": found.span.source.name} if found.span else {}
    return found.to_json() | {"severity": "warning" if found.warning else "error", **place}
