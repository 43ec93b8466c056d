"""A copy of a table's own rule files as they last loaded, so that a restart in the middle of an edit stops no game."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rulebridge.bridge.packs import finding
from rulebridge.bridge.storage.disk import write_whole
from rulebridge.bridge.storage.folder import Folder
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.model import Rules
from rulebridge.dsl.syntax.source import Source

_FILE = ".last-good-rules.json"


def keep(folder: Folder, sources: Sequence[Source]) -> None:
    own = [each for each in sources if not Path(each.name).is_relative_to(finding.SHIPPED)]
    text = json.dumps([[each.short_name, each.text, each.pack] for each in own])
    with suppress(OSError, ValueError):
        if (folder.path / _FILE).read_text(encoding="utf-8") == text:
            return
    # It is only a spare, so a full disk is no reason to stop.
    with suppress(RuleError):
        write_whole(folder.path / _FILE, text)


def recall(folder: Folder) -> Rules | None:
    settings = folder.settings
    try:
        own = [Source(*each) for each in json.loads((folder.path / _FILE).read_text(encoding="utf-8"))]
        return load(*finding.complete(own, settings["system"], settings.get("packs", [])))
    except (OSError, ValueError, TypeError, RuleError):
        return None
