import sqlite3
from contextlib import closing

import pytest

from rulebridge.bridge.storage import journal
from rulebridge.bridge.storage.journal import Journal
from rulebridge.bridge.table.requests import Request
from rulebridge.dsl.errors import RuleError
from tests.support.skirmish import Game


@pytest.fixture
def path(tmp_path):
    with closing(Journal(tmp_path / "journal.db")) as kept:
        Game(journal=kept).do(*["roll 50d6"] * 20)
    return kept.path


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute(statement)


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)


def foreign(path):
    path.unlink()
    execute(path, "CREATE TABLE recipes (name)")


def only_the_log(path):
    path.rename(path.with_name("journal.db-wal"))


def test_commits_are_durable_and_the_state_is_what_the_entries_add_up_to(path):
    with closing(Journal(path)) as kept:
        assert [kept.db.execute(f"PRAGMA {each}").fetchone()[0] for each in ("journal_mode", "synchronous")] == [
            "wal",
            2,
        ]
        game = Game(journal=kept)
        game.do("damage 3 at Ann", "apply Dazed as Bo", "undo", "dismiss Wolf", "roll lore as Ann")
    with closing(Journal(path)) as kept:
        fields = {(who, field): new for entry in kept.since(0) for who, field, _, new in entry.changes}
        stored = {(who, field): value for who, own in kept.state().items() for field, value in own.items()}
        assert stored == {key: value for key, value in fields.items() if value is not None}
        assert (kept.seq, kept.state()) == (3 + 20 + 5, game.state())


def test_an_action_is_found_from_any_of_its_entries():
    game = Game()
    game.do("roll lore as Ann", "roll 1d6", "answer pass", "undo 4")
    found = [[each.seq for each in game.journal.of_action(seq)] for seq in (4, 6, 7, 5, 8)]
    assert found == [[4, 6, 7], [4, 6, 7], [4, 6, 7], [5], []]


@pytest.mark.parametrize(
    ("harm", "code"),
    [
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(b"Dear diary. " * 500), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:30_000]), "damaged"),
        (lambda path: overwrite(path, 9 * 4096, b"\xff" * 4096), "damaged"),
        (lambda path: execute(path, "DROP TABLE state"), "damaged"),
        (lambda path: execute(path, "UPDATE state SET value = '{'"), "damaged"),
        (foreign, "damaged"),
        (only_the_log, "damaged"),
    ],
    ids=["newer", "empty", "text", "cut short", "bad page", "no state", "bad value", "foreign", "only the log"],
)
def test_a_journal_that_cannot_be_used_is_refused_and_left_as_it_is(path, harm, code):
    harm(path)
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    # The second try shows that the first gave its lock back.
    for _ in range(2):
        with pytest.raises(RuleError) as caught, closing(Journal(path)) as kept:
            kept.state()
        assert caught.value.code == code and "Nothing was changed" in caught.value.hint
    assert {each: each.read_bytes() for each in before} == before


def test_one_holds_a_journal_and_others_may_read_it(path):
    with closing(Journal(path)) as kept:
        game = Game(journal=kept)
        game.do("damage 3 at Ann")
        with pytest.raises(RuleError, match="Another rulebridge"):
            Journal(path)
        assert journal.read_state(path) == game.state()
        fork = game.fork()
        assert fork.play("damage 1 at Ann")["seq"] == 25
        assert (fork.play("show Ann")["sheet"]["values"]["hp"], game.values("Ann")["hp"], kept.seq) == (8, 9, 24)
    assert journal.read_state(path.with_name("absent.db")) == {}


def test_a_full_disk_changes_nothing_and_does_not_use_up_the_id(path):
    with closing(Journal(path)) as kept:
        game = Game(journal=kept)
        game.do("roll lore as Ann")
        before, request = game.state(), Request("roll 900d6 as Ann", id="a")
        kept.db.execute("PRAGMA max_page_count = 1")
        error = game.submit(request).record["error"]
        assert error["code"] == "storage" and "disk is full" in error["message"]
        assert (game.state(), kept.state(), kept.seq) == (before, before, 24)
        kept.db.execute("PRAGMA max_page_count = 100000")
        assert [each.seq for each in game.submit(request).entries] == [25, 26]
