"""A table's folder: its settings, its own rule files and its journal."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rulebridge.bridge.packs import finding, pins
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.syntax.names import key_of
from rulebridge.dsl.syntax.source import Source

FORMAT = 1


class Folder:
    """`extra` are rule files from elsewhere, loaded for as long as this process runs."""

    def __init__(
        self, path: Path, system: str | None = None, extra: Sequence[Path] = (), packs: Sequence[str] = ()
    ) -> None:
        self.path = path
        self.extra = list(extra)
        self.settings_file = path / "table.json"
        self.journal_file = path / "journal.db"
        self.rules_folder = path / "rules"
        self.is_new = not self.settings_file.exists()
        if self.is_new:
            self._create(system, packs)
        # Read at once, since it may say that the folder is from a newer release and must not be touched.
        elif (plays := self.settings["system"]) and system and key_of(system) != key_of(plays):
            message = f"The table in {path} plays {plays}, not {system}."
            raise RuleError("wrong_game", message, hint="Leave out --system, or choose another folder.")

    @property
    def settings(self) -> dict[str, Any]:
        try:
            settings = json.loads(finding.read_source(self.settings_file).text)
            fits = isinstance(settings["format"], int) and isinstance(settings["system"], str)
            if not fits or not all(isinstance(each, str) for each in settings.get("packs", [])):
                raise TypeError
        except (ValueError, KeyError, TypeError):
            example = '{"format": 1, "system": "paradigm", "packs": []}'
            raise RuleError(
                "damaged", f"{self.settings_file} cannot be read.", hint=f"It should look like {example}."
            ) from None
        if settings["format"] > FORMAT:
            raise RuleError("newer", f"The table in {self.path} is from a newer rulebridge.", hint="Update rulebridge.")
        return dict(settings)

    def save_settings(self, settings: dict[str, Any]) -> None:
        write_whole(self.settings_file, json.dumps(settings, indent=2, ensure_ascii=False) + "\n")

    def own_files(self) -> list[Path]:
        return finding.rule_files(self.path)

    def sources(self) -> list[Source]:
        settings = self.settings
        own = [finding.read_source(path) for path in self.own_files()]
        pins.verify(self.path, own)
        extra = [source for path in self.extra for source in finding.read_path(path)]
        return finding.complete(finding.distinct([*own, *extra]), settings["system"], settings.get("packs", []))

    def stamp(self) -> list[tuple[Path, int, int]]:
        """Changes when a rule file is saved, added or removed."""
        extra = [each for path in self.extra for each in (finding.rule_files(path) if path.is_dir() else [path])]
        found = []
        for path in (self.settings_file, pins.file_of(self.path), *self.own_files(), *extra):
            try:
                status = path.stat()
            except OSError:
                continue
            found.append((path, status.st_mtime_ns, status.st_size))
        return found

    def _create(self, system: str | None, packs: Sequence[str]) -> None:
        given = [source for path in self.extra for source in finding.read_path(path)]
        own = [finding.read_source(path) for path in self.own_files()] if self.path.is_dir() else []
        game = next(
            name for each in finding.complete([*own, *given], system) for name in finding.headings("game", each.text)
        )
        try:
            self.rules_folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(self.path, error) from None
        if not own:
            write_whole(self.rules_folder / "house.rules", finding.STARTER)
        self.save_settings({"format": FORMAT, "system": game, "packs": list(packs)})


def write_whole(path: Path, text: str, mode: int = 0o666) -> None:
    """Write all of a file or none of it."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with os.fdopen(
            os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "w", encoding="utf-8", newline=""
        ) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> RuleError:
    return RuleError(
        "storage", f"{path} cannot be written: {error.strerror}.", hint="Check the folder's permissions and free space."
    )
