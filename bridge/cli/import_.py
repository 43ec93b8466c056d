from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from rulebridge.bridge.characters.importers import read_character
from rulebridge.bridge.characters.importers.outlines import Import, text_in
from rulebridge.bridge.cli import _options, _tables
from rulebridge.bridge.host import scratch_table
from rulebridge.bridge.packs.decoding import decode
from rulebridge.dsl.errors import RuleError, listed
from rulebridge.dsl.syntax.source import Source

# An export may carry its portrait.
_MOST_BYTES = 32 * 2**20


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--table",
    "folder",
    type=_tables.folder_type,
    metavar="DIR",
    help="Add the character to this table, even while it is served. Without it, nothing is changed.",
)
@click.option("--name", metavar="NAME", help="Call the character this.")
@_options.system
@_options.rules
@_options.as_json
def command(
    file: Path, folder: Path | None, name: str | None, system: str | None, rule_files: Sequence[Path], as_json: bool
) -> None:
    """Read a character from Roll20 (VTTES), Foundry (Simple Worldbuilding) or a file of table commands."""
    with _options.json_errors(as_json):
        source = _read(file)
        if folder and (folder / "table.json").exists():
            table = _tables.read_table(folder, system, rule_files)
        else:
            table = scratch_table(_options.load_rules(rule_files, system))
        found = read_character(source, table, name)
        if folder:
            _tables.import_all(folder, system, rule_files, found.commands)
    if as_json:
        _options.print_json({"ok": True, "table": folder and str(folder), **asdict(found)})
    else:
        click.echo(_report(found, folder))


def _read(file: Path) -> Source:
    try:
        with file.open("rb") as stream:
            data = stream.read(_MOST_BYTES + 1)
    except OSError as error:
        message = f"{file} cannot be read: {error.strerror}."
        raise RuleError("unreadable", message, hint="Check its name and folder.") from None
    if len(data) > _MOST_BYTES:
        raise RuleError("limit", f"{file} is too large to be one character.", hint="Export one character to a file.")
    # A line separator may stand inside a JSON string, where a line feed may not.
    return Source(str(file), decode(data.replace("\u2028".encode(), b" ").replace("\u2029".encode(), b" ")))


def _report(found: Import, folder: Path | None) -> str:
    """All but the commands are comments, so the report is itself a file that can be edited and imported."""
    who = listed(found.names, "and")
    notes = [f"Warning: {each}" for each in found.warnings]
    notes += [f"Not understood: {each}" for each in found.not_understood]
    notes.append(
        f"Added to the table in {folder}: {who}." if folder else "Nothing was changed. To keep it, add --table DIR."
    )
    return "\n".join(
        [f"# {text_in(who)}, from {found.format}", *found.commands, *(f"# {text_in(each)}" for each in notes)]
    )
