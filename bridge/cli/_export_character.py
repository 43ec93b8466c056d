from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.characters import exporting
from rulebridge.bridge.cli import _options, _sharing, _tables
from rulebridge.bridge.cli._terminal import say


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="NAME")
@_sharing.table
@_sharing.output
@_options.rules
def command(words: Sequence[str], folder: Path, output: Path | None, rule_files: Sequence[Path]) -> None:
    """Write a character or an NPC as a text file, for rulebridge import."""
    table = _tables.read_table(folder, None, rule_files)
    export = exporting.export(table, table.someone(" ".join(words)))
    _sharing.write_out(output or Path("-"), export.text, "# rulebridge character")
    if output and output != Path("-"):
        say("\n".join([f"Wrote {export.name} to {output}.", *(f"Left out: {each}" for each in export.left_out)]))
