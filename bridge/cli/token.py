from pathlib import Path

import click

from rulebridge.bridge.cli import _options
from rulebridge.bridge.host import existing_folder
from rulebridge.bridge.server.tokens import Tokens, link

_table = click.option("--table", "folder", default=_options.usual_table, type=click.Path(path_type=Path), metavar="DIR")


@click.group()
def command() -> None:
    """Give players links of their own, and take them back. A running bridge follows at once."""


@command.command()
@click.argument("player")
@_table
@_options.as_json
def issue(player: str, folder: Path, as_json: bool) -> None:
    """Print PLAYER's link, making one if they have none."""
    with _options.json_errors(as_json):
        tokens = _tokens(folder)
        _show(tokens, *tokens.issue(player), as_json)


@command.command()
@click.argument("player")
@_table
@_options.as_json
def revoke(player: str, folder: Path, as_json: bool) -> None:
    """Make PLAYER's link useless, and cut their connections. Their characters stay theirs."""
    with _options.json_errors(as_json):
        player = _tokens(folder).revoke(player)
    if as_json:
        _options.print_json({"ok": True, "player": player})
    else:
        click.echo(f"{player}'s link no longer works.")


@command.command("list")
@_table
@_options.as_json
def list_all(folder: Path, as_json: bool) -> None:
    """Print every player's link."""
    with _options.json_errors(as_json):
        tokens = _tokens(folder)
    if as_json:
        _options.print_json({"ok": True, "links": [_link(tokens, *each) for each in tokens.players.items()]})
        return
    for player, token in tokens.players.items():
        _show(tokens, player, token, as_json)
    if not tokens.players:
        click.echo("No player has a link. Make one with: rulebridge token issue NAME")


@command.command()
@click.option("--renew", is_flag=True, help="Replace it, if others have seen it. Each VTT must then be paired again.")
@_table
@_options.as_json
def gm(renew: bool, folder: Path, as_json: bool) -> None:
    """Print the GM's link."""
    with _options.json_errors(as_json):
        tokens = _tokens(folder)
        _show(tokens, None, tokens.renew_gm() if renew else tokens.gm, as_json)


def _tokens(folder: Path) -> Tokens:
    return Tokens(existing_folder(folder).path)


def _link(tokens: Tokens, player: str | None, token: str) -> dict[str, str | None]:
    return {"player": player, "token": token, "link": tokens.address and link(tokens.address, token)}


def _show(tokens: Tokens, player: str | None, token: str, as_json: bool) -> None:
    found = _link(tokens, player, token)
    if as_json:
        _options.print_json({"ok": True, **found})
    else:
        click.echo(f"{player or 'GM'}: {found['link'] or f'{token} (a token; serve the table once to get a link)'}")
