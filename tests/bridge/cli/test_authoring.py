"""check, test, fmt and explain."""

import codecs
import os

import pytest

from tests.support.cli import run
from tests.support.packs import TRICKS, make_table, write
from tests.support.skirmish import FILE

UNTIDY, TIDY = "feat A :\n  + 1 TO lore # café\n", "feat A:\n    +1 to lore  # café\n"


def test_check_gives_tools_each_place_and_severity(tmp_path):
    path = write(tmp_path / "own.rules", "feat A:\n    +2 to attacks\n    +2 stealth")
    result = run("check", path, "--rules", FILE, "--json")
    assert (result.code, result.json["ok"]) == (1, False)
    found = [
        [each[key] for key in ("code", "severity", "file", "line", "column")] for each in result.json["diagnostics"]
    ]
    assert found == [["unknown_name", "error", str(path), 2, 11], ["missing_to", "error", str(path), 3, 8]]
    assert "did you mean attack?" in result.json["diagnostics"][0]["message"]


def test_a_tables_file_is_checked_with_that_tables_rules_and_a_warning_is_no_failure(tmp_path):
    table = make_table(tmp_path / "table")
    write(table / "rules" / "tricks.rules", TRICKS + "toggle unasked")
    house = write(table / "rules" / "house.rules", "setting Tuogh = yes\nfeat Oak: requires has Sturdy")
    result = run("check", house)
    assert (result.code, result.out.count("warning:")) == (0, 1)
    assert f"{house}:1:9: warning: Tuogh: did you mean Tough? [unused_name]" in result.out
    assert run("check", house, "--strict").code == 1


def test_a_failing_test_shows_the_rolls_trace(tmp_path):
    text = (
        "feat Sly: +2 to stealth\ntest sly:\n > new A AGI=1\n > take Sly\n > roll stealth dice=3,4\n expect total = 9"
    )
    result = run("test", write(tmp_path / "own.rules", text), "--rules", FILE)
    assert result.code == 1
    for words in ("own.rules:6:2", "but total is 10", "> roll stealth dice=3,4", "Sly", "0 passed, 1 failed."):
        assert words in result.out


def test_fmt_check_changes_nothing_and_fmt_then_satisfies_it(tmp_path):
    path = write(tmp_path / "own.rules", UNTIDY)
    assert run("fmt", "--check", tmp_path).code == 1
    assert "+    +1 to lore  # café" in run("fmt", "--diff", path).out
    assert path.read_bytes() == UNTIDY.encode()
    assert run("fmt", path).code == 0
    assert path.read_bytes() == TIDY.encode()
    assert run("fmt", "--check", path).code == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (UNTIDY.replace("\n", "\r\n").encode(), TIDY.replace("\n", "\r\n").encode()),
        (UNTIDY.encode("utf-8-sig"), TIDY.encode("utf-8-sig")),
        (UNTIDY.encode("cp1252"), TIDY.encode("utf-8-sig")),
        (UNTIDY.replace("\n", "\r\n").encode("utf-16"), TIDY.replace("\n", "\r\n").encode("utf-8-sig")),
        (TIDY.encode("utf-16"), TIDY.encode("utf-16")),
    ],
)
def test_fmt_keeps_line_endings_and_every_letter(tmp_path, before, after):
    (path := tmp_path / "own.rules").write_bytes(before)
    assert (run("fmt", path).code, path.read_bytes()) == (0, after)


@pytest.mark.parametrize(
    "data",
    [
        b"feat A :\n  +1 lore",
        b"feat A : stop # \x81\xff",
        codecs.BOM_UTF16_LE + b"#\0 \0\0\xd8x\0 \0",
        b"{\\rtf1 feat}",
    ],
)
def test_fmt_leaves_a_file_that_it_cannot_read_and_goes_on(tmp_path, data):
    (bad := tmp_path / "bad.rules").write_bytes(data)
    good = write(tmp_path / "good.rules", UNTIDY)
    result = run("fmt", tmp_path)
    assert (result.code, bad.read_bytes(), good.read_bytes()) == (1, data, TIDY.encode())
    assert "bad.rules:" in result.err


@pytest.mark.skipif(os.name == "nt", reason="Links and modes are POSIX's.")
def test_fmt_keeps_links_and_permissions(tmp_path):
    real = write(tmp_path / "real.txt", UNTIDY)
    real.chmod(0o640)
    (link := tmp_path / "link.rules").symlink_to(real)
    run("fmt", link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, real.read_bytes()) == (True, 0o640, TIDY.encode())


def test_fmt_leaves_a_pinned_pack(tmp_path):
    table = make_table(tmp_path / "table")
    run("add", write(tmp_path / "a.rules", f"pack A\n{UNTIDY}"), "--table", table, "--yes")
    assert run("fmt", table).out.startswith("0 files changed")


def test_fmt_as_a_filter():
    assert run("fmt", "-", typed=UNTIDY).out == TIDY


def test_explain_a_name_a_packs_name_and_a_file(tmp_path):
    path = write(tmp_path / "tricks.rules", TRICKS)
    expected = "Feat “Riposte”:\n    Add 1 to parry rolls.\n"
    for name in ("riposte", "Ember Tricks.Riposte", '"Ember Tricks".Riposte'):
        shown = run("explain", name, "--rules", FILE, "--rules", path).out
        assert shown == f"{expected}Rolls it touches: parry defense.\nFrom Ember Tricks, tricks.rules:10.\n"
    assert run("explain", path, "--rules", FILE).out.endswith(expected)
    (topic,) = run("explain", "Dazed", "--table", make_table(tmp_path / "t"), "--json").json["topics"]
    assert topic["rolls"] == ["melee attack", "ranged attack"]
