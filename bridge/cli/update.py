import sys
from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.authoring.installing import Item, Plan, TablePacks
from rulebridge.bridge.cli import _options, _sharing
from rulebridge.bridge.cli._terminal import say
from rulebridge.bridge.packs import fetching
from rulebridge.dsl.errors import RuleError


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME]")
@click.option("--from", "origin", metavar="FILE|URL", help="Where the new version is, if it has moved.")
@_sharing.force
@_sharing.changing
def command(
    words: Sequence[str],
    origin: str | None,
    force: bool,
    folder: Path,
    yes: bool,
    dry_run: bool,
    rule_files: Sequence[Path],
    as_json: bool,
) -> None:
    """Fetch one added pack again, or all of them, and show what changes."""
    _sharing.require_answer(yes, dry_run, as_json)
    if origin and not words:
        raise click.UsageError("--from needs the name of a pack.")
    with _options.json_errors(as_json):
        installed = _sharing.installed_at(folder, rule_files)
        items = [installed.find(" ".join(words))] if words else [each for each in installed.items() if each.sha256]
    if not items and not as_json:
        say("This table has no added packs. Those that ship with rulebridge are updated with it.")
    failed = False
    for item in items:
        # One dead link must not keep the other packs old.
        try:
            plan = _plan(_sharing.installed_at(folder, rule_files), item, origin)
            if plan.item == item:
                _sharing.unchanged(f"{item.heading.title} is up to date.", item, as_json)
            else:
                _sharing.propose(plan, folder, yes=yes, dry_run=dry_run, as_json=as_json, force=force)
        except click.ClickException as declined:
            say(declined.message)
            failed = True
        except RuleError as error:
            if as_json:
                _options.print_json({"ok": False, "pack": item.to_json(), "error": error.to_json()})
            else:
                say(error.render(), err=True)
            failed = True
    sys.exit(failed)


def _plan(installed: TablePacks, item: Item, origin: str | None) -> Plan:
    name, origin = item.heading.name, origin or (item.origin if item.sha256 else None)
    if origin is None:
        hint = "A shipped pack is updated with rulebridge itself. For another, say where with --from FILE or URL."
        raise RuleError("usage", f"{name} did not come from a file or a link.", hint=hint)
    plan = installed.adding(fetching.fetch(origin))
    if plan.item.heading.key != item.heading.key:
        message = f"{origin} now holds {plan.item.heading.name}, not {name}."
        raise RuleError("wrong_pack", message, hint="Nothing was changed. To have that one too, use rulebridge add.")
    return plan
