"""Commands and queries over the socket: ids, rights, slow work and faults."""

import threading

import pytest

from rulebridge.bridge.server import limits
from rulebridge.bridge.table import records
from rulebridge.dsl.errors import RuleError
from rulebridge.dsl.runtime.secrecy import Line
from tests.support import skirmish


def hp(connection, who="Ann"):
    return connection.command(f"show {who}")["sheet"]["values"]["hp"]


def test_a_repeat_gets_the_first_result_and_changes_nothing(bridge):
    with bridge.connect() as gm:
        first = gm.command("damage 3 at Ann", id="a")
        assert gm.command("damage 3 at Ann", id="a") == first | {"repeat": True}
        assert gm.command("damage 4 at Ann", id="a")["error"]["code"] == "id_reused"
        assert hp(gm) == 12 - 3
        assert [each["seq"] for each in gm.events()] == [4]


def test_a_refusal_and_a_sheet_are_repeated_as_they_were(bridge):
    with bridge.connect() as gm:
        refusal, sheet = gm.command("damage 1 at Cy", id="a"), gm.command("show Ann", id="b")
        gm.command("new Cy STR=1 AGI=1")
        gm.command("damage 1 at Ann")
        assert gm.command("damage 1 at Cy", id="a") == refusal | {"repeat": True}
        assert gm.command("show Ann", id="b") == sheet | {"repeat": True}


def test_a_command_that_passed_an_offer_first_is_repeated_whole(bridge):
    with bridge.connect() as gm:
        gm.command("roll lore as Ann")
        first = gm.command("roll stealth as Ann", id="a")
        assert len(first["earlier"]) == 1
        assert gm.command("roll stealth as Ann", id="a") == first | {"repeat": True}


def test_ids_are_scoped_to_token_and_player(bridge):
    with bridge.connect() as gm, bridge.connect(bridge.issue("Kim")) as kim:
        results = [gm.command("roll 1d6", id="1", player=player) for player in (None, "Kim", "Lee")]
        results.append(kim.command("roll 1d6", id="1"))
        assert [each["seq"] for each in results] == [4, 5, 6, 7]
        assert gm.command("roll 1d6", id="1", player="KIM")["repeat"]
        gm.ask("revoke_link", {"player": "Kim"})
    with bridge.connect(bridge.issue("Kim")) as kim:
        assert kim.command("roll 1d8", id="1")["seq"] == 8


def test_an_open_question_is_answered_after_a_kill(serve):
    bridge = serve("--rules", skirmish.FILE)
    token = bridge.token
    bridge.play("new Ann STR=2 AGI=4", "new npc Wolf HP=20 Guard=14")
    with bridge.connect() as gm:
        opened = gm.command("attack at Wolf as Ann distance=5 dice=6,5", id="swing")
    assert (opened["rolls"][0]["total"], opened["changes"]) == (13, [])
    bridge.kill()
    bridge.start()
    with bridge.connect(token) as gm:
        assert gm.command("attack at Wolf as Ann distance=5 dice=6,5", id="swing") == opened | {"repeat": True}
        assert gm.query("snapshot")["data"]["questions"] == [opened["question"]]
        done = gm.command(f"answer Push q={opened['question']['id']} dice=2,4")
        assert [each["total"] for each in done["rolls"]] == [6 + 5 + 2 + 2, 4]
        assert hp(gm, "Wolf") == 16


@pytest.mark.parametrize("relayed", [True, False])
def test_a_player_has_a_players_rights_by_either_route(bridge, relayed):
    bridge.play("assign Ann player=Kim", "assign Bo player=Lee")
    # A player's own token cannot borrow another name.
    with bridge.connect(None if relayed else bridge.issue("Kim")) as connection:
        claimed = "Kim" if relayed else "Lee"
        for text in ("roll stealth as Bo", "roll initiative as Wolf", "show Wolf", "undo", "new npc Rat", "disable X"):
            assert connection.command(text, player=claimed)["error"]["code"] == "not_allowed", text
        for name in ("links", "connections", "issue_link", "revoke_link"):
            assert connection.ask(name, {"player": "Lee"}, claimed)["error"]["code"] == "not_allowed"
        result = connection.command("attack at Wolf as Ann distance=5 dice=1,2 ask=no", player=claimed)
        assert (result["player"], result["rolls"][0]["total"]) == ("Kim", 5)
        assert not {"dc", "margin"} & result["rolls"][0].keys()
        wolf = connection.query("snapshot", claimed)["data"]["entities"][2]
        assert wolf["name"] == "Wolf" and "bars" not in wolf


