import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.dsl.checker.linker import check
from rulebridge.dsl.syntax.lines import parse_file


@click.command()
@_options.files
@_options.system
@_options.rules
@_options.as_json
def command(files: Sequence[Path], system: str | None, rule_files: Sequence[Path], as_json: bool) -> None:
    """Find every mistake in rule files."""
    with _options.json_errors(as_json):
        _, errors = check([parse_file(each) for each in _options.sources_to_check(files, rule_files, system)])
    if as_json:
        _options.print_json({"ok": not errors, "diagnostics": [each.to_json() for each in errors]})
    else:
        click.echo("\n".join(each.render() for each in errors) or "No mistakes found.")
    sys.exit(bool(errors))
