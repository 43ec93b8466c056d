from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _options, _sharing, _tables
from rulebridge.bridge.cli._terminal import say
from rulebridge.bridge.table.sharing import exporting
from rulebridge.dsl.runtime.world import World


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="NAME")
@_sharing.table
@_sharing.output
@_options.rules
def command(words: Sequence[str], folder: Path, output: Path | None, rule_files: Sequence[Path]) -> None:
    """Write a character or an NPC as a text file, for rulebridge import."""
    world = World(*_tables.read_table(folder, None, rule_files))
    export = exporting.export(exporting.character(world, " ".join(words)))
    _sharing.write_out(output or Path("-"), export.text, "# rulebridge character")
    if output and output != Path("-"):
        say("\n".join([f"Wrote {export.name} to {output}.", *(f"Left out: {each}" for each in export.left_out)]))
