import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.cli._terminal import counted, say
from rulebridge.bridge.packs import finding
from rulebridge.bridge.storage import surroundings
from rulebridge.dsl.checker.warnings import diagnose
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.lines import parse_file
from rulebridge.dsl.syntax.source import Source


@click.command()
@_options.files
@click.option("--fix", is_flag=True, help="First rewrite each line that has exactly one reading.")
@click.option("--strict", is_flag=True, help="Fail on a warning too.")
@_options.system
@_options.rules
@_options.as_json
def command(
    files: Sequence[Path], fix: bool, strict: bool, system: str | None, rule_files: Sequence[Path], as_json: bool
) -> None:
    """Find every mistake in rule files, and warn of likely slips. A sentence is shown as the rule that it means."""

    def look() -> tuple[list[Source], list[RuleError]]:
        sources = surroundings.of_files(files, rule_files, system)
        asked = {each for each in sources if _options.is_among(each, files)}
        ignored = finding.ignored(table) if (table := surroundings.table_of(files[0])) else []
        return sources, diagnose([parse_file(each) for each in sources], asked.__contains__)[1] + ignored

    with _options.json_errors(as_json):
        sources, found = look()
        changes: list[dict[str, Any]] = []
        advice = []
        if found:
            # Sound rules need not wait for the grammar of sentences.
            from rulebridge.bridge.authoring import mending
            from rulebridge.bridge.cli import _fixing

            while fix and (more := _fixing.fix_one(sources, found, files, {each["file"] for each in changes})):
                changes += more
                if not as_json:
                    say("\n".join(map(_fixing.told, more)))
                sources, found = look()
            advice = mending.advice_on(found, sources)
    warnings = sum(each.error.warning for each in advice)
    failed = len(advice) > warnings or (strict and bool(advice))
    if as_json:
        listed = [
            each.to_json() | ({"file": each.error.span.source.name} if each.error.span else {}) for each in advice
        ]
        _options.print_json({"ok": not failed, "diagnostics": listed, **({"fixed": changes} if fix else {})})
    elif advice:
        say("\n".join(mending.for_terminal(each).render() for each in advice))
        say(
            f"No mistakes found, but {counted(warnings, 'warning')}."
            if warnings == len(advice)
            else f"{counted(len(advice) - warnings, 'mistake')}."
        )
    else:
        say("No mistakes found.")
    sys.exit(failed)
