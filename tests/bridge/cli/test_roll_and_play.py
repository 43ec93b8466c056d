import json

import pytest

from tests.support.cli import run
from tests.support.skirmish import FILE


@pytest.mark.parametrize(
    ("arguments", "total"),
    [
        (["2D10 + AGI + DIS/2", "--set", "AGI=6", "--set", "dis=5", "--dice", "7,4"], 20),
        (["-2d1"], -2),
        (["-d1", "+", "3"], 2),
        (["1[blunt] + STR", "--set", "STR=-1"], 0),
        (["5/2", "--system", "shadows"], 2),
        (["5/2", "--dialect", "roll20"], "5/2"),
        (["Close + 1"], 16),
        (["Near/4", "--rules", FILE], 3),
        (["2dF", "--dice", "-1,-1"], -2),
    ],
)
def test_roll(arguments, total):
    code, out, _ = run("roll", *arguments, "--json")
    assert (code, json.loads(out)["rolls"][0]["total"]) == (0, total)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["1d6 + BONUS"], "unknown_name"),
        (["2D10 + AGI"], "unknown_name"),
        (["1 2"], "syntax"),
        (["1d6", "--dice", "7"], "bad_dice"),
        (["1d6", "--dice", "x"], "bad_dice"),
        (["X", "--set", "X"], "bad_value"),
        (["1", "--system", "paradgim"], "unknown_name"),
        (["1", "--rules", "absent.rules"], "unreadable"),
    ],
)
def test_bad_input_exits_1(arguments, error):
    code, out, _ = run("roll", *arguments, "--json")
    assert (code, json.loads(out)["error"]["code"]) == (1, error)
    code, out, said = run("roll", *arguments)
    assert (code, out, f"[{error}]" in said) == (1, "", True)


@pytest.mark.parametrize("arguments", [["roll"], ["roll", "1d6", "--dize", "3"], ["nonsense"], ["check"]])
def test_bad_usage_exits_2(arguments):
    assert run(*arguments)[0] == 2


def test_play_goes_on_after_an_error():
    code, out, _ = run(
        "play", "--json", typed="new Birch AGI=6 DIS=5\n\n# a comment\nroll stelth\nroll stealth dice=7,4  # sneak\n"
    )
    results = [json.loads(line) for line in out.splitlines()]
    assert (code, [each["ok"] for each in results], results[2]["rolls"][0]["total"]) == (1, [True, False, True], 22)


def test_a_table_keeps_its_state_and_its_open_roll(tmp_path):
    table = ["play", "--json", "--table", tmp_path / "ours", "--rules", FILE]
    run(*table, typed="new Ann STR=2\nnew npc Wolf HP=9 Guard=14\nattack at Wolf dice=5,6\n")
    _, out, _ = run(*table, typed="answer Push dice=1,4\nshow Wolf\n")
    assert json.loads(out.splitlines()[1])["sheet"]["values"]["hp"] == 5
