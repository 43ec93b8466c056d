"""A table whose rules are files in its folder. It follows them as they are saved."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from rulebridge.bridge.authoring import differences, garbage
from rulebridge.bridge.authoring.explaining import load_explained
from rulebridge.bridge.storage import changes, last_good
from rulebridge.bridge.storage.folder import Folder, Stamp
from rulebridge.bridge.storage.journal import Journal
from rulebridge.bridge.table.faults import as_error
from rulebridge.bridge.table.requests import Request
from rulebridge.bridge.table.table import Reply, Table
from rulebridge.bridge.table.verbs import Commands
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.model import Rules
from rulebridge.dsl.runtime.secrecy import Line
from rulebridge.dsl.runtime.world import State


class Change(NamedTuple):
    """New rules, and what characters are to be told of them, or why that could not be worked out."""

    before: Rules
    after: Rules
    news: Line | RuleError | None

    @staticmethod
    def of(before: Rules, after: Rules, state: State) -> "Change":
        """Slow, and for any thread."""
        try:
            return Change(before, after, differences.news(before, after, state))
        except RuleError:
            return Change(before, after, None)
        except Exception as fault:
            return Change(before, after, as_error(fault))


class Reading(NamedTuple):
    """The rule files at one moment: how they looked, and the rules that they make or why they make none."""

    stamp: Stamp
    outcome: Rules | RuleError
    change: Change | None = None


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
        rules = load_explained(sources, like)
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
        # What a command is about to write, by file, and the change that this will make.
        self.foreseen: tuple[dict[str, str | None], Change] | None = None
        if isinstance(rules := first.outcome, RuleError):
            self.rules_error = rules
            if not (spare := fall_back and last_good.recall(folder)):
                raise rules
            rules = spare
        super().__init__(rules, commands, journal)

    def submit(self, request: Request) -> Reply:
        reply = super().submit(request)
        if written := {edit.file: edit.after for each in reply.entries for edit in each.edits}:
            foreseen, self.foreseen = self.foreseen, None
            if foreseen and foreseen[0] == written and foreseen[1].before is self.rules:
                # No files look like this, so they are read in their turn, and nobody waits for that.
                self.stamp = [*self.stamp, (self.folder.path, 0, 0)]
                self._put_in_force(foreseen[1])
            else:
                self.reload()
        return reply

    def reload(self) -> bool:
        """True if a file has changed."""
        if reading := self.reader()():
            self.take_up(reading)
        return reading is not None

    def reader(self) -> Callable[[], Reading | None]:
        """Gives the slow part of a reload, which any thread may run while play goes on."""
        folder, stamp, rules, state = self.folder, self.stamp, self.rules, self.state()

        def read() -> Reading | None:
            found = None
            # A folder can vanish while it is listed. The next look finds what is left.
            with suppress(OSError):
                found = read_rules(folder, stamp, rules)
            if found is None or isinstance(found.outcome, RuleError):
                return found
            return found._replace(change=Change.of(rules, found.outcome, state))

        return read

    def take_up(self, reading: Reading) -> None:
        """The quick part, for the table's thread. Broken files leave the last good rules in force."""
        if reading.change and reading.change.before is not self.rules:
            # Newer rules came while it was read. If the files hold more, they still look changed.
            return
        self.stamp = reading.stamp
        self.reloads += 1
        self.rules_error = reading.outcome if isinstance(reading.outcome, RuleError) else None
        if reading.change:
            self._put_in_force(reading.change)

    def _put_in_force(self, change: Change) -> None:
        self.world.use(change.after)
        if isinstance(change.news, RuleError):
            self.rules_error = change.news
            return
        try:
            # The new rules are in force even if the disk is too full to say so.
            with suppress(RuleError):
                self.announce(change.news)
        except Exception as fault:
            self.rules_error = as_error(fault)

    def is_due(self) -> bool:
        """Whether changed files look as they did at the last call. An editor may empty or remove one while it saves."""
        seen, self._last_seen = self._last_seen, self.folder.stamp()
        return seen == self._last_seen != self.stamp
