import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.packs.finding import read_source
from rulebridge.bridge.table.hosting import HostedTable, play_demo, suggested
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.syntax.source import decode


@click.command()
@click.argument("script", required=False, type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--table",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    metavar="DIR",
    help="Play on this table, and keep the result.",
)
@click.option("--demo", is_flag=True, help="Start with the game's ready party.")
@_options.system
@_options.rules
@_options.as_json
def command(
    script: Path | None, folder: Path | None, demo: bool, system: str | None, rule_files: Sequence[Path], as_json: bool
) -> None:
    """Run table commands, one a line, from SCRIPT or as you type them."""
    with _options.json_errors(as_json):
        lines = _typed() if script is None or script == Path("-") else read_source(script).text.split("\n")
        table = _table(folder, demo, system, rule_files)
    refused = False
    try:
        for line in filter(_is_command, map(str.strip, lines)):
            if isinstance(table, HostedTable) and table.reload() and table.rules_error:
                click.echo(f"The last good rules stay in force.\n{table.rules_error.render()}", err=True)
            result = table.play(line.removeprefix(">").strip())
            refused |= not result["ok"]
            if as_json:
                _options.print_json(result)
            else:
                click.echo(
                    f"> {line.removeprefix('>').strip()}\n{'' if result['ok'] else 'Error: '}{result['text']}".rstrip()
                )
    finally:
        table.journal.close()
    sys.exit(refused)


def _table(folder: Path | None, demo: bool, system: str | None, rule_files: Sequence[Path]) -> Table:
    if folder:
        return HostedTable(folder, system, rule_files, demo)
    table = Table(_options.load_rules(rule_files, system, suggested(system) if demo else ()))
    if demo:
        play_demo(table)
    return table


def _typed() -> Iterable[str]:
    return (decode(line) for line in sys.stdin.buffer)


def _is_command(line: str) -> bool:
    return bool(line) and not line.startswith(("#", "```"))
