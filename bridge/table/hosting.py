"""A table that lives in a folder, and follows its rule files as they are saved."""

from collections.abc import Sequence
from pathlib import Path

from rulebridge.bridge.packs import finding
from rulebridge.bridge.table.folder import Folder
from rulebridge.bridge.table.journal import Journal
from rulebridge.bridge.table.scripts import play_scene
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load

DEMO = "demo"


class HostedTable(Table):
    def __init__(self, path: Path, system: str | None = None, extra: Sequence[Path] = (), demo: bool = False) -> None:
        self.folder = Folder(path, system, extra, suggested(system) if demo else ())
        self._stamp = self.folder.stamp()
        # Why the files on disk are not the rules in force, while they are not.
        self.rules_error: RuleError | None = None
        rules = load(*self.folder.sources())
        super().__init__(rules, Journal(self.folder.journal_file))
        if demo and not self.journal.seq:
            play_demo(self)

    def reload(self) -> bool:
        """True if a file has changed. Broken files leave the last good rules in force, and set `rules_error`."""
        stamp = self.folder.stamp()
        if stamp == self._stamp:
            return False
        self._stamp = stamp
        try:
            self.world.use(load(*self.folder.sources()))
            self.rules_error = None
        except RuleError as error:
            self.rules_error = error
        return True

    def close(self) -> None:
        self.journal.close()


def suggested(system: str | None) -> list[str]:
    """The packs that a game's demo plays with."""
    game = finding.read_source(finding.game_folder(system or finding.DEFAULT_GAME) / "game.rules")
    return finding.headings("suggests", game.text)


def play_demo(table: Table) -> None:
    scenes = table.rules.scenes.get(DEMO)
    if not scenes:
        raise RuleError(
            "unknown_name", "This game has no demo.", hint="Leave out --demo, or add a scene demo: to its rules."
        )
    play_scene(table, max(scenes, key=lambda each: each.pack.rank))
