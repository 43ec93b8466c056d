import asyncio
import contextlib
from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.server.bridge import Bridge
from rulebridge.bridge.table.hosting import HostedTable
from rulebridge.dsl.errors import RuleError

PORT = 8765


@click.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path, file_okay=False), metavar="[DIR]")
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True, help="0 takes any free port.")
@click.option("--demo", is_flag=True, help="Fill a new table with a ready party and monsters.")
@_options.system
@_options.rules
def command(folder: Path | None, port: int, demo: bool, system: str | None, rule_files: Sequence[Path]) -> None:
    """Serve the table in DIR, which is made if it is absent."""
    table = HostedTable(folder or Path("demo-table" if demo else "table"), system, rule_files, demo)
    with contextlib.closing(table), contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(Bridge(table, click.echo), port))


async def _serve(bridge: Bridge, port: int) -> None:
    try:
        async with bridge.listening(port=port) as port:
            click.echo(f"Your own rules go in {bridge.table.folder.rules_folder}. Stop with Ctrl+C.")
            click.echo(f"GM link: http://127.0.0.1:{port}/#token={bridge.tokens.gm}")
            await asyncio.Future()
    except OSError as error:
        raise RuleError(
            "port", f"Port {port} cannot be used: {error.strerror}.", hint="Choose another with --port."
        ) from None
