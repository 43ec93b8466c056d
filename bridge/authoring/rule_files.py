"""A table whose rules are files in its folder. It follows them as they are saved."""

from contextlib import suppress

from rulebridge.bridge.authoring import differences
from rulebridge.bridge.storage import last_good
from rulebridge.bridge.storage.folder import Folder
from rulebridge.bridge.storage.journal import Journal
from rulebridge.bridge.table.context import Commands
from rulebridge.bridge.table.faults import as_error
from rulebridge.bridge.table.table import Table
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.model import Rules


class FiledTable(Table):
    def __init__(self, folder: Folder, commands: Commands, journal: Journal, fall_back: bool = False) -> None:
        """With `fall_back`, broken rule files do not stop it from opening, if they once loaded."""
        self.folder = folder
        self._stamp = self._last_seen = folder.stamp()
        # Why the files on disk are not the rules in force, while they are not.
        self.rules_error: RuleError | None = None
        # How often the files were read again, whoever asked for it.
        self.reloads = 0
        super().__init__(self._first_rules(fall_back), commands, journal)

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
        # The new rules are in force even if the disk is too full to say so.
        with suppress(RuleError):
            if news := differences.news(before, self.rules, self.state()):
                self.announce(news)

    def watch(self) -> None:
        """Reload files that look as they did at the last call. An editor may empty or remove one while it saves."""
        seen, self._last_seen = self._last_seen, self.folder.stamp()
        if seen == self._last_seen != self._stamp:
            self.reload()
