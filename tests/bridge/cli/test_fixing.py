"""check --fix, and the readings that other commands show."""

from tests.support.cli import run
from tests.support.packs import write
from tests.support.skirmish import FILE

SENTENCE = "feat Sly:  # café\n    +2 to stealth in the dark  # why\n"
RULE = """feat Sly:  # café
    note "+2 to stealth in the dark"
    toggle dark
    +2 to stealth when dark  # why
"""


def test_check_and_test_show_the_reading_and_change_nothing(tmp_path):
    path = write(tmp_path / "own.rules", SENTENCE)
    for command in ("check", "test"):
        result = run(command, path, "--rules", FILE)
        assert (result.code, path.read_text(encoding="utf-8")) == (1, SENTENCE)
        assert "Add 2 to stealth rolls, if dark is on." in result.out + result.err
        assert "--fix" in result.out + result.err


def test_fix_keeps_comments_and_line_endings_and_says_what_it_did(tmp_path):
    path = tmp_path / "own.rules"
    path.write_bytes(SENTENCE.replace("\n", "\r\n").encode("utf-16"))
    result = run("check", path, "--rules", FILE, "--fix", "--json")
    assert path.read_bytes() == RULE.replace("\n", "\r\n").encode("utf-8-sig")
    (change,) = result.json["fixed"]
    assert (result.code, result.json["ok"], change["line"], change["after"]) == (0, True, 2, RULE.splitlines()[1:])
    assert run("check", path, "--rules", FILE, "--fix", "--json").json["fixed"] == []


def test_fix_leaves_what_it_cannot_read_and_goes_on_to_the_next_file(tmp_path):
    odd = "feat Odd:\n    You wibble 3 frobs\n    +1 to lroe\n"
    paths = [write(tmp_path / name, text) for name, text in (("a.rules", odd), ("b.rules", SENTENCE))]
    result = run("check", tmp_path, "--rules", FILE, "--fix", "--json")
    assert [each.read_text(encoding="utf-8") for each in paths] == [odd, RULE]
    unread, slip = result.json["diagnostics"]
    assert (result.code, slip["fixes"][0]["title"]) == (1, "Write lore")
    assert any("wibble" in odd[each["start"] : each["end"]] for each in unread["unread"])
