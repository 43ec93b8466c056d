import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.cli._terminal import say
from rulebridge.bridge.host import HostedTable, play_demo, scratch_table
from rulebridge.bridge.packs.decoding import decode
from rulebridge.bridge.packs.finding import read_source, suggested
from rulebridge.bridge.table.table import Table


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
    """Run table commands, one a line, from SCRIPT or as you type them.

    At a terminal this is a console: Tab completes, and the up arrow brings back earlier commands.
    """
    at_terminal = script is None and not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    with _options.json_errors(as_json):
        lines = _typed() if script is None or script == Path("-") else read_source(script).text.split("\n")
        table = _table(folder, demo, system, rule_files)
    refused = False
    with closing(table.journal):
        for line in filter(_is_command, map(str.strip, _console(table, folder) if at_terminal else lines)):
            if isinstance(table, HostedTable) and table.reload() and table.rules_error:
                say(f"The last good rules stay in force.\n{table.rules_error.render()}", err=True)
            text = line.removeprefix(">").strip()
            result = table.play(text)
            refused |= not result["ok"]
            if as_json:
                _options.print_json(result)
            else:
                echo = "" if at_terminal else f"> {text}\n"
                say(f"{echo}{'' if result['ok'] else 'Error: '}{result['text']}".rstrip())
    sys.exit(refused and not at_terminal)


def _console(table: Table, folder: Path | None) -> Iterable[str]:
    from rulebridge.bridge.editor.console import typed_lines

    kept = f"the table in {folder}" if folder else "a scratch table; nothing is kept"
    say(f"Playing {table.rules.game.name if table.rules.game else 'no game'} on {kept}.")
    return typed_lines(table)


def _table(folder: Path | None, demo: bool, system: str | None, rule_files: Sequence[Path]) -> Table:
    if folder:
        return HostedTable(folder, system, rule_files, demo)
    table = scratch_table(_options.load_rules(rule_files, system, suggested(system, rule_files) if demo else ()))
    if demo:
        play_demo(table)
    return table


def _typed() -> Iterable[str]:
    return (decode(line) for line in sys.stdin.buffer)


def _is_command(line: str) -> bool:
    return bool(line) and not line.startswith(("#", "```"))
