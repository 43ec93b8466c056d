"""A table whose rules are files in its folder. It follows them as they are saved."""

from contextlib import suppress
from typing import NamedTuple

from rulebridge.bridge.authoring import differences, garbage
from rulebridge.bridge.storage import changes, last_good
from rulebridge.bridge.storage.folder import Folder, Stamp
from rulebridge.bridge.storage.journal import Journal
from rulebridge.bridge.table.faults import as_error
from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.table import Reply, Table
from rulebridge.bridge.table.verbs import Commands
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.loading import load
from rulebridge.dsl.model import Rules


class Reading(NamedTuple):
    """The rule files at one moment: how they looked, and the rules that they make or why they make none."""

    stamp: Stamp
    outcome: Rules | RuleError


def read_rules(folder: Folder, known: Stamp | None = None, like: Rules | None = None) -> Reading | None:
    """The slow part of a reload, for any thread. None if the files look as `known`, or if another is busy with them."""
    if (stamp := folder.stamp()) == known:
        return None
    try:
        with changes.reading(folder.path):
            # A change that was cut short has just been taken back.
            if (stamp := folder.stamp()) == known:
                return None
            sources = folder.sources()
        garbage.sweep()
        rules = load(*sources, like=like)
        last_good.keep(folder, sources)
        return Reading(stamp, rules)
    except RuleError as error:
        return None if error.code == "in_use" and known else Reading(stamp, error)
    except Exception as fault:
        return Reading(stamp, as_error(fault))


class FiledTable(Table):
    def __init__(self, folder: Folder, commands: Commands, journal: Journal, fall_back: bool = False) -> None:
        """With `fall_back`, broken rule files do not stop it from opening, if they once loaded."""
        self.folder = folder
        changes.give_lock(folder.path)
        first = read_rules(folder)
        assert first
        # How the files looked when they were last read.
        self.stamp = self._last_seen = first.stamp
        # Why the files on disk are not the rules in force, while they are not.
        self.rules_error: RuleError | None = None
        # How often the files were read again, whoever asked for it.
        self.reloads = 0
        if isinstance(rules := first.outcome, RuleError):
            self.rules_error = rules
            if not (spare := fall_back and last_good.recall(folder)):
                raise rules
            rules = spare
        super().__init__(rules, commands, journal)

    def submit(self, request: Request) -> Reply:
        reply = super().submit(request)
        if any(each.edits for each in reply.entries):
            self.reload()
        return reply

    def reload(self) -> bool:
        """True if a file has changed."""
        if reading := read_rules(self.folder, self.stamp, self.rules):
            self.take_up(reading)
        return reading is not None

    def take_up(self, reading: Reading) -> None:
        """The quick part, for the table's thread. Broken files leave the last good rules in force."""
        self.stamp = reading.stamp
        self.reloads += 1
        if isinstance(reading.outcome, RuleError):
            self.rules_error = reading.outcome
            return
        before, self.rules_error = self.rules, None
        self.world.use(reading.outcome)
        try:
            self._tell_characters(before)
        except Exception as fault:
            self.rules_error = as_error(fault)

    def _tell_characters(self, before: Rules) -> None:
        # The new rules are in force even if the disk is too full to say so.
        with suppress(RuleError):
            self.announce(differences.news(before, self.rules, self.state()))

    def is_due(self) -> bool:
        """Whether changed files look as they did at the last call. An editor may empty or remove one while it saves."""
        seen, self._last_seen = self._last_seen, self.folder.stamp()
        return seen == self._last_seen != self.stamp

    def watch(self) -> None:
        if self.is_due():
            self.reload()
