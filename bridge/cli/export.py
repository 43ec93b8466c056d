"""`rulebridge export WHAT`. Each is a module `_export_WHAT.py` beside this one, with a `command`."""

from importlib import import_module
from pkgutil import iter_modules

import click

from rulebridge.bridge import cli

_PREFIX = "_export_"


class _Exports(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (each.name for each in iter_modules(cli.__path__))
        return sorted(name.removeprefix(_PREFIX) for name in names if name.startswith(_PREFIX))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        found: click.Command = import_module(f"{cli.__name__}.{_PREFIX}{cmd_name}").command
        return found


@click.group(cls=_Exports)
def command() -> None:
    """Write out what a VTT or another table needs."""
