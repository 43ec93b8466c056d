"""Options and output that several commands share."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulebridge.bridge.packs import finding
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.source import Source

if TYPE_CHECKING:
    from rulebridge.dsl.model import Rules

system = click.option("--system", metavar="NAME", help=f"The game.  [default: {finding.DEFAULT_GAME}]")
rules = click.option(
    "--rules",
    "rule_files",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A rule file or folder to load too. Repeatable.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
files = click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))


def usual_table() -> Path:
    """The table that a command means when none is named."""
    here = (Path(), Path("table"), Path("demo-table"))
    return next((each for each in here if (each / "table.json").is_file()), Path("table"))


def print_json(data: Any) -> None:
    click.echo(json.dumps(data))


@contextmanager
def json_errors(wanted: bool) -> Iterator[None]:
    """With --json, bad input is a result too."""
    try:
        yield
    except RuleError as error:
        if not wanted:
            raise
        print_json({"ok": False, "error": error.to_json()})
        raise SystemExit(1) from None


def sources_of(rule_files: Sequence[Path], system: str | None, packs: Sequence[str] = ()) -> list[Source]:
    return finding.complete(
        finding.distinct(each for path in rule_files for each in finding.read_path(path)), system, packs
    )


def load_rules(rule_files: Sequence[Path], system: str | None, packs: Sequence[str] = ()) -> "Rules":
    from rulebridge.dsl.loading import load

    return load(*sources_of(rule_files, system, packs))


def is_among(source: Source, files: Sequence[Path]) -> bool:
    return any(Path(source.name).resolve().is_relative_to(path.resolve()) for path in files)
