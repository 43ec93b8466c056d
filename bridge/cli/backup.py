import itertools
import time
from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.host import existing_folder
from rulebridge.bridge.storage.backups import back_up


@click.command()
@click.argument("folder", default=_options.usual_table, type=click.Path(path_type=Path), metavar="[DIR]")
@click.argument("destination", required=False, type=click.Path(path_type=Path), metavar="[COPY]")
def command(folder: Path, destination: Path | None) -> None:
    """Copy the table in DIR, also while it is served.

    COPY is a new folder, by default beside DIR with the date in its name. To restore, serve the copy.
    """
    table = existing_folder(folder)
    destination = destination or _beside(folder.resolve())
    entries = back_up(table, destination)
    click.echo(f"Backed up {entries:,} journal {'entry' if entries == 1 else 'entries'} to {destination}")
    click.echo("It holds the table's tokens, so keep it to yourself.")


def _beside(folder: Path) -> Path:
    name = f"{folder.name}-backup-{time.strftime('%Y-%m-%d-%H%M')}"
    paths = (folder.with_name(name if count == 1 else f"{name}-{count}") for count in itertools.count(1))
    return next(each for each in paths if not each.exists())