def test_a_snapshot_keeps_the_total_of_a_blind_roll(bridge):
    with bridge.connect() as gm:
        gm.command("roll lore as Ann dice=9,8", player="Kim", visibility="blind")
        for_gm, for_kim = (gm.query("snapshot", player)["data"]["questions"][0] for player in (None, "Kim"))
        assert "17" in for_gm["prompt"] and "17" not in str(for_kim)
        assert for_kim["options"] == ["Push", "pass"]


def test_a_text_that_is_too_long_is_refused_and_not_stored(bridge):
    with bridge.connect() as gm:
        result = gm.command("roll 1d6" + " " * 900_000 + "+ 5")
    assert result["error"]["code"] == "limit"
    assert sum(each.stat().st_size for each in bridge.folder.glob("journal*")) < 300_000


def test_a_fault_in_a_command_changes_nothing(bridge, plant_command, caplog):
    def explode(context):
        context.world.put(context.world.named("Ann"), "name", "Ruined")
        raise KeyError("Guard is 14")

    plant_command("explode", explode)
    with bridge.connect() as gm:
        result = gm.command("explode", player="Kim")
        assert (result["ok"], result["error"]["code"]) == (False, "internal")
        assert "Guard" not in str(result) and "Guard is 14" in caplog.text
        assert gm.command("roll stealth as Ann")["actor"] == "Ann"
        assert [each["seq"] for each in gm.events()] == [4]


def test_a_change_that_cannot_be_stored_changes_nothing(bridge, plant_command):
    plant_command("spoil", lambda context: context.world.put(context.world.named("Ann"), "name", object()))
    with bridge.connect() as gm:
        assert gm.command("spoil")["error"]["code"] == "internal"
        result = gm.command("roll stealth as Ann")
        assert (result["actor"], result["seq"]) == ("Ann", 4)


@pytest.mark.parametrize(
    "query",
    [lambda *_: 1 / 0, lambda *_: lambda: 1 / 0, lambda *_: object(), lambda *_: next(iter(()))],
    ids=["at the table", "in slow work", "in its data", "one that futures refuse"],
)
def test_a_fault_in_a_query_is_a_coded_error(bridge, plant_query, query):
    plant_query("faulty", query)
    with bridge.connect() as gm:
        assert gm.query("faulty")["error"]["code"] == "internal"
        assert gm.query("snapshot")["data"]["seq"] == 3


def test_slow_work_holds_up_nobody_and_is_bounded(bridge, plant_query):
    release, running = threading.Event(), threading.Semaphore(0)

    def slow():
        running.release()
        assert release.wait(30)
        return "done"

    def refuse():
        raise RuleError("limit", "Too hard.")

    plant_query("slow", lambda *_: slow)
    plant_query("refuse", lambda *_: refuse)
    with bridge.connect() as gm:
        for number in range(limits.SLOW_WAITING_EACH + 1):
            gm.send(type="query", id=str(number), name="slow", player="Kim")
        assert gm.wait_for("data")["error"]["code"] == "busy"
        assert all(running.acquire(timeout=30) for _ in range(limits.SLOW_RUNNING_EACH))
        assert gm.command("roll 1d6", player="Kim")["ok"]
        assert gm.query("refuse", "Lee")["error"] == {"code": "limit", "message": "Too hard."}
        assert not running.acquire(blocking=False)
        release.set()
        assert {gm.wait_for("data")["data"] for _ in range(limits.SLOW_WAITING_EACH)} == {"done"}


def test_a_slow_command_is_answered_once(bridge, plant_command):
    answers = iter(["first", "second"])

    def ponder(context):
        return lambda: records.saying(context.request, Line.for_all(next(answers)))

    plant_command("ponder", ponder, plays=False)
    with bridge.connect() as gm:
        first = gm.command("ponder", id="a")
        assert first["text"] == "first"
        assert gm.command("ponder", id="a") == first | {"repeat": True}
        assert gm.command("roll 1d6", id="a")["error"]["code"] == "id_reused"
