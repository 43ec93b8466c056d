"""What clients are told unasked: events, rule changes and heartbeats."""

import json
from concurrent.futures import ThreadPoolExecutor

from rulebridge.bridge.server import limits


def seqs(connection):
    return [each["seq"] for each in connection.events()]


def test_the_sender_gets_the_result_and_then_its_event(bridge):
    with bridge.connect() as gm, bridge.connect() as other:
        result = gm.command("roll 2d6 dice=3,4", id='a"b')
        own, others = gm.receive(), other.receive()
    assert own == others | {"id": 'a"b'} and "id" not in others
    assert own == result | {"type": "event", "kind": "done", "time": own["time"], "action": 4, "outdated": {}}


def test_since_replays_what_was_missed(bridge):
    with bridge.connect(since=1) as behind, bridge.connect() as fresh, bridge.connect(since=99) as ahead:
        bridge.play("roll 1d6")
        assert [(each["seq"], "replayed" in each) for each in behind.events()] == [(2, True), (3, True), (4, False)]
        assert seqs(fresh) == seqs(ahead) == [4]
        assert ahead.welcome["seq"] == 3


def test_no_gap_or_duplicate_for_clients_that_come_and_go_under_load(bridge):
    last = 3 + 3 * 150

    def roll():
        bridge.play(*["roll 1d6"] * 150)

    def follow(at_a_time):
        seen = []
        while len(seen) < last:
            with bridge.connect(since=seen[-1] if seen else 0) as connection:
                connection.socket.close_timeout = 0
                seen += [connection.wait_for("event")["seq"] for _ in range(min(at_a_time, last - len(seen)))]
        return seen

    with ThreadPoolExecutor(7) as pool:
        rollers = [pool.submit(roll) for _ in range(3)]
        assert list(pool.map(follow, (7, 23, 120, last))) == [list(range(1, last + 1))] * 4
        assert not any(each.exception() for each in rollers)


def test_a_replay_far_longer_than_the_unsent_limit_arrives_whole(bridge):
    bridge.play(*["roll 1000d6"] * 100)
    with bridge.connect(since=3) as gm:
        assert seqs(gm) == list(range(4, 104))
        assert len(json.dumps(gm.frames)) > 8 * limits.UNSENT_BYTES


def test_players_hear_only_their_view_live_or_replayed(bridge):
    token = bridge.issue("Kim")
    with bridge.connect() as gm, bridge.connect(token) as live:
        gm.command("roll 1d100 dice=77", visibility="gm")
        gm.command("set HP=13 as Wolf")
        gm.command("roll stealth as Ann dice=3,4")
        with bridge.connect(token, since=3) as late:
            replayed = late.events()
        heard = live.events()
    assert [each["seq"] for each in heard] == [5, 6]
    assert heard[0]["changes"] == [] and heard[1]["rolls"][0]["total"] == 11
    assert replayed == [{key: each[key] for key in each.keys() - {"outdated"}} | {"replayed": True} for each in heard]


def test_entries_that_a_query_makes_are_told_too(bridge, plant_query):
    plant_query("sneak", lambda table, *_: table.play("roll 1d6")["seq"])
    with bridge.connect() as gm:
        assert [gm.query("sneak")["data"]] == seqs(gm) == [4]


def test_an_entry_that_cannot_be_shown_does_not_bar_the_rest(bridge):
    bridge.table.journal.db.execute("UPDATE entries SET record = '{}' WHERE seq = 2")
    with bridge.connect(since=0) as gm, bridge.connect(bridge.issue("Kim"), since=0) as kim:
        assert (seqs(gm), seqs(kim)) == ([1, 2, 3], [1, 3])
        assert "Entry 2 cannot be shown" in gm.events()[1]["text"]


def test_damaged_history_is_reported_and_play_goes_on(bridge):
    bridge.table.journal.db.execute("UPDATE entries SET record = '{' WHERE seq = 2")
    with bridge.connect(since=0) as gm:
        assert gm.receive()["error"]["code"] == "damaged"
        gm.command("roll 1d6")
        assert seqs(gm) == [4]


def test_saved_rules_are_reloaded_and_broken_ones_are_told_to_the_gm_alone(bridge):
    house = bridge.folder / "rules" / "house.rules"
    with bridge.connect() as gm, bridge.connect(bridge.issue("Kim")) as kim:
        house.write_text("feat Quiet: +2 to stealth\n")
        assert gm.wait_for("rules")["ok"] and kim.wait_for("rules")["ok"]
        gm.command("take Quiet as Ann")
        house.write_text("feat Quiet: +30 to stelth\n")
        broken = gm.wait_for("rules")
        assert not broken["ok"] and "did you mean stealth" in broken["diagnostics"][0]["message"]
        assert gm.command("roll stealth as Ann dice=1,2")["rolls"][0]["total"] == 1 + 2 + 4 + 2
        with bridge.connect() as latecomer:
            assert latecomer.receive() == broken
        assert "house.rules:1" in bridge.output
        house.write_text("feat Quiet: +3 to stealth\n")
        assert kim.wait_for("rules")["ok"]
        assert kim.command("roll stealth as Ann dice=1,2")["rolls"][0]["total"] == 1 + 2 + 4 + 3


def test_a_reload_that_a_query_asks_for_is_told_too(bridge, plant_query):
    def save(table, *_):
        (table.folder.rules_folder / "new.rules").write_text("feat Quiet: +2 to stealth\n")
        return table.reload()

    plant_query("save", save)
    with bridge.connect() as gm:
        assert gm.query("save")["data"] is True
        assert gm.wait_for("rules")["ok"]


def test_heartbeats_are_text_frames(local, monkeypatch):
    monkeypatch.setattr(limits, "HEARTBEAT_SECONDS", 0.02)
    with local().connect() as gm:
        assert [gm.receive(), gm.receive()] == [{"type": "heartbeat"}] * 2
