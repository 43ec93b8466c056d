from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from rulebridge.bridge.cli import _options, _sharing
from rulebridge.bridge.cli._terminal import say
from rulebridge.bridge.packs import finding
from rulebridge.bridge.table.sharing.shelf import Item, Shelf

_STATES = {
    "changed": "CHANGED since it was added: accept it with add, or restore it with update",
    "missing": "MISSING: its file is gone; restore it with update, or forget it with remove",
    "shipped": "ships with rulebridge",
    "needed": "ships with rulebridge, and is loaded because another needs it",
}


@click.command()
@_sharing.table
@_options.system
@_options.rules
@_options.as_json
def command(folder: Path, system: str | None, rule_files: Sequence[Path], as_json: bool) -> None:
    """List a table's packs, and the shipped packs that it could add."""
    with _options.json_errors(as_json):
        shelf = Shelf(folder, system, rule_files)
        if as_json:
            _options.print_json({"ok": True, "table": str(folder) if shelf.exists else None, **shelf.to_json()})
        else:
            say("\n".join(_lines(shelf)))


def _lines(shelf: Shelf) -> Iterator[str]:
    game, *packs = shelf.items()
    if shelf.exists:
        yield f"The table in {shelf.path} plays {game.heading.title}" + (", with:" if packs else ", with no packs.")
        for item in [game, *packs] if game.sha256 else packs:
            yield f"  {_title(item)}\n      {_state(item)}"
    else:
        yield f"There is no table in {shelf.path}. The games are {', '.join(finding.games())}."
    if available := shelf.available():
        yield f"\nShipped packs for {game.heading.name}, to add by name:"
        for item in available:
            about = item.heading.credits.get("about")
            yield f"  {item.heading.title}" + (f"\n      {about}" if about else "")


def _title(item: Item) -> str:
    credits = item.heading.credits
    by = f", by {credits['author']}" if "author" in credits else ""
    return item.heading.title + by + (f" ({credits['licence']})" if "licence" in credits else "")


def _state(item: Item) -> str:
    if item.state == "pinned":
        return f"pinned at {(item.sha256 or '')[:12]}" + (f", from {item.origin}" if item.origin else "")
    return _STATES.get(item.state, f"your own file {item.origin}")
