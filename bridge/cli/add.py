from collections.abc import Sequence
from pathlib import Path

import click

from rulebridge.bridge.authoring.installing import Plan, TablePacks
from rulebridge.bridge.cli import _options, _sharing
from rulebridge.bridge.cli._terminal import say
from rulebridge.bridge.packs import fetching, finding
from rulebridge.dsl.syntax.names import key_of


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="FILE|URL|NAME")
@click.option("--sha256", metavar="HASH", help="Refuse a file with any other hash.")
@_sharing.force
@_options.system
@_sharing.changing
def command(
    words: Sequence[str],
    sha256: str | None,
    force: bool,
    system: str | None,
    folder: Path,
    yes: bool,
    dry_run: bool,
    rule_files: Sequence[Path],
    as_json: bool,
) -> None:
    """Add a pack to a table, after showing what it changes.

    NAME is a pack that ships with rulebridge; see rulebridge list.
    """
    _sharing.require_answer(yes, dry_run, as_json)
    with _options.json_errors(as_json):
        installed = TablePacks(folder, system, rule_files)
        plan = _plan(installed, " ".join(words), sha256)
        if plan.replaces == plan.item:
            _sharing.unchanged(f"This table already has {plan.item.heading.title}.", plan.item, as_json)
            return
        if not installed.exists and not as_json:
            say(f"There is no table in {folder} yet, so this starts one. For another table, add --table DIR.\n")
        _sharing.propose(plan, folder, yes=yes, dry_run=dry_run, as_json=as_json, force=force)


def _plan(installed: TablePacks, where: str, sha256: str | None) -> Plan:
    shipped = key_of(where) in finding.shipped_packs() and not Path(where).is_file()
    like_a_name = not fetching.is_link(where) and not set(where) & set("./\\") and not Path(where).exists()
    if shipped or like_a_name:
        if sha256:
            raise click.UsageError("--sha256 is for a file or a link.")
        return installed.adding_shipped(where)
    return installed.adding(fetching.fetch(where), sha256)
