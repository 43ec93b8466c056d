"""A table of the test game in a folder, and packs to add to it."""

import shutil
from contextlib import closing
from textwrap import dedent

from rulebridge.bridge.host import HostedTable
from tests.support.skirmish import FILE

TRICKS = """\
pack "Ember Tricks" version "1.0.0"
author "A. Tester"
licence "CC0-1.0"
needs skirmish edition "2"

feat Sturdy:
    note "Hard to fell – café-proof."
    +2 to max HP

feat Riposte: +1 to parry

test "Sturdy adds two":
    > new Cy STR=1 AGI=1
    > take Sturdy
    expect Cy's max HP = 13
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text), encoding="utf-8", newline="")
    return path


def make_table(folder):
    (folder / "rules").mkdir(parents=True)
    shutil.copy(FILE, folder / "rules")
    play(folder, "new Ann STR=2 AGI=4", "new Bo STR=5 AGI=1")
    return folder


def play(folder, *commands):
    """Gives the last result. All before it must be accepted."""
    with closing(HostedTable(folder)) as table:
        results = [table.play(each) for each in commands]
    assert all(each["ok"] for each in results[:-1]), results
    return results[-1]


def files(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.suffix in (".rules", ".json")}
