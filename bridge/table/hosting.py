"""A table that lives in a folder, and follows its rule files as they are saved."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rulebridge.bridge.packs.finding import suggested
from rulebridge.bridge.table import last_good
from rulebridge.bridge.table.faults import as_error
from rulebridge.bridge.table.folder import Folder
from rulebridge.bridge.table.journal import Journal
from rulebridge.bridge.table.scratch import state_of
from rulebridge.bridge.table.scripts import play_scene
from rulebridge.bridge.table.sharing import differences
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.checker.model import Rules
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load

DEMO = "demo"


class HostedTable(Table):
    def __init__(
        self,
        path: Path,
        system: str | None = None,
        extra: Sequence[Path] = (),
        demo: bool = False,
        fall_back: bool = False,
    ) -> None:
        """With `fall_back`, broken rule files do not stop it from opening, if they once loaded."""
        self.folder = Folder(path, system, extra, suggested(system, extra) if demo else ())
        self._stamp = self._last_seen = self.folder.stamp()
        # Why the files on disk are not the rules in force, while they are not.
        self.rules_error: RuleError | None = None
        # How often the files were read again, whoever asked for it.
        self.reloads = 0
        journal = Journal(self.folder.journal_file)
        try:
            super().__init__(self._first_rules(fall_back), journal)
            if demo and not journal.seq:
                with journal.together():
                    play_demo(self)
        except BaseException:
            journal.close()
            raise

    def _first_rules(self, fall_back: bool) -> Rules:
        try:
            return self._load()
        except RuleError as error:
            rules = last_good.recall(self.folder) if fall_back else None
            if rules is None:
                raise
            self.rules_error = error
            return rules

    def _load(self) -> Rules:
        sources = self.folder.sources()
        rules = load(*sources)
        last_good.keep(self.folder, sources)
        return rules

    def reload(self) -> bool:
        """True if a file has changed. Broken files leave the last good rules in force, and set `rules_error`."""
        stamp = self.folder.stamp()
        if stamp == self._stamp:
            return False
        self._stamp = stamp
        self.reloads += 1
        try:
            before = self.rules
            self.world.use(self._load())
            self.rules_error = None
            self._tell_characters(before)
        except RuleError as error:
            self.rules_error = error
        except Exception as fault:
            self.rules_error = as_error(fault)
        return True

    def _tell_characters(self, before: Rules) -> None:
        """Players hear of their own numbers. Which rules changed is for the GM, since some are secret."""
        state = {id: fields for id, fields in state_of(self).items() if fields.get("sort") != "npc"}
        full, public = [], []
        for each in differences.of_characters(before, self.rules, state):
            numbers = [change for change in each["changes"] if " -> " in change]
            full.append(f"The rules have changed for {each['name']}: {'; '.join(each['changes'])}")
            public.append(
                f"The rules have changed for {each['name']}" + (f": {'; '.join(numbers)}" if numbers else ".")
            )
        # The new rules are in force even if the disk is too full to say so.
        with suppress(RuleError):
            if full:
                self.announce("\n".join(full), "\n".join(public))

    def watch(self) -> None:
        """Reload files that look as they did at the last call. An editor may empty or remove one while it saves."""
        seen, self._last_seen = self._last_seen, self.folder.stamp()
        if seen == self._last_seen != self._stamp:
            self.reload()

    def close(self) -> None:
        self.journal.close()


def existing_folder(path: Path) -> Folder:
    """For commands that must not make a table out of a mistyped name."""
    if not (path / "table.json").is_file():
        hint = "Name the folder that you give to serve. --help shows how."
        raise RuleError("no_table", f"There is no table in {path.absolute()}.", hint=hint)
    return Folder(path)


def play_demo(table: Table) -> None:
    scenes = table.rules.scenes.get(DEMO)
    if not scenes:
        raise RuleError(
            "unknown_name", "This game has no demo.", hint="Leave out --demo, or add a scene demo: to its rules."
        )
    play_scene(table, max(scenes, key=lambda each: each.pack.rank))
