from importlib.util import find_spec

import click

from rulebridge.bridge.cli import _options
from rulebridge.dsl.errors import RuleError


@click.command()
@_options.system
# Editors pass this unasked. There is no other way to connect.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command(system: str | None) -> None:
    """Run the language server for an editor, on standard input and output."""
    if find_spec("pygls") is None:
        hint = 'Install it with pip install "rulebridge[lsp]".'
        raise RuleError("not_installed", "The language server needs the pygls package.", hint=hint)
    from rulebridge.bridge.editor.server import make_server

    make_server(system).start_io()
