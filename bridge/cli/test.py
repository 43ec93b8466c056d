import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.authoring.explaining import load_explained
from rulebridge.bridge.cli import _options
from rulebridge.bridge.cli._terminal import say
from rulebridge.bridge.host import COMMANDS
from rulebridge.bridge.storage import surroundings
from rulebridge.bridge.table.scripts import run_test


@click.command()
@_options.files
@_options.system
@_options.rules
@_options.as_json
@click.option("--only", metavar="TEXT", default="", help="Run only the tests with this in their name.")
def command(files: Sequence[Path], system: str | None, rule_files: Sequence[Path], as_json: bool, only: str) -> None:
    """Run the tests that rule files hold."""
    with _options.json_errors(as_json):
        rules = load_explained(surroundings.of_files(files, rule_files, system))
    tests = [
        each
        for each in rules.tests
        if _options.is_among(each.span.source, files) and only.casefold() in each.name.casefold()
    ]
    failures = [(test, failure) for test in tests if (failure := run_test(rules, test, COMMANDS))]
    if as_json:
        failed = [failure.to_json() | {"test": test.name, "trace": failure.trace} for test, failure in failures]
        _options.print_json({"ok": not failures, "passed": len(tests) - len(failures), "failed": failed})
    else:
        for test, failure in failures:
            say(f"FAILED {test.name}\n{failure.render()}\n{textwrap.indent(failure.trace, '  | ')}\n")
        click.echo(
            f"{len(tests) - len(failures)} passed, {len(failures)} failed." if tests else "These files hold no tests."
        )
    sys.exit(bool(failures))
