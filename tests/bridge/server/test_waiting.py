"""Play goes on beside slow work. Each test holds that work up, so none is timed."""

import threading

import pytest

from rulebridge.bridge.authoring import differences, rule_files
from rulebridge.bridge.server import limits, pacing


@pytest.fixture
def held_up(monkeypatch):
    """Makes a function wait. Gives the events that say it has begun, and that let it go on."""
    begun, release = threading.Event(), threading.Event()

    def hold(module, name):
        real = getattr(module, name)

        def waiting(*args, **kwargs):
            begun.set()
            assert release.wait(30)
            return real(*args, **kwargs)

        monkeypatch.setattr(module, name, waiting)
        return begun, release

    yield hold
    release.set()


def stealth(connection):
    """Ann has +4 of her own."""
    return connection.command("roll stealth as Ann dice=1,2")["rolls"][0]["total"] - (1 + 2 + 4)


def test_a_sheet_and_a_builder_do_not_queue_behind_slow_work(bridge, plant_query):
    release = threading.Event()
    plant_query("slow", lambda *_: lambda: release.wait(30))
    with bridge.connect() as gm:
        for number in range(2 * limits.SLOW_RUNNING):
            gm.send(type="query", id=str(number), name="slow", player=[None, "Kim"][number % 2])
        assert all(gm.query(name, who="Ann")["ok"] for name in ("sheet", "build", "offers"))
        assert sum(each["type"] == "data" for each in gm.frames) == 3
        release.set()


@pytest.mark.parametrize("slow", [(rule_files, "load_explained"), (differences, "news")], ids=["loading", "news"])
def test_play_goes_on_while_rules_reload(bridge, held_up, slow):
    begun, release = held_up(*slow)
    with bridge.connect() as gm:
        (bridge.folder / "rules" / "new.rules").write_text("rule Quiet: +2 to stealth\n")
        assert begun.wait(30)
        assert stealth(gm) == 0 and gm.query("sheet", who="Ann")["ok"]
        release.set()
        assert gm.wait_for("rules")["ok"] and stealth(gm) == 2


def test_play_goes_on_while_a_rule_is_approved_and_then_it_holds_at_once(bridge, held_up):
    begun, release = held_up(differences, "news")
    with bridge.connect() as gm, bridge.connect() as other:
        number = gm.command('propose "rule Quiet: +2 to stealth"', player="Kim")["seq"]
        gm.send(type="command", id="yes", text=f"approve {number}")
        assert begun.wait(30) and stealth(other) == 0
        release.set()
        assert gm.wait_for("result", id="yes")["ok"] and stealth(other) == 2
        assert gm.wait_for("rules")["ok"] and stealth(other) == 2
        assert sum("Quiet starts to apply" in each["text"] for each in gm.events()) == 1


def test_a_reading_does_not_undo_rules_that_came_meanwhile(bridge):
    bridge.stop()
    table = type(bridge.table)(bridge.folder, extra=bridge.table.folder.extra)
    (bridge.folder / "rules" / "new.rules").write_text("rule Quiet: +2 to stealth\n")
    reading = table.reader()()
    number = table.play('propose "rule Hush: +10 to stealth"')["seq"]
    assert table.play(f"approve {number}")["ok"]
    table.take_up(reading)
    assert table.play("roll stealth as Ann dice=1,2")["rolls"][0]["total"] == 1 + 2 + 4 + 2 + 10
    table.close()


def test_work_that_gives_way_stops_for_play_but_not_for_ever(monkeypatch):
    way, done = pacing.RightOfWay(), threading.Event()

    def start():
        done.clear()
        thread = threading.Thread(target=way.giving_way, args=[done.set])
        thread.start()
        return thread

    with way.taken():
        start().join(30)
        assert done.is_set()
        monkeypatch.setattr(pacing, "_PATIENCE_SECONDS", 30)
        waiting = start()
        assert not done.wait(0.05)
    waiting.join(30)
    assert done.is_set()


def test_an_answer_from_a_child_is_screened(bridge):
    with bridge.connect() as gm:
        (bridge.folder / "rules" / "new.rules").write_text(
            "feat Envy:\n    requires item([1], first(enemies)'s HP - 100) > 0\n"
        )
        assert gm.wait_for("rules")["ok"] and gm.command("assign Ann player=Kim")["ok"]
        full, screened = (
            next(
                each["why"]
                for each in gm.query("offers", player, who="Ann")["data"]["offers"]
                if each["name"] == "Envy"
            )
            for player in (None, "Kim")
        )
        assert "-" in full and "-" not in screened
        assert gm.query("offers", "Kim", who="Wolf")["error"]["code"] == "not_allowed"
