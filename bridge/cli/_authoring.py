"""Loads the pack that an author names: a file, a folder of files, or a table's house rules."""

from collections.abc import Sequence
from pathlib import Path

from rulebridge.bridge.authoring.explaining import load_explained
from rulebridge.bridge.cli import _options
from rulebridge.bridge.storage import surroundings
from rulebridge.dsl import model as m
from rulebridge.dsl.errors import RuleError, listed


def load_pack(path: Path, rule_files: Sequence[Path], system: str | None) -> tuple[m.Rules, m.Pack]:
    rules = load_explained(surroundings.of_files([path], rule_files, system))
    packs = [each for each in rules.packs if any(_options.is_among(source, [path]) for source in each.sources)]
    if (path / "table.json").is_file():
        packs = [each for each in packs if each.key == m.HOUSE]
    if len(packs) != 1:
        names = listed(("files with no pack line" if each.key == m.HOUSE else each.name for each in packs), "and")
        raise RuleError(
            "usage", f"{path} holds {names or 'no rules of its own'}.", hint="Name one pack's file or folder."
        )
    return rules, packs[0]
