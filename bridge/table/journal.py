"""The journal: every entry, the state that they add up to, and the answers already given to request ids."""

import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulebridge.dsl.errors import RuleError

FORMAT = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY, time REAL NOT NULL, kind TEXT NOT NULL, action INTEGER NOT NULL,
    changes TEXT NOT NULL, record TEXT NOT NULL
);
CREATE INDEX entries_by_action ON entries (action);
CREATE TABLE state (entity TEXT, field TEXT, value TEXT NOT NULL, PRIMARY KEY (entity, field)) WITHOUT ROWID;
CREATE TABLE requests (scope TEXT, id TEXT, text TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (scope, id));
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_dumps = json.JSONEncoder(separators=(",", ":")).encode


@dataclass
class Entry:
    """`kind` is open, done, stale, undo or note. `action` is the seq at which its action began, or that it undoes."""

    seq: int
    kind: str
    action: int
    changes: Sequence[Sequence[Any]]
    record: dict[str, Any]
    time: float = 0


class Journal:
    def __init__(self, path: Path | None = None) -> None:
        """With no path, it is kept in memory."""
        self.path = path
        self._lock = _lock(path) if path else None
        try:
            with self._guarded():
                self.db = sqlite3.connect(path or ":memory:", isolation_level=None, check_same_thread=False)
                self._open()
        except RuleError:
            self.close()
            raise

    def _open(self) -> None:
        version = self.db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise RuleError(
                "newer",
                f"{self.path} was written by a newer rulebridge.",
                hint="Update rulebridge. Nothing was changed.",
            )
        if version == 0 and self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise RuleError(
                "damaged", f"{self.path} is not a rulebridge journal.", hint="Move it away. Nothing was changed."
            )
        self.db.execute("PRAGMA journal_mode = WAL")
        self.db.execute("PRAGMA synchronous = FULL")
        if version == 0:
            self.db.executescript(_SCHEMA)
        self.seq: int = self.db.execute("SELECT coalesce(max(seq), 0) FROM entries").fetchone()[0]

    def close(self) -> None:
        for connection in (getattr(self, "db", None), self._lock):
            if connection:
                connection.close()

    def state(self) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {}
        with self._guarded():
            for entity, field, value in self.db.execute("SELECT entity, field, value FROM state"):
                found.setdefault(entity, {})[field] = json.loads(value)
        return found

    def commit(self, entries: Sequence[Entry], request: tuple[str, str, str, dict[str, Any]] | None = None) -> None:
        """Store the entries, their changes, and the request's scope, id, text and record, all or nothing."""
        db = self.db
        with self._guarded():
            db.execute("BEGIN IMMEDIATE")
            try:
                for each in entries:
                    each.time = time.time()
                    row = each.seq, each.time, each.kind, each.action, _dumps(each.changes), _dumps(each.record)
                    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", row)
                    for entity, field, _, value in each.changes:
                        if value is None:
                            db.execute("DELETE FROM state WHERE entity = ? AND field = ?", (entity, field))
                        else:
                            db.execute("REPLACE INTO state VALUES (?, ?, ?)", (entity, field, _dumps(value)))
                if request:
                    db.execute("INSERT INTO requests VALUES (?, ?, ?, ?)", (*request[:3], _dumps(request[3])))
                db.execute("COMMIT")
            except BaseException:
                # A full disk has rolled back already, and saying it again would raise.
                if db.in_transaction:
                    db.execute("ROLLBACK")
                raise
        self.seq = entries[-1].seq if entries else self.seq

    def answered(self, scope: str, id: str) -> tuple[str, dict[str, Any]] | None:
        """The text and the record of a request that was made before."""
        with self._guarded():
            row = self.db.execute(
                "SELECT text, record FROM requests WHERE scope = ? AND id = ?", (scope, id)
            ).fetchone()
            return (row[0], json.loads(row[1])) if row else None

    def since(self, seq: int, most: int = -1) -> Iterator[Entry]:
        return self._entries("WHERE seq > ? ORDER BY seq LIMIT ?", seq, most)

    def newest_first(self) -> Iterator[Entry]:
        return self._entries("ORDER BY seq DESC")

    def of_action(self, seq: int) -> list[Entry]:
        """Every entry of the action that the entry `seq` belongs to, its undoing included."""
        return list(self._entries("WHERE action = (SELECT action FROM entries WHERE seq = ?) ORDER BY seq", seq))

    def _entries(self, clause: str, *arguments: int) -> Iterator[Entry]:
        with self._guarded():
            query = f"SELECT seq, kind, action, changes, record, time FROM entries {clause}"
            for seq, kind, action, changes, record, when in self.db.execute(query, arguments):
                yield Entry(seq, kind, action, json.loads(changes), json.loads(record), when)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            hint = "Check the disk's free space and the folder's permissions. Nothing was changed."
            raise RuleError("storage", f"The journal cannot be written or read: {error}.", hint=hint) from None
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise RuleError(
                "damaged", f"The journal is damaged: {error}.", hint="Restore a backup. Nothing was changed."
            ) from None


def _lock(journal: Path) -> sqlite3.Connection:
    """SQLite's own lock works on every system, and dies with the process that holds it."""
    try:
        lock = sqlite3.connect(journal.with_suffix(".lock"), timeout=0, isolation_level=None, check_same_thread=False)
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise RuleError(
                "in_use",
                f"Another rulebridge has the table in {journal.parent} open.",
                hint="Use that one, or stop it.",
            ) from None
        raise RuleError(
            "storage", f"{journal.parent} cannot be written: {error}.", hint="Check the folder's permissions."
        ) from None
    return lock
