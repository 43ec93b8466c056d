"""What the commands that add, remove and write out packs have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from rulebridge.bridge.authoring import previews
from rulebridge.bridge.authoring.installing import Item, Plan, TablePacks
from rulebridge.bridge.cli import _options
from rulebridge.bridge.cli._terminal import say
from rulebridge.bridge.host import existing_folder, scratch_table
from rulebridge.bridge.storage import journal
from rulebridge.bridge.storage.disk import write_whole
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.model import Rules

_DONE = {"add": "Added", "update": "Updated to", "remove": "Removed"}


table = click.option(
    "--table",
    "folder",
    type=click.Path(path_type=Path, file_okay=False),
    default=_options.usual_table,
    metavar="DIR",
    help="The table's folder.  [default: this folder if it is a table, or else table]",
)
force = click.option("--force", is_flag=True, help="Go on even if the pack's own tests fail.")
output = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Where to write it; - prints it.",
)


def changing(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        _options.as_json,
        _options.rules,
        click.option("--dry-run", is_flag=True, help="Show what would change, and stop."),
        click.option("-y", "--yes", is_flag=True, help="Do not ask."),
        table,
    ):
        command = option(command)
    return command


def installed_at(folder: Path, rule_files: Sequence[Path]) -> TablePacks:
    return TablePacks(existing_folder(folder).path, None, rule_files)


def require_answer(yes: bool, dry_run: bool, as_json: bool) -> None:
    if as_json and not (yes or dry_run):
        raise click.UsageError("--json cannot ask, so it needs --yes or --dry-run.")


def propose(plan: Plan, folder: Path, *, yes: bool, dry_run: bool, as_json: bool, force: bool = False) -> None:
    """Show the plan, ask, and carry it out."""
    report = previews.preview(plan, scratch_table(Rules(), journal.read_state(folder / "journal.db")))
    if not as_json:
        say(report["text"])
    if not force:
        previews.require_passing(report, "Tell its author. To go on all the same, add --force.")
    if not dry_run:
        if not yes and not click.confirm(f"\n{plan.verb.capitalize()} it?"):
            raise click.ClickException("Nothing was changed.")
        plan.carry_out()
    if as_json:
        _options.print_json({"ok": True, "done": not dry_run, **report})
    elif not dry_run:
        say(f"{_DONE[plan.verb]} {plan.item.heading.title}. If the table in {folder} is being served, it has this now.")


def write_out(path: Path, text: str, ours: str) -> None:
    """Write over a file only if it starts with `ours`, the mark of an earlier run."""
    if path == Path("-"):
        click.echo(text.encode(), nl=False)
        return
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1024).decode("utf-8-sig", "replace").replace("\r", "")
        if start and not start.startswith(ours):
            message = f"{path} is there already, and this command did not make it."
            raise RuleError("exists", message, hint="Choose another name with -o, or move that file.")
    write_whole(path, text)


def unchanged(text: str, item: Item, as_json: bool) -> None:
    if as_json:
        _options.print_json({"ok": True, "done": False, "pack": item.to_json(), "text": text})
    else:
        say(text)
