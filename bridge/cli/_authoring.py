"""Loads the pack that an author names: a file, a folder of files, or a table's house rules."""

import os
from collections.abc import Sequence
from pathlib import Path

from rulebridge.bridge.cli import _options
from rulebridge.bridge.packs import finding
from rulebridge.bridge.table.folder import Folder
from rulebridge.dsl.checker import model as m
from rulebridge.dsl.errors import RuleError, listed
from rulebridge.dsl.loading import load
from rulebridge.dsl.syntax.source import Source


def table_of(path: Path) -> Path | None:
    """The folder of the table that this file or folder is part of."""
    found = next((each for each in (path.resolve(), *path.resolve().parents) if (each / "table.json").is_file()), None)
    return Path(os.path.relpath(found)) if found and not path.is_absolute() else found


def sources_around(files: Sequence[Path], rule_files: Sequence[Path], system: str | None) -> list[Source]:
    """The files, and what they are played with: a table's file is checked with that table's game and packs."""
    table = table_of(files[0])
    if table is None:
        return _options.sources_to_check(files, rule_files, system)
    folder = Folder(table, system, rule_files)
    beside = [*folder.own_files(), *(each for path in files for each in _files_in(path))]
    own = [*map(finding.read_source, beside), *(each for path in rule_files for each in finding.read_path(path))]
    return finding.complete(finding.distinct(own), folder.settings["system"], folder.settings.get("packs", []))


def _files_in(path: Path) -> list[Path]:
    return finding.rule_files(path, tests=True) if path.is_dir() else [path]


def load_pack(path: Path, rule_files: Sequence[Path], system: str | None) -> tuple[m.Rules, m.Pack]:
    rules = load(*sources_around([path], rule_files, system))
    packs = [each for each in rules.packs if any(_options.is_among(source, [path]) for source in each.sources)]
    if (path / "table.json").is_file():
        packs = [each for each in packs if each.key == m.HOUSE]
    if len(packs) != 1:
        names = listed(("files with no pack line" if each.key == m.HOUSE else each.name for each in packs), "and")
        raise RuleError(
            "usage", f"{path} holds {names or 'no rules of its own'}.", hint="Name one pack's file or folder."
        )
    return rules, packs[0]
